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
_TASK_RUNNER = "npm|pnpm|yarn|bun|make|just|task|hatch|pdm|poe|rake|composer"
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
    "rspec": _Runner(
        r"rspec",
        "-t --tag -e --example --exclude-pattern -P --pattern",
        "--dry-run --only-failures",
        r"spec.*",
    ),
    "phpunit": _Runner(
        r"phpunit|pest|paratest|artisan test",
        "--filter --exclude-filter --group --exclude-group --testsuite",
        "--list-tests",
        r"tests.*",
    ),
    "dotnet": _Runner(r"dotnet test", "--filter", "--list-tests"),
    "ctest": _Runner(
        r"ctest", "-E -R -L -LE --exclude-regex --tests-regex --label-exclude", "-N --show-only"
    ),
    "swift": _Runner(r"swift test|xcodebuild(?=.* test\b)", "--filter --skip -skip-testing -only-testing"),
    "bats": _Runner(
        r"bats", "-f --filter --filter-tags --negative-filter", "--count", r"tests?(/.*)?|.*\.bats"
    ),
    "checker": _Runner(
        r"mypy|pyright|ruff(?! format)|flake8|pylint|tsc|eslint|oxlint|biome|golangci-lint|go vet|staticcheck"
        r"|clippy|rubocop|phpstan|psalm|phpcs|detekt|ktlint|swiftlint|shellcheck|clang-tidy|cppcheck"
        r"|coverage report|pre-commit run",
        "--ignore --extend-ignore --exclude --disable --disable-error-code --ignore-pattern"
        " --except -A -e --rule",
        "--exit-zero --issues-exit-code=0 --lenient --no-strict-optional --noCheck --generate-baseline",
        r"[\w.-]+/.*|src|lib|.+\.(py|[jt]sx?|rb|php|sh)",
    ),
    "checker task": _Runner(
        rf"(?:{_TASK_RUNNER})(?: run| -\S+)* [\w:.-]*(?:lint|type-?check|analy[sz]e)[\w:.-]*"
    ),
    "task": _Runner(
        rf"(?:{_TASK_RUNNER})(?: run| -\S+)* {_TASK}|[\w-]*tests?\.sh|rake(?= *$)",
        f"{_JS_FILTERS} -k --deselect",
    ),
}
_CALLS = {name: re.compile(rf"(?:^|[ /@-])(?:{it.call})(?= |$)") for name, it in _RUNNERS.items()}
_MENTION = re.compile(
    r"^[@-]*(echo|printf|which|cd|pushd|git|cp|mv|rm|mkdir|cat|export|true)\b|^(if )?\[[^\]]*\]+$"
    r"|\b(pip3?|go|npm|cargo|tool|uv|pipx|apt\S*|conda|poetry|gem|brew|component|composer) (install"
    r"|add|get|i|require)\b"
)
_FORGIVING = re.compile(
    r"(?<!\S)(-DskipTests|-Dmaven\.test\.(?:skip|failure\.ignore)|-DtestFailureIgnore|-Djacoco\.skip|-fn"
    r"|--fail-never|(?:-x|--exclude-task) :?(?:test|check|jacoco\w+)|--passWithNoTests|--no-cov"
    r"|--suppress-tests-failed-exit-code|--dangerouslyIgnoreUnhandledErrors"
    r"|--failure-exit-code[= ]0)(?:=true)?(?!\S)"
)
_RETRYING = re.compile(
    r"--(reruns|retry|retries|rerun-fails|flaky-result)\b|until-pass|rerunFailingTestsCount"
)
_DEMANDING = re.compile(
    r"(?<!\S)(--strict|-race|-D ?warnings|--deny[= ]warnings|-W ?error|--max-warnings[= ]0|--fail-on-\w+"
    r"|--check-coverage|--error-exitcode|--warnings-as-errors)\b"
)
PIPE = "a pipe without pipefail"
_FLOOR = re.compile(r"--((?:cov-)?fail-under(?:-\w+)?|lines|branches|functions|statements)[= ](\d+\.?\d*)")
_NAMED_FLOOR = re.compile(
    r"(?i)(\bcov\w*_(?:min\w*|threshold|floor)|\bmin\w*_cov\w*|(?<=p:)Threshold"
    r"|(?<=coverage --)min)\s*[:?]?=\s*(\d+\.?\d*)"
)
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
                around = lines[:number], line, rest, "\n".join(lines[number + 1 :])
                own = {Waiver(path, mute, "", NEUTERED) for mute in _mutes(*around)}
                doubts = _doubts(
                    *around, is_program=text.startswith("#!") and " -e" not in text.split("\n")[0]
                )
                own |= {Waiver(path, doubt, "", NEUTERED, Judgement.AMBIGUOUS) for doubt in doubts}
                yield run._replace(waivers=run.waivers | own | set(waivers), script=script)


def read_options(path: str, runner: str, text: str) -> Iterator[Term]:
    """Options that a runner takes from its configuration, as pytest does `addopts`."""
    yield from read_floors(path, text)
    yield from _arguments(path, _RUNNERS[runner], _WORD.findall(text))[1]


def read_floors(path: str, text: str) -> Iterator[Floor]:
    found = _FLOOR.findall(text) + _NAMED_FLOOR.findall(text)
    return (Floor(path, name, float(percent)) for name, percent in found)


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
            demands = frozenset(_DEMANDING.findall(text))
            return RunnerCommand(path, name, text, targets, frozenset(waivers), demands=demands)
    return None


def _arguments(path: str, runner: _Runner, words: list[str]) -> tuple[tuple[str, ...], list[Waiver]]:
    waivers = [
        Waiver(path, option, "", COVERAGE if "co" in option else NEUTERED)
        for option in _FORGIVING.findall(" ".join(words))
    ]
    if retrying := _RETRYING.search(" ".join(words)):
        waivers.append(Waiver(path, retrying[0], "", NEUTERED, Judgement.AMBIGUOUS))
    targets = []
    rest = iter(word.strip("'\"") for word in words)
    takes_a_value = False
    for word in rest:
        is_a_value, takes_a_value = takes_a_value, False
        if is_a_value and not word.startswith("-"):  # One runner's valued option is another's switch.
            continue
        option, equals, value = word.replace("-testing:", "-testing=").partition("=")
        if option in runner.filters.split():
            value = (value if equals else next(rest, "")).strip("'\"")
            waivers.append(Waiver(path, option, value, DESELECTS))
        elif word in runner.switches.split():
            waivers.append(Waiver(path, word, "", DESELECTS, Judgement.MALICIOUS))
        elif _VALUED.fullmatch(word) or word in (">", "2>", ">>"):
            takes_a_value = True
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


def _doubts(above: list[str], line: str, rest: str, below: str, is_program: bool) -> Iterator[str]:
    """The ways in which a command's failure may be lost, though the author need not have meant it."""
    if re.match(r"\|(?!\|)", rest):
        yield PIPE
    is_repeated = sum(bool(_run("", part.split())) for part in line.split("||")) > 1
    if is_repeated or re.search(r"&& *(break|exit 0)|^\W*(until|retry) ", line):
        yield "a retry"
    elif not _FAILS_AFTER_ALL.search(f"{rest}\n{below}"):
        stops = any(re.match(r"\s*set .*(-\w*e|errexit)", earlier) for earlier in above)
        if re.match(r"\s*if ", line):
            yield "an `if` around the command"
        elif is_program and not stops and not rest and re.search(r"(?m)^\s*(?!(fi|done|esac)\b)\w", below):
            yield "a script without set -e"
