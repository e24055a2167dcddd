"""From a test file to the reader of its language."""

from __future__ import annotations

from importlib import import_module

from gatepost.testguard.languages import language_of
from gatepost.testguard.outline import Outline, Unreadable
from gatepost.testguard.readers import generic

_OWN_READERS = ("python", "go", "rust")


def read_outline(path: str, text: str) -> Outline:
    language = language_of(path)
    if language is None or path.endswith(".sh"):  # Only under bats does a failed command fail a test.
        raise Unreadable("no reader")
    if language not in _OWN_READERS:
        return generic.read(path, text, import_module(f"{__package__}.tables.{language}").DIALECT)
    outline: Outline = import_module(f"{__package__}.{language}").read(path, text)
    return outline
