"""How Codex records its trust in a hook. Checked against `codex app-server` 0.177.3, method `hooks/list`."""

from __future__ import annotations

import hashlib
import json
import os
import re

from gatepost.hosts.setup.entries import InstalledHook
from gatepost.hosts.setup.installed import Installation

_HASHED = ("type", "command", "timeout", "async", "statusMessage", "onFailure", "additionalContextLimit")
_DEFAULTS = {"timeout": 600, "async": False}
_EVENTS_WITHOUT_MATCHER = ("UserPromptSubmit", "Stop")


def key_of(installed: Installation, hook: InstalledHook) -> str:
    """Within `[hooks.state]`. Codex resolves links in `$CODEX_HOME`, and nowhere else."""
    path = installed.path
    if os.environ.get("CODEX_HOME") and not installed.project:
        path = path.parent.resolve() / path.name
    return ":".join(map(str, [path, _snake_case(hook.event), *hook.position]))


def hash_of(hook: InstalledHook) -> str:
    entry = _DEFAULTS | {key: hook.entry[key] for key in _HASHED if hook.entry.get(key) is not None}
    identity: dict[str, object] = {"event_name": _snake_case(hook.event), "hooks": [entry]}
    if hook.matcher is not None and hook.event not in _EVENTS_WITHOUT_MATCHER:
        identity["matcher"] = hook.matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()}"


def _snake_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name).lower()
