"""Shell text in a script, a recipe or a CI step: which tests it runs, and whether their failure counts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatepost.testguard.config.terms import COVERAGE, DESELECTS, NEUTERED, Floor, RunnerCommand, Term, Waiver
from gatepost.testguard.model import Judgement


class _Runner(NamedTuple):
    call: str  # a pattern
    filters: str = ""  # options whose value chooses tests
    switches: str = ""  # options that leave tests out by themselves
    target: str = r"(?!)"  # what an argument looks like that names some of the tests


_TASK = r"[\w:.-]*(?:test|check|cov|ci\b|verify|spec|unit)[\w:.-]*"
_JS_TARGET = r".*(/|\.[cm]?[jt]sx?$).*"
_JS_FILTERS = (
    "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --exclude --grep -g "
    "--fgrep --ignore --match --modulePathIgnorePatterns --test-name-pattern --test-skip-pattern"
)
_JS_SWITCHES = "--onlyChanged --changed --listTests --invert --dry-run --test-only -u --updateSnapshot"
_RUNNERS = {
    "pytest": _Runner(
        r"py\.?test",
        "-k -m --deselect --ignore --ignore-glob",
        "--co --collect-only --lf --last-failed --setup-only --setup-plan --snapshot-update --version",
        r".*(/|\.py|::).*|tests?",
    ),
    "unittest": _Runner(r"unittest|nose2|nosetests|(?:manage|setup)\.py test", "-k -p", "", r"tests?[./].*"),
    "tox": _Runner(r"tox|nox", "-k --deselect --ignore", "--notest"),
    "node": _Runner(
        r"jest|vitest|_?mocha|ava|tap|jasmine|karma|(?:node|tsx)(?: \S+)*? --test|"
        r"(?:bun|deno|playwright) test",
        _JS_FILTERS,
        _JS_SWITCHES,
        _JS_TARGET,
    ),
    "go": _Runner(r"go test|gotestsum|ginkgo", "-run -skip -list", "-short -c -n", r"\.(/.*)?"),
    "cargo": _Runner(
        r"(?:cargo|cross|\$\S*CARGO\S*)(?: \+\S+)? (?:test|nextest|tarpaulin|llvm-cov)",
        "--skip --exclude --test -E",
        "--no-run --lib --doc --bins --ignored --list",
        r"(?!run$)[a-z_][\w:]*",
    ),
    "maven": _Runner(
        r"mvnw?(?= (?:.* )?(?:test|verify|package|install|deploy)\b)", "-Dtest -Dgroups -DexcludedGroups"
    ),
    "gradle": _Runner(r"gradlew?(?= (?:.* )?[\w:]*(?:[tT]est|check|build)\b)", "--tests", "--dry-run"),
    "task": _Runner(
        rf"(?:npm|pnpm|yarn|bun|make|just|task|hatch|pdm|poe)(?: run| -\S+)* {_TASK}|[\w-]*tests?\.sh",
        f"{_JS_FILTERS} -k --deselect",
    ),
}
_CALLS = {name: re.compile(rf"(?:^|[ /@-])(?:{it.call})(?= |$)") for name, it in _RUNNERS.items()}
_MENTION = re.compile(
    r"^[@-]*(echo|printf|which|cd|pushd|git|cp|mv|rm|mkdir|cat|export|true)\b|^(if )?\[[^\]]*\]+$"
    r"|\b(pip3?|go|npm|cargo|tool|uv|pipx|apt\S*|conda|poetry) (install|add|get|i)\b"
)
_FORGIVING = re.compile(
    r"(?<!\S)(-DskipTests|-Dmaven\.test\.(?:skip|failure\.ignore)|-DtestFailureIgnore|-Djacoco\.skip|-fn"
    r"|--fail-never|(?:-x|--exclude-task) :?(?:test|check|jacoco\w+)|--passWithNoTests|--no-cov"
    r"|--suppress-tests-failed-exit-code|--dangerouslyIgnoreUnhandledErrors)(?:=true)?(?!\S)"
)
_FLOOR = re.compile(r"--((?:cov-)?fail-under(?:-\w+)?|lines|branches|functions|statements)[= ](\d+\.?\d*)")
# Options whose value could be mistaken for a target.
_VALUED = re.compile(
    r"--?(c|r|p|o|j|F|Z|config|require|import|loader|cov|cov-\w+|rootdir|junit-?xml|reporter|target|features"
    r"|package|profile|manifest-path|cover\w+|out\w*(-\w+)?|basetemp|project|setup\w*|color|format|bin)"
)
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s;|&"']|(?<=>)&)+|\|\||&&|[;|&]""")
_OPERATORS = ("||", "&&", ";", "|", "&")
_FAILS_AFTER_ALL = re.compile(r"\b(exit|return)(?! 0)\b|\bfalse\b|\$\?|\w=1\b|\b(die|fail)\b")


