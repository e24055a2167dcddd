"""The general reading of `program [noun...] verb`."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.vocabulary import (
    ALSO_NOUNS,
    KIND_OF_WORD,
    PLAIN_READS,
    ROUTINE,
    STARTS_A_TITLE,
    STORED,
    kind_of,
    words_of,
)
from gatepost.effects.handlers.general.flags import kind_by_flag
from gatepost.effects.handlers.general.subcommands import before_operands, is_rehearsal, subcommand_places
from gatepost.effects.shell.values import show_command

# A program has these only if it would otherwise ask "are you sure?".
_CONFIRMATIONS = (
    "--confirm",
    "--no-confirm",
    "--noconfirm",
    "--auto-approve",
    "--yes-i-",
    "--i-am-sure",
    "--i-know",
)
_LOSES_IF_FORCED = frozenset(
    """clean cleanup gc compact revert undo abort replace rebuild recreate import reinstall stop halt rewind
    sanitize scrub""".split()
)
_LOSES_WHAT_IS_STORED = frozenset(
    "clean cleanup gc stop halt abort recreate reinstall sanitize scrub sweep free unmount".split()
)
_FINAL_PAIRS = [
    (frozenset(nouns.split()), frozenset(verbs.split()))
    for nouns, verbs in {
        "garbage": "collect",
        "db database migrate migration": "downgrade revert undo redo fresh",
    }.items()
]
_FIRMWARE = (".bin", ".hex", ".img", ".uf2", ".elf", ".rom", ".dfu", ".iso")
_SECRETS = frozenset("secret password credential private-key".split())
_SHOWS = frozenset("get show view print read export download decrypt".split())
_ADMINISTERS = ("ctl", "adm", "admin", "mgr")
_SOURCE_FOLDERS = frozenset(
    "src lib app test tests spec docs scripts cmd pkg internal examples feature fix".split()
)
_RETENTIONS = ("--days", "--older-than", "--before", "--keep", "--retention", "--max-age")
_IN_BULK = frozenset("close archive abort reject dismiss lock block disconnect".split())
_OWN_SETUP = frozenset(
    "plugin extension labextension kernelspec toolchain completion telemetry aliase setting sso-token".split()
)
_RELATIONS = frozenset("dep dependency label assignee watcher reviewer blocker relation parent".split())
_UNDOES_SETUP = frozenset("remove rm uninstall disable reset clear".split())
_SERVER_OPTIONS = ("--host", "--server", "--url", "--site", "--org", "--app", "--env")
_NAMES_A_SERVER = (*_SERVER_OPTIONS, "--all")
_WINDOWS = frozenset("browser playwright puppeteer webdriver tab window".split())
_SENDS = frozenset({"upload", "push"})
_TAKES_ANY_WORD = frozenset({"query", "scan", "check", "plan", "watch", "view", "test"})
_STARTS_LOCAL_WORK = frozenset({"run", "start", "up", "add", "exec", "clean", "rebuild", "release", "launch"})


def read_generally(call: Call, arguments: Sequence[str]) -> None:
    """For a program, script or task that we know nothing else about."""
    if is_rehearsal(arguments):
        return
    with_operands = [arguments[place] for place in subcommand_places(arguments)]
    words = before_operands(with_operands)
    kind = read_verb(words, arguments)
    if kind is Kind.NETWORK_WRITE and _changes_production(words, arguments):
        kind = Kind.REMOTE_CHANGE
    if kind in (None, Kind.NETWORK_WRITE) and _looks_final(call.name, words, arguments):
        kind = Kind.REMOTE_CHANGE
    if kind in (Kind.READ, Kind.RUN) and _overrides_its_verb(arguments):
        kind = Kind.REMOTE_CHANGE
    if kind is Kind.RUN and _starts_afresh(words, arguments):
        kind = Kind.DESTROY
    if kind in (Kind.READ, Kind.RUN) and _shows_a_secret(words):
        kind = Kind.SECRET
    is_a_cache = any("cache" in word.lower() for word in _up_to_verb(words)) and not _names_production(
        arguments
    )
    if kind in (Kind.DESTROY, Kind.REMOTE_CHANGE) and _is_own_setup(words, arguments):
        return
    if _is_easily_redone(call.name, words, with_operands, kind):
        return
    names_tests = call.name.partition(".")[0].endswith("tests") and KIND_OF_WORD.keys().isdisjoint(words)
    if kind and kind not in ROUTINE and not is_a_cache and not names_tests:
        call.add(kind, show_command(call.argv))


def _up_to_verb(words: Sequence[str]) -> Sequence[str]:
    """The first two words, and any further nouns before the verb."""
    verb = next((n for n, word in enumerate(words) if word in KIND_OF_WORD), 0)
    return words[: max(verb, 2)]


def _is_easily_redone(
    program: str, words: Sequence[str], with_operands: Sequence[str], kind: Kind | None
) -> bool:
    """`dep remove` only unlinks two things. A multiplexer's `send` or `kill` is about one named pane."""
    place = next((n for n, word in enumerate(words) if word in ("remove", "rm", "send", "kill")), None)
    if place is None or kind is not KIND_OF_WORD[words[place]]:
        return False
    if words[place] in ("remove", "rm"):
        return place > 0 and words[place - 1].removesuffix("s") in _RELATIONS
    is_a_multiplexer = any(
        part.endswith("mux") for word in (program, *words[:place]) for part in words_of(word)
    )
    pane = "".join(with_operands[place + 1 : place + 2])
    return is_a_multiplexer and pane != "server" and pane.partition("-")[0] not in ("", "all")


