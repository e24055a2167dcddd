"""A person's own records: mailboxes, notes, tasks, calendars, contacts, bookmarks and histories."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note


def notmuch_tag(call: Call, rest: list[str]) -> None:
    if {"+deleted", "+trash", "--remove-all"}.intersection(rest):
        note(call, Kind.DESTROY)


def archives_mail(call: Call) -> None:
    options = Options(call.arguments, "-d -D -o -s --days --date --output-dir --suffix")
    if options.operands and not options.has("-n --dry-run --copy"):
        note(call, Kind.DESTROY)