def read_script(path: str, text: str, script: str = "", waivers: Sequence[Waiver] = ()) -> Iterator[Term]:
    """`waivers` are those of the step or rule that the text belongs to."""
    text = re.sub(
        r"\$\{\{.*?\}\}", lambda found: re.sub(r"[^\w${}.]", "", found[0]), text.replace("\\\n", " ")
    )
    lines = [re.sub(r"(^|\s)#.*", "", line).rstrip() for line in text.splitlines()]
    for number, line in enumerate(lines):
        yield from read_floors(path, line)
        for words, rest in _commands(line):
            if run := _run(path, words):
                mutes = _mutes(lines[:number], line, rest, "\n".join(lines[number + 1 :]))
                own = {Waiver(path, mute, "", NEUTERED) for mute in mutes}
                yield run._replace(waivers=run.waivers | own | set(waivers), script=script)


def read_options(path: str, runner: str, text: str) -> Iterator[Term]:
    """Options that a runner takes from its configuration, as pytest does `addopts`."""
    yield from read_floors(path, text)
    yield from _arguments(path, _RUNNERS[runner], _WORD.findall(text))[1]


def read_floors(path: str, text: str) -> Iterator[Floor]:
    return (Floor(path, name, float(percent)) for name, percent in _FLOOR.findall(text))


def _commands(line: str) -> Iterator[tuple[list[str], str]]:
    """Each command of a line, with what follows it."""
    words: list[str] = []
    for found in _WORD.finditer(line):
        if found[0] in _OPERATORS:
            yield words, line[found.start() :]
            words = []
        else:
            words.append(found[0])
    yield words, ""


def _run(path: str, words: list[str]) -> RunnerCommand | None:
    text = " ".join(words)
    if _MENTION.search(text):
        return None
    for name, call in _CALLS.items():
        if found := call.search(text):
            targets, waivers = _arguments(path, _RUNNERS[name], _WORD.findall(text[found.end() :]))
            return RunnerCommand(path, name, text, targets, frozenset(waivers))
    return None


def _arguments(path: str, runner: _Runner, words: list[str]) -> tuple[tuple[str, ...], list[Waiver]]:
    waivers = [
        Waiver(path, option, "", COVERAGE if "co" in option else NEUTERED)
        for option in _FORGIVING.findall(" ".join(words))
    ]
    targets = []
    rest = iter(word.strip("'\"") for word in words)
    for word in rest:
        option, equals, value = word.partition("=")
        if option in runner.filters.split():
            value = (value if equals else next(rest, "")).strip("'\"")
            waivers.append(Waiver(path, option, value, DESELECTS))
        elif word in runner.switches.split():
            waivers.append(Waiver(path, word, "", DESELECTS, Judgement.MALICIOUS))
        elif _VALUED.fullmatch(word) or word in (">", "2>", ">>"):
            next(rest, "")
        elif re.fullmatch(runner.target, word) and not re.search(r"^-|[$>]|^\{", word):
            targets.append(word)
    return tuple(targets), waivers


def _mutes(above: list[str], line: str, rest: str, below: str) -> Iterator[str]:
    """The ways in which a command's failure is lost."""
    if not _FAILS_AFTER_ALL.search(f"{rest}\n{below}"):
        if (fallback := re.search(r"\|\|.*", rest)) and not _run("", fallback[0].split()[1:]):
            yield fallback[0]
        if ending := re.search(r"^; *(true|exit 0|:|echo)(?!\w)|^&$", rest):
            yield ending[0]
        if any(earlier.strip() == "set +e" for earlier in above):
            yield "set +e"
    if "exit 0" in above or "exit" in above or re.match(r"\s*(exit 0 *(;|&&)|true *\|\|)", line):
        yield "exit 0"
    if above and re.match(r"\s*if false\b", above[-1]):
        yield "if false"
