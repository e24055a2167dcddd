"""How to add an extra to this very installation, whichever tool made it."""

from __future__ import annotations

import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path


def how_to_add(extra: str) -> str:
    """The sentence that ends a complaint about a missing extra."""
    return f"Add gatepost[{extra}] with: {command_to_add(extra)}"


def command_to_add(extra: str) -> str:
    """It names the extra's libraries: a package index may know another project by our name."""
    return shlex.join([*_installer(), *_requirements(extra)])


def _installer() -> list[str]:
    prefix = Path(sys.prefix)
    if (prefix / "pipx_metadata.json").exists():
        return ["pipx", "inject", prefix.name]
    if find_spec("pip") is None:  # uv leaves it out of its environments, a tool's too
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def _requirements(extra: str) -> list[str]:
    lines = [line for each in metadata.distributions(name="gatepost") for line in each.requires or ()]
    wanted = re.compile(rf"(.+?) *; *extra == ['\"]{re.escape(extra)}['\"]")
    libraries = dict.fromkeys(found[1] for found in map(wanted.fullmatch, lines) if found)
    # A checkout's metadata can be missing, or older than its code.
    return list(libraries) or ["--editable", f"{Path(__file__).parents[3]}[{extra}]"]
