"""Google's cloud. A command names a product, then groups, then its verb."""

from __future__ import annotations

from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.builders.platforms import kind_on_platform, subcommand_words
from gatepost.effects.handlers.builders.verbs import note

_VALUE_OPTIONS = "--project --account --configuration --format --verbosity --region --zone"
_SWITCHES = "--log-http --user-output-enabled --async"


def command(call: Call, rest: list[str]) -> None:
    """The first word names a product, even if that is `run` or `deploy`."""
    note(call, kind_on_platform(subcommand_words(rest, _VALUE_OPTIONS, _SWITCHES)[1:], rest))
