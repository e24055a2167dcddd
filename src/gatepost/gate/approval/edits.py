"""An approval of other arguments than the call had. Pure.

An approver sees, and so edits, only redacted JSON. The rest of the call, which is its owner, its tool, its
arguments' types and what was redacted, is in the request's `seal`. A call spends an edited approval only if
it has that seal and the approver's JSON.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from gatepost.core.action import Action
from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.core.redact import MASK, redact, redact_value
from gatepost.core.requests import Arguments, Request, ShownCall

_LONGEST_ARGUMENTS = 500_000  # a team's server takes a message of limited size
_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list"}


class BadEdit(GatepostError):
    pass


def shown_call(action: Action, seal: str) -> ShownCall:
    named = (redact(action.tool), redact(action.call_id))
    arguments = _shown(action)
    if len(json.dumps(arguments)) > _LONGEST_ARGUMENTS:
        return ShownCall(*named, None)
    return ShownCall(*named, arguments, seal, keeps_id=len(action.owner) > 1)


def seal_of(action: Action, *reached: object) -> str:
    """Empty if the call's entry cannot run other arguments."""
    if not action.types:
        return ""
    hidden = sorted(map(digest_of, _hidden(action.arguments, _shown(action), ())))
    return digest_of([action.owner, action.tool, action.types, hidden, reached])


def edit_key(action: Action, seal: str) -> str:
    """That of the edit which this call would be."""
    return action.edit_key or (seal and digest_of([seal, _shown(action)]))


def key_approved(request: Request) -> str:
    assert request.preview.call  # only such a request takes an edit
    return digest_of([request.preview.call.seal, request.edit])


def edited(tool: str, shown: Arguments, given: Arguments) -> Arguments | None:
    """All the arguments, with those given in place of those shown. None if that changes nothing."""
    if unknown := given.keys() - shown.keys():
        raise BadEdit(f"the call has no argument {min(unknown)!r}. It has: {', '.join(shown) or 'none'}")
    result: Arguments = _merged(shown, {**shown, **given}, "")
    # What is stored is shown to every approver, and written in receipts.
    for name, value in result.items():
        if not is_same(value, shown[name]) and redact_value({name: value}, tool) != {name: value}:
            raise BadEdit(f"the new value of {name!r} holds a secret, which an edit cannot carry")
    return None if is_same(result, shown) else result


def is_same(one: Any, other: Any) -> bool:
    """As JSON, where 1.0 is 1 and `true` is not."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _merged(shown: Any, given: Any, name: str) -> Any:
    if is_same(shown, given):
        return shown
    if isinstance(shown, dict) and isinstance(given, dict) and MASK not in "".join(shown):
        prefix = name and f"{name}."
        return {key: _merged(shown.get(key), item, prefix + key) for key, item in given.items()}
    if MASK in json.dumps([shown, given, name]):
        raise BadEdit(f"{name or 'the call'!r} holds a redacted value, so it must stay as it was shown")
    if isinstance(shown, list) and isinstance(given, list) and shown:
        items = enumerate(given)
        like = shown if len(shown) == len(given) else [_alike(shown, item) for item in given]
        return [_merged(like[n], item, f"{name}.{n}") for n, item in items]
    return _of_its_kind(shown, given, name)


def _alike(shown: list[Any], item: Any) -> Any:
    return next((each for each in shown if is_same(each, item)), shown[-1])


def _of_its_kind(shown: Any, given: Any, name: str) -> Any:
    """A form's text must not reach a tool that takes a number."""
    if type(given) in (int, float):
        if abs(given) > 1e308 or math.isnan(given):
            raise BadEdit(f"{name!r} must be a finite number")
        if isinstance(shown, float):
            return float(given)
        if isinstance(shown, str) and re.fullmatch(r"-?\d+(\.\d+)?", shown):  # as a Decimal is shown
            return str(given)
    kind = _KINDS.get(type(shown), "an object")
    if shown is not None and (given is None or kind != _KINDS.get(type(given), "an object")):
        raise BadEdit(f"{name!r} must be {kind}, as it was")
    return given


def _shown(action: Action) -> Arguments:
    text = json.dumps(redact_value(action.arguments, action.tool), default=lambda odd: redact(repr(odd)))
    return dict(json.loads(text, parse_constant=str))


def _hidden(real: Any, shown: Any, path: tuple[str, ...]) -> Iterator[object]:
    if isinstance(real, Mapping) and isinstance(shown, dict) and real.keys() == shown.keys():
        for key in real:
            yield from _hidden(real[key], shown[key], (*path, key))
    elif real != shown:
        yield [path, real]
