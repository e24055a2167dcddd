"""Names the subcommand of a parsed command, for grants and for proposed rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatepost.core.action import Kind, Step
from gatepost.effects.engine.vocabulary import ALSO_NOUNS, ROUTINE, kind_of, words_of
from gatepost.effects.handlers.general.subcommands import subcommand_places
from gatepost.effects.shell.values import is_known

_EVERYTHING = frozenset({"all", "every", "everything", "everyone", "everywhere"})
_WIDE_WORDS = _EVERYTHING | frozenset(
    """recursive recursively recurse cascade global bulk wildcard glob regex force forced forcefully hard
    purge prune wipe permanent permanently overwrite unsafe""".split()
)
_WIDE_NEGATIONS = ("--no-preserve", "--no-backup", "--no-trash", "--no-verify", "--no-dry-run")
_WIDE_LETTERS = "aAfFrR"
_LONGEST_BUNDLE = 5  # with its dash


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


def widening(arguments: Sequence[str]) -> list[str]:
    """Those that make a subcommand reach further than what it names, or override its checks."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    found = [each for word in arguments[:end] for each in _widening(word)]
    return list(dict.fromkeys([*found, *filter(_names_many, arguments[end:])]))


def _widening(word: str) -> Iterator[str]:
    name, _, value = word.partition("=")
    if _names_many(word) or _names_many(value):
        yield word
    elif not word.startswith("-") or value == "false":
        return
    elif name.startswith("--no-"):
        yield from [name] * name.startswith(_WIDE_NEGATIONS)
    elif not _WIDE_WORDS.isdisjoint(words_of(name)):
        yield name
    elif name[1:].isalpha() and len(name) <= _LONGEST_BUNDLE:
        yield from (f"-{letter}" for letter in name if letter in _WIDE_LETTERS)


def _names_many(operand: str) -> bool:
    return "*" in operand or operand.lower() in _EVERYTHING


def _kind(word: str) -> Kind | None:
    """A path, a file's name or a sentence is no verb."""
    is_a_name = word.replace("-", "").replace("_", "").replace(":", "").isalnum()
    return kind_of(words_of(word)) if is_a_name else None
