"""Names the subcommand of a parsed command, for grants and for proposed rules."""

from __future__ import annotations

from gatepost.core.action import Kind, Step
from gatepost.effects.engine.vocabulary import ALSO_NOUNS, ROUTINE, kind_of, words_of
from gatepost.effects.handlers.general.subcommands import subcommand_places
from gatepost.effects.shell.values import is_known


def subcommand_of(step: Step) -> tuple[str, ...]:
    """Its words as far as the verb, such as `tracker issue delete`; or none, if no verb can be told.

    Options before the verb are among them, since they may choose the server.
    """
    arguments = step.argv[1:]
    kinds = {place: _kind(arguments[place]) for place in subcommand_places(arguments)}
    verbs = [place for place, kind in kinds.items() if kind]
    # In `release delete` the first is a noun. In `npm run deploy` it is not the one that matters.
    verbs = [place for place in verbs if arguments[place] not in ALSO_NOUNS or place == verbs[-1]]
    deciding = [place for place in verbs if kinds[place] not in ROUTINE] or verbs
    words = step.argv[: deciding[0] + 2] if deciding else ()
    return words if all(map(is_known, words)) else ()


def _kind(word: str) -> Kind | None:
    """A path, a file's name or a sentence is no verb."""
    is_a_name = word.replace("-", "").replace("_", "").replace(":", "").isalnum()
    return kind_of(words_of(word)) if is_a_name else None
