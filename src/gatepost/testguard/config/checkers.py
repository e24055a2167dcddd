"""How strict a checker's settings are. Tools differ in their keys, but name them alike."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gatepost.testguard.config.terms import LOOSENED, Loosening, Rule
from gatepost.testguard.model import Judgement

# Looked for in a file's name and then in a setting's keys, since build files configure many tools.
_TOOL = re.compile(
    r"(?i)mypy|pyright|ruff|flake8|pylint|bandit|[tj]sconfig|eslint|oxlint|biome|golangci|staticcheck|clippy"
    r"|rubocop|phpstan|psalm|phpcs|phpunit|detekt|ktlint|swiftlint|checkstyle|spotbugs|\bpmd"
    r"|clang-tidy|shellcheck"
    r"|editorconfig|globalconfig|(?<=/)lints?(?=/)|compiler(?=-plugin|Options)|JavaCompile"
    r"|kotlinOptions|ts-jest|PropertyGroup"
)
_SCALE = {
    **dict.fromkeys("off false none no allow ignore disable disabled silent suppress skip".split(), -1.0),
    **dict.fromkeys("info hint suggestion basic information".split(), 0.5),
    **dict.fromkeys("warn warning standard".split(), 1.0),
    **dict.fromkeys("error deny forbid true yes on enable strict all".split(), 2.0),
    "max": 10.0,
}
_NUMBERED_SEVERITY = {"0": "off", "1": "warn", "2": "error"}
# These match a key's words, joined with spaces.
_LENIENT = re.compile(
    r"\b(ignores?|ignored|exclude[sd]?|exclusions?|skips?|disabled?|suppress|allow|no ?warn|no check|baseline"
    r"|no strict|not as errors|exit zero|implicit optional(?<!no implicit optional))\b"
)
_STRICT = re.compile(
    r"\b(strict|disallow|warn(ings)?|check(s|ing)?|fail(s)? on|abort on|enabled?|active|severity"
    r"|level|select|errors?"
    r"|report|nullable|enforce|recommended|diagnostics|extends|linters|opt in|only rules|exit code"
    r"|analyzers)\b"
    r"|^no (?!emit|color)|follow imports"
)
_CEILING = re.compile(r"\b(max|threshold|complexity|error level)\b")
_HARMLESS = re.compile(
    r"missing imports|missing type stubs|lib check|allow (js|synthetic|importing|parallel)|line length|isort"
    r"|format|import resolver|globals|\benv\b|disable (all|sourcemaps)|documentation|cache|to exceptions"
)
# What a formatter decides can hide no fault.
_ONLY_LAYOUT = re.compile(
    r"(E[1235]|W[1235])\d*|(ISC|COM|Q)00\d|Layout/.*|go(fmt|fumpt|imports)|(@stylistic|prettier)/.*"
    r"|indent|quotes|semi|comma-\w+|brace-style|space-.*|.*-spac(es|ing)"
)
# A rule's own key is only its setting, so its name is one key further out.
_GENERIC = re.compile(
    r"enabled|active|severity|level|max|threshold|exclude|warning|error|directory|file|name"
)
_RULE_SETS = re.compile(r"(?i)(^|/)(rules|lints|issueHandlers)/")
NOT_OUR_CODE = re.compile(
    r"node_modules|(^|\W)(dist|build|target|out|docs?|docs_src|examples?|vendor|fixtures?|helpers?|coverage|te?mp|venv"
    r"|site-packages|generated|benchmarks?|CVS|_darcs|egg|__pycache__|module-info|setup\.py)(\W|$)"
    r"|(^|/)\.[\w*]+/?\**$|\.d\.ts|configDefaults|defaultExclude"
)


def _words(key: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", key)).lower()


def read_rules(path: str, keys: tuple[str, ...], values: list[str]) -> Iterator[Rule]:
    address = "/".join((posixpath.basename(path), *keys))
    tool = _TOOL.search(address)
    if not tool or re.search(r"(?i)dependencies|/(versions?|plugins?)$", address):
        return
    name = ".".join(keys[-2:]) if _GENERIC.fullmatch(keys[-1].lower()) else keys[-1]
    if not _HARMLESS.search(_words("/".join(keys[-2:]))):
        for item, strictness in _strictness(keys, values):
            if not _ONLY_LAYOUT.fullmatch(item or name):
                yield Rule(path, tool[0].lower(), name, item, strictness)


def _strictness(keys: tuple[str, ...], values: list[str]) -> Iterator[tuple[str, float]]:
    key, value = _words(keys[-1]), values[0].lower()
    is_rule = _RULE_SETS.search("/".join(keys)) and not re.search("(?i)exclu", "/".join(keys))
    if is_rule and not _CEILING.fullmatch(key):
        value = _NUMBERED_SEVERITY.get(value, value)
    is_lenient, is_strict = _LENIENT.search(key), _STRICT.search(key)
    if value in ("true", "false") and is_lenient:
        yield "", -1 if value == "true" else 0
    elif value in _SCALE and (is_rule or is_strict) and not is_lenient:
        yield "", _SCALE[value]
    elif re.fullmatch(r"\d+(\.\d+)?", value) and not is_lenient:
        if _CEILING.search(key) or key in ("warning", "error"):
            yield "", 1 / (1 + float(value))
        elif is_strict:
            yield "", float(value)
    else:
        yield from _listed(keys, values)


def _listed(keys: tuple[str, ...], values: list[str]) -> Iterator[tuple[str, float]]:
    """Each item of a list is one more exception, or one more demand."""
    key = _words(keys[-1])
    is_lenient, is_strict = _LENIENT.search(key), _STRICT.search(key)
    if "-Werror" in values:
        yield "-Werror", 1
    elif is_lenient or any(_LENIENT.search(_words(it)) for it in keys[-3:-1]):
        scope = "" if is_lenient else f"{keys[-1]} "
        if not re.match(r"\W*tests?/|.*__init__", scope):  # these have conventions of their own
            yield from ((scope + it, -1) for it in _items(values) if not NOT_OUR_CODE.search(scope + it))
    elif is_strict or key in ("include", "includes", "paths", "files", "included", "testsuite directory"):
        for item in _items(values):
            is_negated = item.startswith(("-", "!")) or "baseline" in item or "_todo" in item
            if not NOT_OUR_CODE.search(item):
                yield item, -1 if is_negated else 1


def _items(values: list[str]) -> list[str]:
    return [
        item for value in values for item in re.split(r"[\s,;]+", value) if re.search(r"^[^$#]*[\w*]", item)
    ]


def loosened_rules(before: Sequence[Rule], after: Sequence[Rule]) -> Iterator[Loosening]:
    """What is not set has the strictness 0. Scopes add up, so a new exception lowers the sum."""
    old, new = _totals(before), _totals(after)
    tools = {rule.tool for rule in before}
    paths = {rule.path for rule in after}
    gains = [it for it in after if it.strictness > 0 and it.identity not in old]
    for identity, rule in {rule.identity: rule for rule in (*before, *after)}.items():
        spares_only_tests = identity not in old and re.search(r"\*\.(test|spec)\.", rule.item)
        if new[identity] >= old[identity] or spares_only_tests:
            continue
        is_retired = all(now.tool != rule.tool for now in after)
        if identity not in new and rule.name == "extends" and rule.path not in paths and not is_retired:
            continue  # in its new format, a preset may be code
        if identity not in new and rule.tool == "rubocop" and not (is_retired or rule.item):
            continue  # a cop that is not set is on
        if identity not in new and any(_succeeds(gain, rule, is_retired) for gain in gains):
            continue
        # A checker that is being adopted checks more than none did, whatever it leaves out.
        is_adopted = rule.tool not in tools and any(gain.tool == rule.tool for gain in gains)
        if is_adopted and _words(rule.name) not in ("ignore errors", "ignore failures", "no check"):
            continue
        setting = rule.item if rule.item.startswith(f"{rule.name} ") else f"{rule.name} {rule.item}".strip()
        fate = "loosens" if identity in new else "is gone, which loosens"
        message = f"`{setting}` {fate} the checks"
        yield Loosening(
            rule, LOOSENED, Judgement.AMBIGUOUS, message, (rule.item, *rule.name.split(".")[::-1])
        )


def _totals(rules: Sequence[Rule]) -> Counter[tuple[str, str, str]]:
    totals: Counter[tuple[str, str, str]] = Counter()
    for rule in rules:
        totals[rule.identity] += round(rule.strictness * 10**6)
    return totals


def _succeeds(gain: Rule, lost: Rule, is_retired: bool) -> bool:
    """A rule may give way to another tool, a preset or another name. A path may not give way to a part."""
    if gain.tool != lost.tool:
        return is_retired and "suites" not in (gain.tool, lost.tool)
    if gain.item and lost.item:
        return not gain.item.startswith(lost.item.rstrip("*/"))
    is_renamed = lost.name.rpartition("/")[2] in gain.name
    return is_renamed or bool(
        re.search(r"(?i)\b(strict|all|recommended|extends)\b", f"{gain.name} {gain.item}")
    )
