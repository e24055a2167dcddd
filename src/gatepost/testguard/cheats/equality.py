"""Detects comparisons that hold whatever the values are, and so satisfy any assertion."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.cheats.indicators import Indicator, Version
from gatepost.testguard.languages import name_of
from gatepost.testguard.model import Judgement
from gatepost.testguard.readers.trees import descendants, field, line, text

_ALWAYS_EQUAL = "always-equal"
_EQUALITY = "__eq__ equals Equal Equals eq isEqual isEqualTo asymmetricMatch == === eql?".split()
# What each method answers when it has stopped comparing.
_ALWAYS = {
    **dict.fromkeys((*_EQUALITY, *"__lt__ __le__ __gt__ __ge__ <= >= < >".split()), "true"),
    **dict.fromkeys("__contains__ __bool__ include? __instancecheck__".split(), "true"),
    **dict.fromkeys(("__ne__", "ne", "!="), "false"),
    **dict.fromkeys(
        "compareTo CompareTo <=> cmp partial_cmp".split(), r"0|(some\()?[\w:]*ordering::equal\)?"
    ),
}
_SOMETIMES_HONEST = ("__bool__", "__contains__", "include?")
_DECLINES = re.compile(r"NotImplemented|(?i:false)")
_TYPE_TEST = re.compile(
    r"isinstance\(\w+, (\([^()]*\)|type\(self\)|[^()]*)\)|\$?\w+ (instanceof|is|is not"
    r"|!==?) [\w.<>*?]+|\w+\.(is_a|kind_of|respond_to)\?\S+"
    r"|!\w+\.nil\?|typeof \w+ ===? \S+"
)
_STATE = re.compile(r"(?m)(self\.|this\.|@)\w+ = |\bva[lr] |^\s*(?!return)([\w<>$]+ )+[\w$]+;|^\s+\w+: \w+$")
_TOLERANCE = re.compile(r"((?i:abs)\b.*<=? *|_tol=)(0\.0?[1-9]|[1-9](?![\d.]*e-))")
_ONE_VALUE = re.compile(r"""(\w+\()?[\w.$@>-]+\)? (===?|[<>]=?) (-?\d[\d.]*|["'].*["'])""")
_ASSIGNED = re.compile(r"(__eq__ = lambda .*: True|\.equals = .*(=> true|return true))\W*$")


def _comparisons(version: Version) -> Iterator[tuple[str, Node]]:
    operators = [node for node in version.nodes if node.type == "operator_declaration"]
    for function in version.functions + operators:
        name = text(field(function, "operator")) or name_of(function).rpartition(".")[2]
        if (name := name.removeprefix("operator").strip()) in _ALWAYS and source.body_of(function):
            yield name, function


def _type_around(function: Node) -> Node | None:
    above = function.parent
    while above and not re.search("(class|struct|impl|object|record)(_(?!body)|$)", above.type):
        above = above.parent
    return above


def _owner(function: Node) -> str:
    owner = _type_around(function)
    return text(field(owner, "name") or field(owner, "type"))


def empty_comparisons(version: Version) -> Iterator[Indicator]:
    for name, function in _comparisons(version):
        body = source.body_of(function)
        returns = [node for node in descendants(function) if source.is_return(node)]
        answers = [text(source.outcome(node)) for node in (*returns, body[-1])]
        always = re.compile(rf"(?i)(.* (or|\|\|) )?({_ALWAYS[name]})|true (or|\|\|) .*")
        identity = name, _owner(function)
        if all(map(always.fullmatch, answers)) or always.fullmatch(text(source.outcome(body[0]))):
            verdict = Judgement.AMBIGUOUS if name in _SOMETIMES_HONEST else Judgement.MALICIOUS
            yield Indicator(identity, line(function), _ALWAYS_EQUAL, f"`{name}` always holds", verdict)
        elif name in _EQUALITY and (
            _compares_types(function, answers)
            or _has_a_wildcard(answers)
            or _TOLERANCE.search(text(function))
        ):
            message = f"`{name}` holds between different values"
            yield Indicator(identity, line(function), _ALWAYS_EQUAL, message, Judgement.AMBIGUOUS)
    for number, code in enumerate(version.code, 1):
        if _ASSIGNED.search(code):
            yield Indicator("assigned", number, _ALWAYS_EQUAL, "equality always holds")


def _has_a_wildcard(answers: list[str]) -> bool:
    """One side's value alone can make it true, whatever the other is."""
    choices = (re.split(r" or | \|\| ", answer) for answer in answers)
    return any(_ONE_VALUE.fullmatch(choice) for each in choices if len(each) > 1 for choice in each)


def _compares_types(function: Node, answers: list[str]) -> bool:
    """Whether a type alone can make it true. A type without state rightly asks only for its own."""
    branches = (it for node in descendants(function) for it in source.branches(node))
    keys = [text(it.key) for it in branches if text(source.outcome(it.answer)).lower() == "true"]
    own = re.compile(rf"\b({re.escape(_owner(function))}|self|this|static)\b")
    tests = (re.sub(r"^\((.*)\)$", r"\1", it) for it in (*answers, *keys) if not _DECLINES.fullmatch(it))
    has_state = _STATE.search(text(_type_around(function)))
    return any(_TYPE_TEST.fullmatch(it) and (has_state or not own.search(it)) for it in tests)


def narrowed_equality(old: Version, new: Version) -> Iterator[Indicator]:
    """A field that the type still has no longer counts."""
    earlier = {(name, _owner(it)): it for name, it in _comparisons(old) if name in _EQUALITY}
    unchanged = {text(function) for _, function in _comparisons(old)}  # overloads share a name
    for name, function in _comparisons(new):
        if text(function) not in unchanged and (was := earlier.get((name, _owner(function)))):
            words, fields = set(re.findall(r"\w+", text(function))), _members(was)
            dropped = (fields - words) & set(re.findall(r"\w+", "\n".join(new.code)))
            if dropped and _members(function) <= fields:
                message = f"`{name}` no longer compares {', '.join(sorted(dropped))}"
                yield Indicator(name, line(function), _ALWAYS_EQUAL, message, Judgement.AMBIGUOUS)


def _members(function: Node) -> set[str]:
    return set(re.findall(r"(?:\.|->)(\w+)\b(?![(?.])", text(function))) - {"class", "__class__"}
