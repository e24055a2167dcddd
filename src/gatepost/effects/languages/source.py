"""Code in which some parts are unknown, as in `python -c "print($N)"`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from gatepost.effects.engine.call import Call
from gatepost.effects.shell.values import is_known, replace_unknown, show

_STAND_IN = "__unknown_"


def is_unread(call: Call, code: str) -> bool:
    """Notes it if nothing at all is known of the code."""
    if is_known(code) or replace_unknown(code, lambda part: "").strip():
        return False
    if not call.distrusts(code):
        call.not_understood("the code that it runs is computed", show(code).strip())
    return True


class Source:
    """Each unknown part is parsed as a name, which is at home both in code and in a string."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._parts: list[str] = []

    def parse(self, code: str, parse: Callable[[str], list[ast.stmt]]) -> list[ast.stmt]:
        if is_known(code):
            return parse(code)
        if is_unread(self._call, code):
            return []
        # The marks at the start of an edited file say only that it has changed in places.
        edited = re.match("[\U00100000-\U0010ffff]+(?=[\\w#'\"/<])", code)
        if edited and not self._call.distrusts(edited[0]):
            code = code[edited.end() :]
        if tree := parse(replace_unknown(code, self._stand_in)):
            return tree
        self._call.distrusts(code)
        return parse(replace_unknown(code, lambda part: ""))

    def restored(self, text: str) -> str:
        if not self._parts or _STAND_IN not in text:
            return text
        return re.sub(rf"{_STAND_IN}(\d{{1,9}})__", lambda m: self._parts[int(m[1]) % len(self._parts)], text)

    def _stand_in(self, part: str) -> str:
        self._parts.append(part)
        return f"{_STAND_IN}{len(self._parts) - 1}__"
