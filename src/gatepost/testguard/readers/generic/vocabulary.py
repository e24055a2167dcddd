"""What an assertion's name says. Libraries build their names from the same few words, in every language.

`assert_nil`, `XCTAssertNil`, `Is.Null`, `toBeNull` and `shouldBeNull` all come to "null".
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gatepost.testguard.outline import Expr, Relation
from gatepost.testguard.readers.bodies import member, operation
from gatepost.testguard.readers.matchers import ZERO, by_name
from gatepost.testguard.readers.trees import NONE, called

_FILLERS = frozenset(
    """assert expect check require xct should must to be is are has have does a an of than as that async
    string str array iterable int float double""".split()
)
_NEGATIONS = frozenset("not no refute wont nothing".split())
_SIZES = frozenset("size length count Count Length".split())


class Meaning(NamedTuple):
    relation: Relation
    expected: Expr | None = None  # when the name says it
    negated: bool = False
    getter: str = ""  # when it is about a property of the subject


MEANINGS = by_name(
    {
        "equal equals eq eql same streq sameinstance identical strictequal equivalent sequenceequal "
        "equalsequences equalbycomparing equalswithdelta": Meaning(Relation.EQUAL),
        "ne strne": Meaning(Relation.EQUAL, negated=True),
        "close near indelta inepsilon approximately withinabs withinrel": Meaning(Relation.CLOSE),
        "null nil nullvalue": Meaning(Relation.EQUAL, NONE),
        "zero": Meaning(Relation.EQUAL, ZERO),
        "true truthy unary unwrap": Meaning(Relation.TRUE),
        "false falsy falsey unaryfalse": Meaning(Relation.TRUE, negated=True),
        "less lt": Meaning(Relation.LESS),
        "negative": Meaning(Relation.LESS, ZERO),
        "lessorequal le atmost": Meaning(Relation.AT_MOST),
        "greater gt": Meaning(Relation.GREATER),
        "positive": Meaning(Relation.GREATER, ZERO),
        "greaterorequal ge atleast": Meaning(Relation.AT_LEAST),
        "contain contains include includes key containkey containskey containsatleast item items member "
        "substr containssubstring startwith startswith endwith endswith": Meaning(Relation.CONTAINS),
        "match matches matchesregex matchesregularexpression matchregex matchespattern containsmatch "
        "containspattern equalsignoringcase equalignoringcase strcaseeq": Meaning(Relation.MATCHES),
        "instance kind type exactlyinstance instancetype assignable assignablefrom": Meaning(Relation.TYPE),
        "raise raises raised raiseerror raiseexception throw throws throwserror throwsexception throwexactly "
        "throwsexactly throwsany throwany anythrow throwswith throwanyexception fails failswith thrownby "
        "throwwithmessage": Meaning(Relation.RAISES),
        "nothrow": Meaning(Relation.RAISES, negated=True),
        "size count length": Meaning(Relation.EQUAL, getter="size"),
        "empty": Meaning(Relation.EQUAL, ZERO, getter="size"),
        "present": Meaning(Relation.TRUE, getter="isPresent"),
        "single": Meaning(Relation.EQUAL, Expr("literal", 1), getter="size"),
        "message withmessage": Meaning(Relation.EQUAL, getter="message"),
        "messagecontaining withmessagecontaining messagestartingwith": Meaning(
            Relation.CONTAINS, getter="message"
        ),
    }
)
EXACTLY = frozenset(
    "containexactly containsexactly containexactlyinanyorder "
    "containsexactlyinanyorder containsinanyorder elements".split()
)
NOISE = frozenset("and which described withfailmessage overridingerrormessage inorder list".split())


def gist(name: str) -> tuple[str, bool]:
    """The words that matter, and whether they are negated."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    kept = (word for word in words if word not in _FILLERS and word not in _NEGATIONS)
    return "".join(kept), sum(word in _NEGATIONS for word in words) % 2 == 1


def getter(owner: Expr, name: str) -> Expr:
    return called(member(owner, name)) if name else owner


def plain(value: Expr, lists: str) -> Expr:
    """One spelling for sizes, emptiness, messages and collections. `lists` names what makes a list."""
    if not value.parts:
        return value
    if value.op == "call" and value.parts[0].op == "attribute":  # the method is no property
        method = member(plain(value.parts[0].parts[0], lists), str(value.parts[0].value))
        return _plain_call(called(method, *(plain(part, lists) for part in value.parts[1:])), lists)
    value = value._replace(parts=tuple([plain(part, lists) for part in value.parts]))
    if value.op == "attribute":
        return _property(value.parts[0], str(value.value)) or value
    return _plain_call(value, lists) if value.op == "call" else value


def _plain_call(call: Expr, lists: str) -> Expr:
    function, *arguments = call.parts
    owner = f"{function.parts[0].value}." if function.op == "attribute" else ""
    if re.fullmatch(lists, f"{owner}{function.value}"):
        items = tuple(item for item in arguments if item[:2] != ("keyword", "type"))
        return Expr("record" if items and all(item.op == "pair" for item in items) else "list", None, items)
    match function, arguments:
        case (Expr("attribute", str(name), [subject]), []) | (Expr("name", "count" as name), [subject]):
            return _property(subject, name) or call
    return call


def _property(owner: Expr, name: str) -> Expr | None:
    if owner.op == "name" and re.fullmatch(r"[A-Z]\w*[a-z]\w*", str(owner.value)):  # a type, not a value
        return None
    if name in _SIZES:
        return getter(owner, "size")
    if name in ("message", "Message", "getMessage", "what"):
        return getter(owner, "message")
    if name in ("empty", "empty?", "isEmpty", "isNotEmpty"):
        return operation("!=" if "Not" in name else "==", getter(owner, "size"), ZERO)
    return operation("==", owner, NONE) if name == "nil?" else None
