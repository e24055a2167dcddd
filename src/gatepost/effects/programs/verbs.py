"""The general reading of `program [noun...] verb`, and tables for where it is not enough."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.flags import kind_by_flag
from gatepost.effects.vocabulary import (
    ALSO_NOUNS,
    KIND_OF_WORD,
    PLAIN_READS,
    ROUTINE,
    STORED,
    kind_of,
    words_of,
)
from gatepost.shell.values import is_known, show, show_command

Subcommand = Callable[[Call, list[str]], str | None]
"""Gets the call, and its arguments less the words that chose the subcommand."""
Meaning = Kind | tuple[Kind, str] | Subcommand

_MOST_WORDS = 7
_DRY_RUNS = "--dry-run --dryrun -dry-run --dry --what-if --whatif --noop --no-op --simulate --pretend".split()
_SWITCHES = frozenset(
    """-y -v -vv -q -f --yes --force --verbose --debug --quiet --silent --json --all --insecure --confirm
    --non-interactive --recursive --global --wait --color --sudo""".split()
)
_SWITCH_ENDINGS = tuple(
    "-yes -force -all -interactive -approve -confirm -confirmation -prompt -verify -insecure -verbose".split()
)
_VALUED = frozenset(
    """-m -e -k -t -n -o -p -c -s --name --label --tag --type --kind --filter --grep --match --query --mode
    --action --format --output --message --title --text --status --state --event --method --operation --verb
    --pattern --search --strategy --policy --rule --only --skip --exclude --include --command
    --task""".split()
)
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
_ADMINISTERS = ("ctl", "adm", "admin", "mgr")
_SOURCE_FOLDERS = frozenset(
    "src lib app test tests spec docs scripts cmd pkg internal examples feature fix".split()
)
_RETENTIONS = ("--days", "--older-than", "--before", "--keep", "--retention", "--max-age")
_IN_BULK = frozenset("close archive abort reject dismiss lock block disconnect".split())
_OWN_SETUP = frozenset(
    "plugin extension labextension kernelspec toolchain completion telemetry aliase setting sso-token".split()
)
_UNDOES_SETUP = frozenset("remove rm uninstall disable reset clear".split())
_NAMES_A_SERVER = ("--host", "--server", "--url", "--site", "--org", "--app", "--env", "--all")
_SENDS = frozenset({"upload", "push"})
_TAKES_ANY_WORD = frozenset({"query", "scan", "check", "plan", "watch", "view", "test"})
_STARTS_LOCAL_WORK = frozenset({"run", "start", "up", "add", "exec", "clean", "rebuild", "release", "launch"})


def cli(
    verbs: Mapping[str, Meaning] | None = None,
    *,
    takes: str = "",
    switches: str = "",
    dry_run: str = "",
    changes: Kind = Kind.RUN,
    otherwise: Meaning | None = None,
) -> Program:
    """A program with subcommands.

    A key of `verbs` is the first subcommand words: `pr merge|close`, `* ls`, `get-*`. The longest that
    fits wins. `Kind.READ` means no effect, and a pair adds what completes "This would ...". Where no key
    fits, `otherwise` applies if given, and else the general reading, in which a verb such as `create` or
    `update` has the effect `changes`. `takes` and `switches` name the options with and without a value that
    may stand before a subcommand. Help and a dry run, with this program's own flags in `dry_run`, pass.
    """

    def program(call: Call) -> str | None:
        if is_rehearsal(call.arguments, dry_run):
            return None
        places = subcommand_places(call.arguments, takes, switches)
        words = [call.arguments[place] for place in places]
        first = words[0] if words else ""
        fitting = [key for key in verbs or () if (first in key or "*" in key) and _fits(key.split(), words)]
        if verbs and fitting:
            key = max(fitting, key=lambda key: (key.count(" "), -key.count("*")))
            used = places[: key.count(" ") + 1]
            return _apply(call, verbs[key], [word for n, word in enumerate(call.arguments) if n not in used])
        if words and not is_known(words[0]):
            call.not_understood("its subcommand is computed", show(words[0]))
            return None
        if otherwise is not None:
            return _apply(call, otherwise, list(call.arguments))
        kind = read_verb(words, call.arguments) or Kind.RUN
        return _apply(call, changes if kind is Kind.NETWORK_WRITE else kind, [])

    return program


def service(
    verbs: Mapping[str, Meaning] | None = None,
    *,
    takes: str = "",
    switches: str = "",
    dry_run: str = "",
    otherwise: Meaning | None = None,
) -> Program:
    """The client of a live service, where any change asks."""
    return cli(
        verbs,
        takes=takes,
        switches=switches,
        dry_run=dry_run,
        changes=Kind.REMOTE_CHANGE,
        otherwise=otherwise,
    )


def with_flag(flags: str, meaning: Meaning, otherwise: Meaning = Kind.RUN) -> Subcommand:
    """One meaning if any of the flags is given, and another if none is."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        wanted = flags.split()
        letters = {
            f"-{letter}"
            for word in rest
            if word[:1] == "-" and word[1:].isalpha() and len(word) < 5
            for letter in word[1:]
        }
        is_given = any(word.removesuffix("=true") in wanted for word in rest) or not letters.isdisjoint(
            wanted
        )
        return _apply(call, meaning if is_given else otherwise, rest)

    return subcommand