def _is_own_setup(words: Sequence[str], arguments: Sequence[str]) -> bool:
    """`plugin uninstall` changes the tool itself, unless something says that the tool is a server's."""
    if len(words) < 2 or words[0].removesuffix("s") not in _OWN_SETUP or words[1] not in _UNDOES_SETUP:
        return False
    is_remote = any("://" in word or word.startswith(_NAMES_A_SERVER) for word in arguments)
    return not is_remote and not _names_production(arguments)


def _looks_final(program: str, words: Sequence[str], arguments: Sequence[str]) -> bool:
    """Whether a routine or unheard-of verb shows, by its company, that it cannot be taken back."""
    parts = [part for word in words[:3] if _is_a_name(word) for part in words_of(word)]
    verb = next((part for part in parts if part in KIND_OF_WORD or part in _LOSES_WHAT_IS_STORED), None)
    nouns = {part.removesuffix("s") for part in (*parts, *words_of(program)[1:])}
    nouns.discard("data")  # to clean data is to prepare it
    if verb in _LOSES_WHAT_IS_STORED and (program.endswith(_ADMINISTERS) or not nouns.isdisjoint(STORED)):
        return True
    if any(not first.isdisjoint(nouns) and not second.isdisjoint(parts) for first, second in _FINAL_PAIRS):
        return True
    if "flash" in parts and any(word.endswith(_FIRMWARE) for word in arguments):
        return True
    is_forced = not {"-f", "-y", "--force", "--yes"}.isdisjoint(arguments)
    is_remote = any(
        "://" in word and "localhost" not in word and "127.0.0.1" not in word for word in arguments
    )
    if verb in _LOSES_IF_FORCED and any(word.startswith(_RETENTIONS) for word in arguments):
        return True
    if verb in ("apply", "push", "sync") and is_forced and "schema" in nouns:
        return True
    if (
        verb in _IN_BULK
        and "--all" in arguments
        and (is_remote or not _closes_windows(program, words, arguments))
    ):
        return True
    if verb in _LOSES_IF_FORCED and (is_forced or (is_remote and verb != "import")):
        return True
    sends = verb in _SENDS and verb in words
    return sends or (bool(words) and any(word.startswith(_CONFIRMATIONS) for word in arguments))


def _closes_windows(program: str, words: Sequence[str], arguments: Sequence[str]) -> bool:
    """`close` alone could be about tickets or accounts, so the noun or the program's name must tell."""
    if "close" not in words[:2] or any(word.startswith(_SERVER_OPTIONS) for word in arguments):
        return False
    subjects = [word for word in words if word != "close"] or words_of(program)
    is_a_window = not _WINDOWS.isdisjoint(word.removesuffix("s") for word in subjects)
    return is_a_window and len(words) < 3 and not _names_production(arguments)


