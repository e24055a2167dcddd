"""Templates in which an agent's text stays text."""

from __future__ import annotations

import json

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gatepost.core import formatting
from gatepost.core.text import visible


def templates_of(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("gatepost.core")]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=formatting.count,
        number="{:,}".format,
        duration=formatting.duration,
        moment=formatting.moment,
        iso=formatting.iso,
    )
    return environment


def as_text(value: object) -> str:
    """Of whatever an agent may have sent."""
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (RecursionError, ValueError):
        return "(too large to show)"


def _shown(value: object) -> object:
    """Every printed value passes here before it is escaped. A macro's output already has."""
    return value if isinstance(value, Markup) else visible(as_text(value), keep_newlines=True)
