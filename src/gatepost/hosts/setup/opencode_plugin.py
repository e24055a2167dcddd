"""The text of the plugin that OpenCode loads. Its hooks are listed in it as in any host's settings."""

from __future__ import annotations

import json
import re
from importlib.resources import files

from gatepost.hosts.setup import json_text
from gatepost.hosts.setup.model import Object

_SETTINGS = re.compile(r"(?<=^const SETTINGS = )\{.*?\}(?=;\r?$)", re.MULTILINE | re.DOTALL)


def text(settings: Object) -> str:
    source = files(__package__).joinpath("opencode_plugin.js").read_text("utf-8")
    return _SETTINGS.sub(lambda _: json.dumps(settings, indent=2), source, count=1)


def parse(plugin: str) -> Object:
    """Empty for any other text, which an install then replaces."""
    found = _SETTINGS.search(plugin)
    try:
        return dict(json_text.parse(found[0])) if found else {}
    except ValueError:
        return {}
