"""Options that are verbs, in a program whose options we do not know."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, STORED, kind_of, words_of

_DESTROY_ANYTHING = frozenset("delete destroy purge drop wipe erase truncate nuke expunge obliterate".split())
# Only alone or with what is stored: `--remove-unused-imports` is a linter's.
_DESTROY_ALONE = frozenset(
    """remove terminate kill cancel revoke uninstall unregister deregister flush forget del shred zap
    decommission teardown deactivate zeroize""".split()
)
_DESTROY_WHAT_IS_STORED = _DESTROY_ALONE | frozenset(
    "prune clear clr reset overwrite recreate rm discard expire empty".split()
)
_PHRASES = frozenset(
    """force-reset force-delete force-remove force-destroy force-drop force-purge factory-reset hard-delete
    secure-erase copy-back no-backup nobackup allow-destructive allow-drop allow-delete allow-deletes
    enable-drop enable-drop-table allow-unsafe full-refresh move-back
    allow-deletions remove-older-than rm-deleted remove-source remove-source-files remove-files""".split()
)
# What data and training scripts drop from their own input: `--drop-last`.
_IN_MEMORY = frozenset(
    "last first rate prob path out na nan null empty duplicates outliers length len lines console".split()
)
_NAMES_THE_VERB = frozenset("action op operation cmd command do".split())
_MAY_NAME_A_TASK = ("-t", "-a", "-o", "--task", "--tool", "--mode", "--function")
_HTTP_METHODS = {"DELETE": Kind.DESTROY} | dict.fromkeys(("POST", "PUT", "PATCH"), Kind.NETWORK_WRITE)


def kind_by_flag(arguments: Sequence[str]) -> Kind | None:
    """`--delete`, `-dropAllTables`, `--action=purge` and `-X DELETE`."""
    for word, following in zip(arguments, (*arguments[1:], ""), strict=False):
        if word in ("-X", "--method", "--request") and following in _HTTP_METHODS:
            return _HTTP_METHODS[following]
        name, equals, value = word.partition("=")
        is_an_option = word.startswith("-")
        if not (is_an_option or equals) or (value if equals else following) == "false":
            continue
        words, value = words_of(name), value if equals else following
        if is_an_option and words and _destroys(words):
            return Kind.DESTROY
        if words[-1:] and words[-1] in _NAMES_THE_VERB and _is_a_destroying_verb(value):
            return Kind.DESTROY
        if name == "--mode" and value in ("truncate", "drop", "purge", "wipe"):
            return Kind.DESTROY
        if name in _MAY_NAME_A_TASK and _is_a_destroying_verb(value) and _is_stored(words_of(value)[-1]):
            return Kind.DESTROY
        if (
            words == ["state"]
            and equals
            and not is_an_option
            and value.lower() in ("absent", "down", "drain")
        ):
            return Kind.REMOTE_CHANGE
    return None


def _destroys(words: list[str]) -> bool:
    verb, *rest = words
    phrase = "-".join(words)
    if verb in ("drop", "truncate") and not _IN_MEMORY.isdisjoint(rest):
        return False
    if verb in _DESTROY_ANYTHING or phrase in _PHRASES or (verb != "no" and phrase.endswith("data-loss")):
        return True
    if not rest:
        return verb in _DESTROY_ALONE or (verb not in KIND_OF_WORD and kind_of(words) is Kind.DESTROY)
    return verb in _DESTROY_WHAT_IS_STORED and (rest == ["all"] or _is_stored(rest[-1]))


def _is_stored(noun: str) -> bool:
    return noun.removesuffix("s") in STORED


def _is_a_destroying_verb(value: str) -> bool:
    is_a_name = value.replace("-", "").replace("_", "").isalpha() and not value.startswith("-")
    words = words_of(value) if is_a_name else []
    return kind_of(words) is Kind.DESTROY and (len(words) == 1 or words[0] in KIND_OF_WORD)
