"""What a call replaces, in jest, vitest, sinon and node:test."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.testguard.outline import Expr
from gatepost.testguard.readers.bodies import member
from gatepost.testguard.readers.matchers import Link, links

_MODULE = frozenset("mock doMock unstable_mockModule setMock module".split())
_MEMBER = frozenset("stub replace replaceProperty".split())
_LIBRARIES = frozenset("jest vi sinon sandbox mock t td".split())
_BEHAVIOUR = re.compile(r"mock(Return|Resolved|Rejected|Implementation)\w*")


def replaced(expr: Expr, spies: Mapping[str, Expr]) -> Expr | None:
    """`spies` has what each variable spies on. A spy replaces nothing until it is given a behaviour."""
    chain = links(expr)
    if any(_BEHAVIOUR.fullmatch(link.name) for link in chain):
        return spied(expr) or spies.get(chain[0].name)
    if chain[0].name not in _LIBRARIES:
        return None
    for link in chain[1:]:
        if link.name in _MODULE and link.arguments:
            return link.arguments[0]
        if link.name in _MEMBER or (link.name == "method" and len(link.arguments) > 2):
            return _target(link)
    return None


def spied(expr: Expr) -> Expr | None:
    return next((_target(link) for link in links(expr) if link.name == "spyOn"), None)


def is_stand_in(value: Expr) -> bool:
    """Whether to assign this to a member is to mock it."""
    return value.value == "lambda" or (value.op == "call" and links(value)[0].name in _LIBRARIES)


def _target(link: Link) -> Expr | None:
    match link.arguments:
        case [owner, Expr("literal", str(name)), *_]:
            return member(owner, name)
    return next(iter(link.arguments), None)
