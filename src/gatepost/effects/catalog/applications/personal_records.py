"""A person's own records: mailboxes, notes, tasks, calendars, contacts, bookmarks and histories."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.verbs import cli, note, service, with_flag

_SYNCS = (Kind.REMOTE_CHANGE, "copy changes and deletions to a server")


def _notmuch_tag(call: Call, rest: list[str]) -> None:
    if {"+deleted", "+trash", "--remove-all"}.intersection(rest):
        note(call, Kind.DESTROY)


def _archives_mail(call: Call) -> None:
    options = Options(call.arguments, "-d -D -o -s --days --date --output-dir --suffix")
    if options.operands and not options.has("-n --dry-run --copy"):
        note(call, Kind.DESTROY)


PROGRAMS: dict[str, Program] = {
    # Mailboxes
    "mbsync isync": cli(
        {"--expunge*|--remove*|-X*|-R*": Kind.DESTROY, "--push*|-H": _SYNCS}, dry_run="-y", otherwise=Kind.RUN
    ),
    "imapsync": cli(
        {"--delete*|--expunge*": Kind.DESTROY},
        dry_run="--justconnect --justlogin --justfoldersizes --version",
        otherwise=_SYNCS,
    ),
    "imapfilter": does(*_SYNCS, unless="-n -V"),
    "fetchmail": cli({"-K|--nokeep|-F|--flush|--limitflush": Kind.DESTROY}, otherwise=Kind.RUN),
    "getmail": cli({"-d|--delete": Kind.DESTROY}, otherwise=Kind.RUN),
    "archivemail": _archives_mail,
    "himalaya": service(
        {
            "message|template write|reply|forward|send, write|reply|forward": Kind.MESSAGE,
            "account configure|doctor|sync": Kind.RUN,
        },
        value_options="-a -c -f -o --account --config --folder --output",
    ),
    "notmuch": cli(
        {"tag": _notmuch_tag, "restore": Kind.DESTROY, "search|show|count|address|reply|config": Kind.RUN}
    ),
    "mu": cli({"find|cfind|view|extract": Kind.READ}),
    "gyb": cli({"--action=restore*": Kind.REMOTE_CHANGE}),
    "rmm": does(Kind.DESTROY, unless="-help"),
    # Notes
    "jrnl": cli(
        {"--delete": Kind.DESTROY, "--decrypt|--change-time": Kind.REMOTE_CHANGE}, otherwise=Kind.RUN
    ),
    "nb": cli({"d, notebooks d, edit --overwrite": Kind.DESTROY, "a|add": Kind.RUN}),
    "joplin": cli(
        {"rmnote|rmbook": Kind.DESTROY, "e2ee decrypt": Kind.SECRET, "mknote|mktodo|mkbook": Kind.RUN}
    ),
    "dnote": cli({"d": Kind.DESTROY}),
    "obsidian-cli notesmd-cli": cli({"d, create -o|--overwrite": Kind.DESTROY}),
    "memo": cli({"notes|rem -d": Kind.DESTROY}),
    # Tasks and time
    "todo.sh todo-txt": cli(
        {"a|add|addm|append|app|prepend|prep|do|done|ls|list": Kind.RUN, "replace": Kind.DESTROY}
    ),
    "todoist": service({"a|q|quick|m|c": Kind.REMOTE_CHANGE, "d": Kind.DESTROY, "sync|s": Kind.RUN}),
    "timew watson": cli({"start|stop|cancel|track|tag|untag|annotate|continue|restart": Kind.RUN}),
    # Calendars and contacts
    "gcalcli": service(
        {"quick|agendaupdate": Kind.REMOTE_CHANGE, "config": Kind.RUN},
        value_options="--calendar --config-folder",
    ),
    "vdirsyncer": cli({"sync": with_flag("--force-delete", Kind.DESTROY), "repair": Kind.REMOTE_CHANGE}),
    "calcurse": cli({"-P|--purge": Kind.DESTROY}, otherwise=Kind.RUN),
    "calcurse-caldav": cli({"--init=keep-*": Kind.DESTROY}, otherwise=Kind.RUN),
    "khard": cli({"merge": Kind.DESTROY}),
    # Bookmarks, feeds and histories
    "buku": cli({"-d|--delete|--replace": Kind.DESTROY}, otherwise=Kind.RUN),
    "newsboat": cli({"--cleanup": Kind.DESTROY}, otherwise=Kind.RUN),
    "atuin": cli(
        {
            "search --delete|--delete-it-all, history dedup, store push|pull --force": Kind.DESTROY,
            "store rekey": Kind.REMOTE_CHANGE,
            "key": Kind.SECRET,
            "init": lambda call, rest: "",  # only functions and key bindings, for `eval`
        },
    ),
}
