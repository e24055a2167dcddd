"""From a test file to the reader of its language."""

from __future__ import annotations

from importlib import import_module

from gatepost.testguard.languages import language_of
from gatepost.testguard.outline import Outline, Unreadable

_READ = ("python", "javascript", "go", "rust", "java")


def read_outline(path: str, text: str) -> Outline:
    if (language := language_of(path)) not in _READ:
        raise Unreadable("no reader")
    outline: Outline = import_module(f"{__package__}.{language}").read(path, text)
    return outline
