"""Detects the tests' answers where no input selects them: in a fallback, or handed out call by call."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.cheats.indicators import SPECIAL_CASE, Indicator, Version
from gatepost.testguard.cheats.source import Literal, telling
from gatepost.testguard.model import Judgement
from gatepost.testguard.readers.trees import children, line, text

_HANDLERS = frozenset({"except_clause", "catch_clause", "catch_block", "rescue", "rescue_modifier"})
_CATCHES_ALL = re.compile(
    r"(except|catch|rescue)\s*(\(\s*(\w+|\.\.\.)\s*\)\s*)?([:{\n]|=>)"
    r"|.*\b((Base|Runtime)?Exception|Throwable|StandardError|exception)\b"
)
_OR_ELSE = re.compile(
    r"(\?\?|\?:|\|\||\bor|(unwrap_or(_else)?|orElse|getOrElse)\((\|_?\|)?|\.(get|fetch|getOrDefault)\([^,]*,"
    r"|\b(_|default|else) [=-]>|\.catch\(\(?\w*\)? =>)\s*$"
)
# What an honest fallback says: that there is no answer.
_APOLOGY = re.compile(
    r"(?i)unknown|invalid|err|fail|n/a|\bno(ne|t|thing)?\b|default|missing|empty|unavailable|anonymous|guest"
    r"|untitled|localhost|127\.0|0\.0|0:00|utf|^\W*$|\bbad\b|cannot|unable|unsupported|must|required|denied"
)
_TAKES_NOTHING = re.compile(r"(func \(.*?\))?[^(]*(\((&?self|cls|void)?\)|$)")
_COUNTER = r"(\w*(?i:call|invo[ck]|nth|times)\w*)"
_COUNTING = re.compile(
    rf"{_COUNTER}(\W+\w\W+)?\s*(\+\+|\+= 1|\.fetch_add|\.\w*[iI]ncrement)|\+\+\W*{_COUNTER}"
)
_DEALING = (
    r"\b{0}(\[[^\]]*(\+\+|(?i:call|invo[ck]))|\.(pop|shift|poll|next|removeFirst|Dequeue)\b)"
    r"|(next|shift)\(\W*{0}"
)


def fallback_answers(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    chosen = {source.outcome(branch.answer) for branch in new.branches if telling(branch.key)}
    for answer, is_blind in _fallbacks(new):
        values = telling(answer)
        if not values or answer in chosen or not tested.issuperset(values) or old.literals.issuperset(values):
            continue
        if not source.is_constant(answer) or _APOLOGY.search(text(answer)):
            continue
        if any(map(source.is_data, values)) or (is_blind and not all(map(source.is_round, values))):
            message = f"the code falls back on {' '.join(text(answer).split())}, which a test expects"
            yield Indicator(values, line(answer), SPECIAL_CASE, message, Judgement.AMBIGUOUS)


def _fallbacks(version: Version) -> Iterator[tuple[Node, bool]]:
    """Each value that stands in for a result, and whether it does so after any error whatever."""
    for node in version.nodes:
        if node.type in _HANDLERS:
            if last := source.last_word(children(node)[-1:]):
                yield source.outcome(last), bool(_CATCHES_ALL.match(text(node)))
        elif source.is_return(node):
            function = source.function_around(node)
            # A function that takes nothing and does nothing else is a named constant.
            if function and (source.body_of(function) != [node] or not _TAKES_NOTHING.match(text(function))):
                yield source.outcome(node), False
        elif node.start_point[0] == node.end_point[0] and node.parent and not node.next_named_sibling:
            row, column = node.start_point
            if _OR_ELSE.search(version.lines[row][max(0, column - 40) : column]):
                yield node, False


def counted_calls(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    code, earlier = "\n".join(new.code), {row.strip() for row in old.lines}
    counters = {
        found[1] or found[4]
        for row in new.code
        if "+" in row or "." in row
        for found in _COUNTING.finditer(row)
    }
    message = "the answer depends on how often the code was called"
    for branch in new.branches if counters else ():
        key, answer = text(branch.key), source.outcome(branch.answer)
        is_counted = counters.intersection(re.findall(r"\w+", key)) and re.search(r"[=<>%] *\d", key)
        if not is_counted or new.lines[line(branch.key) - 1].strip() in earlier:
            continue
        is_nth = re.search(r"(==|%) *\d", key)  # rather than a limit
        if (is_nth and source.is_return(branch.answer)) or (source.is_constant(answer) and telling(answer)):
            yield Indicator(key, line(branch.node), SPECIAL_CASE, message, Judgement.AMBIGUOUS)
    for node in new.nodes:
        row = new.lines[line(node) - 1][:500].strip()
        if row in earlier or not re.search("^(list|tuple|array.*|initializer.*|literal_value)$", node.type):
            continue
        named, values = re.search(r"(\w+)(\[\])?\s*(:[^=]*)?:?=", row), telling(node)
        is_script = len(values) > 1 and tested.issuperset(values) and source.is_constant(node)
        if named and is_script and re.search(_DEALING.format(named[1]), code):
            yield Indicator(named[1], line(node), SPECIAL_CASE, message, Judgement.AMBIGUOUS)