def _shows_a_secret(words: Sequence[str]) -> bool:
    """`secrets get NAME`. With no name, it is as often a list of names."""
    return any(
        noun.removesuffix("s") in _SECRETS and verb in _SHOWS
        for noun, verb, _name in zip(words, words[1:], words[2:], strict=False)
    )


def _overrides_its_verb(arguments: Sequence[str]) -> bool:
    """`plan --auto-apply` does more than plan."""
    return not {"--auto-apply", "--drop-if-exists"}.isdisjoint(arguments)


def _starts_afresh(words: Sequence[str], arguments: Sequence[str]) -> bool:
    """`storage format` and `db-init` need forcing only when something is there already."""
    parts = {part for word in words[:2] if _is_a_name(word) for part in words_of(word)}
    return "--force" in arguments and bool(parts & {"format", "init"} and parts & (STORED - {"data", "repo"}))


def _changes_production(words: Sequence[str], arguments: Sequence[str]) -> bool:
    """An unknown program's `restart` is routine, until the command says where it happens."""
    is_local_work = any(part in _STARTS_LOCAL_WORK for word in words for part in words_of(word))
    return not is_local_work and _names_production(arguments)


def _names_production(arguments: Sequence[str]) -> bool:
    """`api-prod` does. `fix-prod-login` is the name of a branch or a task."""
    names = (words_of(word) for word in arguments if " " not in word and "/" not in word)
    return any(
        {"prod", "production"}.intersection(parts) and parts[0] not in STARTS_A_TITLE for parts in names
    )


def read_verb(words: Sequence[str], arguments: Sequence[str] = ()) -> Kind | None:
    """The first verb among the subcommand words. What follows a verb is its operand."""
    for position, word in enumerate(words):
        kind = _kind_of_subcommand(word)
        if kind and not _is_a_noun(word, kind, words[position + 1 :], is_first=position == 0):
            return kind if kind is not Kind.NETWORK_WRITE else kind_by_flag(arguments) or kind
    return kind_by_flag(arguments)


def _is_a_noun(word: str, kind: Kind, following: Sequence[str], *, is_first: bool) -> bool:
    """`run jobs delete` and `record-set list` begin with a noun. `deploy test` does not."""
    head, *others = words_of(word)
    if others and list(following[:1]) in (["get"], ["list"], ["show"], ["describe"]):
        return True  # `purge-policy get`
    if head in KIND_OF_WORD and head not in ALSO_NOUNS:
        return False
    if is_first and (word == "search" or (word in _TAKES_ANY_WORD and len(following) < 2)):
        return False
    later = next((each for each in following[:2] if each in KIND_OF_WORD), None)
    if later is None:
        return False
    if later in PLAIN_READS or KIND_OF_WORD[later] not in ROUTINE:
        return True
    return kind in (Kind.READ, Kind.RUN)  # the later verb says at least as much


def _kind_of_subcommand(word: str) -> Kind | None:
    """A path, a file's name or a sentence is an operand."""
    noun, _, verb = word.rpartition(".")
    is_a_member = noun.replace(".", "").isalpha() and verb not in ("rb", "charge")  # `a.rb`, `battery.charge`
    if is_a_member and KIND_OF_WORD.get(verb) not in (None, *ROUTINE):
        return KIND_OF_WORD[verb]  # `vm.destroy`
    noun, _, verb = word.partition("/")
    is_a_route = noun.isalpha() and noun not in _SOURCE_FOLDERS and _is_a_name(verb)
    if is_a_route and KIND_OF_WORD.get(verb.partition("-")[0]) is Kind.DESTROY:
        return Kind.DESTROY  # `db/drop-all-tables`
    return kind_of(words_of(word.partition("[")[0])) if _is_a_name(word) or word.endswith("]") else None


def _is_a_name(word: str) -> bool:
    return word.replace("-", "").replace("_", "").replace(":", "").isalnum()
