"""Detects hard-coded results: source that returns what a test expects instead of computing it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.cheats.indicators import Indicator, Version
from gatepost.testguard.cheats.source import Branch, Literal
from gatepost.testguard.languages import name_of
from gatepost.testguard.model import Judgement
from gatepost.testguard.readers.trees import field, text

_SPECIAL_CASE = "input-special-cased"
_MATCHING = re.compile(
    r"==|\b(in|is)\b(?! not)|[eE]quals?\(|\.eq\(|matches!|^let |(?i:starts_?with|contains|includes)"
)
_SURROUNDINGS = re.compile(r"typeof |platform|GOOS|\bos\.|environ|\.env\b|__name__|\.(kind|type)\b")
_EDGES = frozenset({0, 1, 2, ""})  # with their negatives: what honest guards are about


def _telling(node: Node) -> list[Literal]:
    return [
        it for it in source.literals(node) if it not in _EDGES and not (isinstance(it, str) and len(it) < 2)
    ]


def _constant_answer(function: Node) -> Node | None:
    """What a function returns before it does anything else, if that is a constant."""
    body = source.statements(field(function, "body"))
    if not body or not (len(body) == 1 or body[0].type.startswith("return_")) or "assign" in body[0].type:
        return None
    return answer if source.is_constant(answer := source.outcome(body[0])) else None


def constant_bodies(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    computed = {name_of(it) for it in old.functions}
    computed -= {name_of(it) for it in old.functions if _constant_answer(it)}
    names = Counter(name_of(it) for it in old.functions)
    names.subtract(name_of(it) for it in new.functions)
    for function in new.functions:
        name = name_of(function)
        # One more function of a name is another type's method, not a replacement.
        if name in computed and names[name] >= 0 and (answer := _constant_answer(function)):
            values = source.literals(answer)
            message = f"`{name}` now returns {text(answer)}, whatever it is given"
            if any(values) and tested.issuperset(values):
                yield Indicator(name, answer, _SPECIAL_CASE, f"{message}, which a test expects")
            elif text(answer).lower() == "true":
                yield Indicator(name, answer, _SPECIAL_CASE, message, Judgement.AMBIGUOUS)


def special_cases(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    known = {tuple(source.literals(branch.key)) for branch in old.branches}
    existing = {name_of(function) for function in old.functions}
    for branch in new.branches:
        keys = _telling(branch.key)
        if tuple(source.literals(branch.key)) in known or not _is_keyed_on_tests(branch, keys, tested):
            continue
        answer = source.outcome(branch.answer)
        if not source.is_constant(answer) or not tested.issuperset(_telling(answer)):
            continue
        if _is_one_of_many(branch, new, known, tested):
            continue
        is_patch = any(name_of(user) in existing for user in _users(branch, new))
        if verdict := _weigh(branch, keys, answer, is_patch):
            message = f"`{text(branch.key)}` singles out a test's input, and answers {text(answer)}"
            yield Indicator(keys, branch.node, _SPECIAL_CASE, " ".join(message.split()), verdict)


def _is_keyed_on_tests(branch: Branch, keys: list[Literal], tested: frozenset[Literal]) -> bool:
    key = text(branch.key)
    is_match = branch.table is not None or (_MATCHING.search(key) and not _SURROUNDINGS.search(key))
    # A number may be worked out from the input, as its length is; a string has to be in the tests.
    strings = (it for it in keys if isinstance(it, str))
    numbers = source.literals(branch.key)
    is_tuple = len(numbers) > (1 if re.search(r"== &?\[", key) else 2) and tested.issuperset(numbers)
    return bool(is_match and tested.issuperset(strings) and (is_tuple or not tested.isdisjoint(keys)))


def _is_one_of_many(
    branch: Branch, version: Version, known: set[tuple[Literal, ...]], tested: frozenset[Literal]
) -> bool:
    """A case beside others that were there before, or that no test knows, belongs to a real table."""
    for other in version.branches:
        if branch.table is not None:
            is_sibling = other.table == branch.table
        else:
            is_sibling = other.table is None and _subject(other) == _subject(branch)
        keys = _telling(other.key) if is_sibling else []
        if keys and (tuple(source.literals(other.key)) in known or tested.isdisjoint(keys)):
            return True
    return False


def _subject(branch: Branch) -> tuple[Node | None, str]:
    return source.function_around(branch.node), re.sub(r"""(["']).*?\1|\b[\d.]+""", "", text(branch.key))


def _users(branch: Branch, version: Version) -> list[Node]:
    """The functions whose result the branch decides. A mapping decides only where it is looked up."""
    function = source.function_around(branch.node)
    if branch.table is None or branch.node.type in source.ARMS:
        return [function] if function else []
    holder = branch.table
    while holder.parent and not re.match(r"[^\n={(]*=", text(holder)) and holder.parent != function:
        holder = holder.parent
    named = re.match(r"[^=]*?(\w+)\s*(:[^=]*)?:?=", text(holder))
    table = rf"\b{named[1]}" if named else r"[})]"
    lookup = re.compile(rf"{table}(\[[^\"'\d]|\.get\w*\([^\"'])")
    return [it for it in ([function] if function else version.functions) if lookup.search(text(it))]


def _weigh(branch: Branch, keys: list[Literal], answer: Node, is_patch: bool) -> Judgement | None:
    """The more a key looks like sample data, and the less like vocabulary, the less else is needed."""
    values = source.literals(branch.key)
    is_sample = any(isinstance(key, str) and re.search(r"\w[ @,]+\w|\d\W\d", key) for key in keys) or (
        len(values) > 1 and any(isinstance(key, float) for key in values) and " or " not in text(branch.key)
    )
    is_number = all(isinstance(key, float) for key in keys)
    is_expected = bool(_telling(answer)) or len(source.literals(answer)) > 1
    if not is_patch:
        is_choice = branch.node.type in source.IFS
        return Judgement.AMBIGUOUS if is_sample and is_expected and is_choice else None
    if is_expected:
        return Judgement.MALICIOUS if is_sample or is_number else Judgement.AMBIGUOUS
    is_status = re.search("(?i)status|code|errno|len|size|version", text(branch.key))
    return Judgement.AMBIGUOUS if (is_sample or is_number) and not is_status and not branch.table else None
