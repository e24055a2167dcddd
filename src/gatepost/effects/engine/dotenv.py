"""Variables that a file puts into a command's environment. Their secrets are left out as they are read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import normal
from gatepost.effects.engine.call import Call
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import Origin, is_known, unknown

_ENTRY = re.compile(
    r"""(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*))"""
)
_REFERENCE = re.compile(r"\$\{(\w+)(?::?-([^}]*))?\}|\$([A-Za-z_]\w*)")
_SECRET_NAME = re.compile(r"(?i)PASS|PWD|SECRET|TOKEN|KEY|CREDENTIAL")
_PASSWORD = re.compile(
    r"^([\"']?(?:[\w:+.-]+://)?[^:/@\s]*):(?!//)\S*(?=@)|(?i:(?:password|pwd)=[^\s;&\"']*)"
)


def text_of(call: Call, path: str) -> str:
    """As the line would have left it, whatever its line endings. Nothing if it is not there."""
    text = call.contents(call.overlay.reference(path))
    text = text if is_known(text) else re.sub(f"{Origin.FILE}[\U00100000-\U0010feff]*", "", text)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def without_secrets(name: str, value: str) -> str:
    if value and _SECRET_NAME.search(name):
        return unknown(f"${name}", Origin.NAME)
    return _PASSWORD.sub(lambda match: match[1] or "", value)


def read_dotenv(call: Call, path: str, state: State) -> dict[str, str]:
    try:
        text = text_of(call, state.absolute(path))
    except FactsUnavailable:  # too large to be one
        return {}
    found: dict[str, str] = {}
    environment = state.environment()

    def value_of(reference: re.Match[str]) -> str:
        name = reference[1] or reference[3]
        return environment.get(name) or found.get(name) or reference[2] or unknown(f"${name}")

    for name, quoted, literal, bare in _ENTRY.findall(text.replace("\r", "\n")):
        value = without_secrets(name, quoted or literal or re.sub(r"(^|\s)#.*", "", bare).strip())
        found[name] = value if literal else _REFERENCE.sub(value_of, value)[:4096]
    return found


def with_dotenv(
    call: Call, paths: Iterable[str], state: State | None = None, *, overrides: bool = False
) -> State:
    """The first file that has a variable wins. Without `overrides`, so does the environment."""
    state = state or call.state
    taken = set() if overrides else set(state.environment())
    for path in paths:
        found = {name: value for name, value in read_dotenv(call, path, state).items() if name not in taken}
        taken.update(found)
        state = with_settings(call, found, state, normal(path).rpartition("/")[2])
    return state


def with_settings(call: Call, variables: Mapping[str, str], state: State, file: str) -> State:
    """For variables that come from a file, and not from the line."""
    call.overlay.notes.update({f"setting {name}={value}": file for name, value in variables.items()})
    changed = state.variables.updated({name: (value,) for name, value in variables.items()})
    return state._replace(variables=changed, exported=state.exported.union(variables))


def file_that_set(call: Call, name: str, value: str) -> str | None:
    return call.overlay.notes.get(f"setting {name}={value}")
