"""What a TOML file says of a program."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

Form = Mapping[str, Any]


class Entry(NamedTuple):
    """One table of the file."""

    file: str
    names: tuple[str, ...]
    form: Form
    is_trusted: bool = True  # or else it can only add effects
