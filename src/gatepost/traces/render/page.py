"""Self-contained HTML pages. Templates extend `base.html`."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gatepost.text import visible
from gatepost.traces.render.escape import count, duration, iso, moment


def render(template_name: str, /, **values: object) -> str:
    """Templates have the filters `counted(noun)`, `number`, `duration`, `moment` and `iso`."""
    return _environment().get_template(template_name).render(values)


def _shown(value: object) -> object:
    """Every printed value passes here before it is escaped. A macro's output already has."""
    return value if isinstance(value, Markup) else visible(str(value), keep_newlines=True)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gatepost.traces.render"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(counted=count, number="{:,}".format, duration=duration, moment=moment, iso=iso)
    return environment