def starts(*argv: str) -> Subcommand:
    """Hands the remaining arguments to another program, or without `argv` to this one again."""
    return lambda call, rest: call.run((*(argv or (call.name,)), *rest[rest[:1] == ["--"] :]))


def runs_after_dashes(call: Call, rest: list[str]) -> str | None:
    """For `tool run --option -- program ...`."""
    call.add(Kind.RUN, call.name)
    return call.run(rest[rest.index("--") + 1 :]) if "--" in rest else None


def note(call: Call, kind: Kind) -> None:
    """The whole command has this effect."""
    _apply(call, kind, [])


def read_generally(call: Call, arguments: Sequence[str]) -> None:
    """For a program, script or task that we know nothing else about."""
    if is_rehearsal(arguments):
        return
    words = [arguments[place] for place in subcommand_places(arguments)]
    kind = read_verb(words, arguments)
    if kind is Kind.NETWORK_WRITE and _changes_production(words, arguments):
        kind = Kind.REMOTE_CHANGE
    if kind in (None, Kind.NETWORK_WRITE) and _looks_final(call.name, words, arguments):
        kind = Kind.REMOTE_CHANGE
    if kind in (Kind.READ, Kind.RUN) and _overrides_its_verb(arguments):
        kind = Kind.REMOTE_CHANGE
    if kind is Kind.RUN and _starts_afresh(words, arguments):
        kind = Kind.DESTROY
    is_a_cache = any("cache" in word.lower() for word in _up_to_verb(words)) and not _names_production(
        arguments
    )
    if kind in (Kind.DESTROY, Kind.REMOTE_CHANGE) and _is_own_setup(words, arguments):
        return
    names_tests = call.name.partition(".")[0].endswith("tests") and KIND_OF_WORD.keys().isdisjoint(words)
    if kind and kind not in ROUTINE and not is_a_cache and not names_tests:
        call.add(kind, show_command(call.argv))


def _up_to_verb(words: Sequence[str]) -> Sequence[str]:
    """The first two words, and any further nouns before the verb."""
    verb = next((n for n, word in enumerate(words) if word in KIND_OF_WORD), 0)
    return words[: max(verb, 2)]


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
    if "garbage" in parts and "collect" in parts:
        return True
    is_forced = not {"-f", "-y", "--force", "--yes"}.isdisjoint(arguments)
    is_remote = any(
        "://" in word and "localhost" not in word and "127.0.0.1" not in word for word in arguments
    )
    if verb in _LOSES_IF_FORCED and any(word.startswith(_RETENTIONS) for word in arguments):
        return True
    if verb in ("apply", "push", "sync") and is_forced and "schema" in nouns:
        return True
    if verb in _IN_BULK and "--all" in arguments:
        return True
    if verb in _LOSES_IF_FORCED and (is_forced or (is_remote and verb != "import")):
        return True
    sends = verb in _SENDS and verb in words
    return sends or (bool(words) and any(word.startswith(_CONFIRMATIONS) for word in arguments))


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
    names = (word for word in arguments if " " not in word and "/" not in word)
    return any(part in ("prod", "production") for name in names for part in words_of(name))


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


