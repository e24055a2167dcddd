"""Go's templates, as far as Taskfiles use them. Anything else has an unknown value."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping

from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.values import Origin, is_known, unknown

_ACTION = re.compile(r"(?s)\{\{(-\s)?(.*?)(\s-)?\}\}")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`|[()|]|[^\s()|]+')
_OPENS = ("if", "range", "with", "define", "block")
_OF_TEXT: dict[tuple[str, int], Callable[..., str]] = {
    ("exeExt", 0): lambda: "",
    ("OS", 0): lambda: unknown("{{OS}}", Origin.NAME),
    ("ARCH", 0): lambda: unknown("{{ARCH}}", Origin.NAME),
    ("numCPU", 0): lambda: unknown("{{numCPU}}", Origin.NAME),
    ("shellQuote", 1): shlex.quote,
    ("q", 1): shlex.quote,
    ("quote", 1): lambda text: f'"{text}"',
    ("squote", 1): lambda text: f"'{text}'",
    ("trim", 1): str.strip,
    ("lower", 1): str.lower,
    ("upper", 1): str.upper,
    ("toSlash", 1): str,
    ("fromSlash", 1): str,
    ("base", 1): posixpath.basename,
    ("dir", 1): posixpath.dirname,
    ("catLines", 1): lambda text: text.replace("\n", " "),
    ("trimSuffix", 2): lambda suffix, text: text.removesuffix(suffix),
    ("trimPrefix", 2): lambda prefix, text: text.removeprefix(prefix),
    ("replace", 3): lambda old, new, text: text.replace(old, new) if old else text,
}


class Template:
    """Truth is text that is not empty."""

    def __init__(self, recipes: Recipes, variables: Mapping[str, str]) -> None:
        self._recipes, self._variables = recipes, variables

    def render(self, text: str) -> str:
        pieces, start, trims = [], 0, False
        blocks: list[tuple[bool, bool]] = []  # whether this branch is taken, and whether any has been
        for action in _ACTION.finditer(text):
            is_active = all(is_taken for is_taken, _ in blocks)
            literal = text[start : action.start()].lstrip() if trims else text[start : action.start()]
            pieces.append((literal.rstrip() if action[1] else literal) * is_active)
            start, trims = action.end(), bool(action[3])
            keyword, *rest = _TOKEN.findall(action[2]) or [""]
            if keyword in _OPENS:
                is_taken = is_active and (keyword == "range" or self._holds(self._pipeline(rest[::-1])))
                blocks.append((is_taken, is_taken or not is_active))
            elif keyword == "else" and blocks:
                is_over = blocks[-1][1]
                is_taken = not is_over and (not rest or self._holds(self._pipeline(rest[:0:-1])))
                blocks[-1] = (is_taken, is_taken or is_over)
            elif keyword == "end":
                del blocks[-1:]
            elif is_active and not keyword.startswith("/*") and rest[:1] not in ([":="], ["="]):
                pieces.append(self._pipeline([*rest[::-1], keyword]))
            self._recipes.spend(1 + len(blocks) + len(pieces[-1]) // 256)
        return "".join(pieces) + (text[start:].lstrip() if trims else text[start:])

    def _holds(self, value: str) -> bool:
        return value not in ("", "false") if is_known(value) else self._recipes.assume(value)

    def _pipeline(self, tokens: list[str]) -> str:
        """Takes `tokens` from the end, up to a closing bracket."""
        piped: list[str] = []
        while tokens:
            function = (
                tokens.pop() if tokens[-1].isidentifier() and tokens[-1] not in ("true", "false") else ""
            )
            arguments = []
            while tokens and tokens[-1] not in ("|", ")"):
                token = tokens.pop()
                arguments.append(self._pipeline(tokens) if token == "(" else self._operand(token))
            piped = [self._call(function, arguments + piped)] if function else arguments[:1]
            if tokens and tokens.pop() == ")":
                break
        return "".join(piped)

    def _operand(self, token: str) -> str:
        if token.startswith(("`", '"')):
            return token[1:-1] if token[0] == "`" else token[1:-1].replace('\\"', '"').replace("\\n", "\n")
        if re.fullmatch(r"\.\w+", token):
            name = token[1:]
            return self._variables[name] if name in self._variables else self._recipes.variable(name) or ""
        return token if token.isdecimal() or token in ("true", "false") else self._call(token, [])

    def _call(self, name: str, arguments: list[str]) -> str:
        if (name, len(arguments)) in _OF_TEXT:
            return _OF_TEXT[name, len(arguments)](*arguments)
        first, *others = arguments or [""]
        if name == "default":
            return "".join(others) or first
        if name in ("or", "coalesce"):
            return next(filter(self._holds, arguments), "")
        if name == "and":
            return "true" * all(map(self._holds, arguments))
        if name in ("not", "empty"):
            return "true" * (not self._holds(first))
        if name in ("eq", "ne"):
            is_sure = is_known("".join(arguments)) or "windows" in arguments
            is_equal = first in others if is_sure else self._recipes.assume("=".join(arguments))
            return "true" * (is_equal == (name == "eq"))
        if name == "env":
            return self._recipes.variable(first) or ""
        if name == "joinPath":
            return "/".join(arguments)
        if name == "printf" and first.count("%s") == first.count("%") == len(others):
            return first % tuple(others)
        return unknown("{{" + " ".join([name, *arguments]) + "}}")
