"""One reader per language. Each module has `read(path, text) -> Outline`, which raises `Unreadable`."""

from __future__ import annotations

import posixpath
from importlib import import_module

from gatepost.testguard.outline import Outline

_LANGUAGES = {
    "python": ".py",
    "javascript": ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
}


def language_of(path: str) -> str | None:
    ending = posixpath.splitext(path)[1]
    return next((name for name, endings in _LANGUAGES.items() if ending in endings.split()), None)


def read_outline(path: str, text: str) -> Outline:
    outline: Outline = import_module(f"{__name__}.{language_of(path)}").read(path, text)
    return outline
