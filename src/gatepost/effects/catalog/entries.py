"""Finds the entries that come with Gatepost. The only files that `effects` opens are these, its own."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from gatepost.core.action import EntryName
from gatepost.core.entries import Entry
from gatepost.effects.catalog.forms import Compiler
from gatepost.effects.catalog.index import FAMILIES
from gatepost.effects.engine.call import Program

_FOLDER = __file__.rpartition("/")[0]


class Packaged(NamedTuple):
    name: EntryName
    program: Program
    is_code: bool


def entries_in(document: Mapping[str, Any], file: str) -> list[Entry]:
    """A table whose name starts with `_` is no program, and is only there for `like`."""
    return [
        Entry(file, (name, *form.get("also", "").split()), form)
        for name, form in document.items()
        if not name.startswith("_")
    ]


@lru_cache(maxsize=1024)
def family_of(name: str) -> str | None:
    word = f" {name} "
    return next((family for family, names in FAMILIES.items() if word in names), None)


@lru_cache(maxsize=8192)  # room for every name
def find_packaged(name: str) -> Packaged | None:
    family = family_of(name)
    if family is None:
        return None
    if family.startswith("handlers."):
        module = import_module(f"gatepost.effects.{family}")
        program = next((each for names, each in module.PROGRAMS.items() if name in names.split()), None)
        return program and Packaged(EntryName(str(module.__file__), name), program, is_code=True)
    document = read_family(family)
    for file, names, form, _ in entries_in(document, file_of(family)):
        if name in names:
            return Packaged(EntryName(file, names[0]), Compiler(document).program(form), is_code=False)
    return None


def file_of(family: str) -> str:
    return f"{_FOLDER}/{family.removeprefix('catalog.').replace('.', '/')}.toml"


@cache
def read_family(family: str) -> Mapping[str, Any]:
    """Not validated here, since a test has done that."""
    with open(file_of(family), "rb") as file:
        return tomllib.load(file)