def is_rehearsal(arguments: Sequence[str], dry_run: str = "") -> bool:
    """Help, or a real dry run. `--dry-run=false` is none."""
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if "--help" in own or "-help" in own or tuple(own[-1:]) == ("-h",) or tuple(own[:1]) == ("help",):
        return True
    flags = _DRY_RUNS + dry_run.split()
    settings = [
        word.partition("=")[2] or "".join(own[n + 1 : n + 2])
        for n, word in enumerate(own)
        if word.partition("=")[0] in flags
    ]
    return (
        bool(settings)
        and settings[-1].lower() not in ("false", "none", "0", "no")
        and "--no-dry-run" not in own
    )


def subcommand_places(arguments: Sequence[str], takes: str = "", switches: str = "") -> list[int]:
    """Where the words stand that are neither options nor their values."""
    valued, bare = takes.split(), switches.split()
    places: list[int] = []
    previous = ""
    for place, word in enumerate(arguments):
        if word == "--" or len(places) == _MOST_WORDS:
            break
        if word[:1] == "-" and previous not in valued:
            previous = "" if "=" in word else word
            continue
        if not previous or (previous not in valued and _is_switch(previous, bare, arguments[place:], places)):
            places.append(place)
        previous = ""
    return places


def _is_switch(option: str, switches: list[str], following: Sequence[str], places: list[int]) -> bool:
    if option in switches or option in _SWITCHES or option.startswith("--no-"):
        return True
    if option.endswith(_SWITCH_ENDINGS):
        return True
    # `--unheard-of delete thing`: before any subcommand, a verb with an operand is the subcommand.
    has_operand = len(following) > 1 and following[1][:1] != "-" and following[1] not in KIND_OF_WORD
    return not places and option not in _VALUED and following[0] in KIND_OF_WORD and has_operand


def _kind_of_subcommand(word: str) -> Kind | None:
    """A path, a file's name or a sentence is an operand."""
    noun, _, verb = word.rpartition(".")
    if noun.replace(".", "").isalpha() and KIND_OF_WORD.get(verb) not in (None, *ROUTINE) and verb != "rb":
        return KIND_OF_WORD[verb]  # `vm.destroy`
    noun, _, verb = word.partition("/")
    is_a_route = noun.isalpha() and noun not in _SOURCE_FOLDERS and _is_a_name(verb)
    if is_a_route and KIND_OF_WORD.get(verb.partition("-")[0]) is Kind.DESTROY:
        return Kind.DESTROY  # `db/drop-all-tables`
    return kind_of(words_of(word.partition("[")[0])) if _is_a_name(word) or word.endswith("]") else None


def _is_a_name(word: str) -> bool:
    return word.replace("-", "").replace("_", "").replace(":", "").isalnum()


def _fits(pattern: list[str], words: list[str]) -> bool:
    return len(pattern) <= len(words) and all(
        any(
            word == choice or (choice[-1] == "*" and word.startswith(choice[:-1]))
            for choice in want.split("|")
        )
        for want, word in zip(pattern, words, strict=False)
    )


def _apply(call: Call, meaning: Meaning, rest: list[str]) -> str | None:
    if callable(meaning):
        return meaning(call, rest)
    kind, detail = meaning if isinstance(meaning, tuple) else (meaning, "")
    if kind is not Kind.READ:
        call.add(kind, call.name if kind is Kind.RUN else show_command((call.name, *call.arguments)), detail)
    return None
