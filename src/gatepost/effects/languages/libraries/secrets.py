"""Values from a secret store, and live credentials. A program may use one, but printing it asks."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import ENV_FILE, Symbol, Value, is_environment, leaves
from gatepost.effects.shell.values import show

_NAME = "<secret>"
SECRET = Symbol(_NAME)
# Of a method's dotted name, in lower case and without underscores.
_FETCHES = r"""(?x) \.(
      (batch)?getsecret(value)? | accesssecretversion | readsecret(version)? | readnamespacedsecret
    | list(namespacedsecret|secretforallnamespaces) | get(session|federation|authorization)?token
    | get(frozen|role|cluster)?credentials | assumerole | getpassworddata | listkeys
    )(command)?$ | ^(hvac|node-vault|vault)\b.*\.read$"""
_CONVERTS = frozenset("json.loads json.dumps JSON.parse JSON.stringify JSON.generate dict repr".split())
_MOST_CONVERSIONS = 3
_ABOUT_IT = frozenset(
    """name arn id versionid version versionstages createddate expireson metadata properties type method
    expiration account assumedroleuser username host port""".split()
)


def fetches_secret(use: Use) -> bool:
    return bool(use.option("WithDecryption with_decryption") or re.search(_FETCHES, _plain(use.name)))


def passes_secret_on(use: Use) -> bool:
    return (use.name in _CONVERTS or use.name.startswith("@aws-sdk/")) and holds_secret(use.arguments)


def holds_secret(value: Value) -> bool:
    """What was only made with a secret, such as a connection, does not."""
    for leaf in leaves(value):
        if isinstance(leaf, str) and not leaf.isascii():
            names = re.findall(rf"{_NAME}[\w.]*", show(leaf))
        else:
            names = [leaf.name] if isinstance(leaf, Symbol) and leaf.name.startswith(_NAME) else []
        if any(_ABOUT_IT.isdisjoint(_plain(name).split(".")) for name in names):
            return True
    return False


def note_printed(use: Use, values: list[Value]) -> None:
    if holds_secret(values):
        use.call.add(Kind.SECRET, "a value from a secret store")
    use.evaluator.shown += _exposed(use.call, values)


def _exposed(call: Call, value: Value, depth: int = 0) -> list[Exposure]:
    found = []
    for leaf in leaves(value):
        if isinstance(leaf, str):
            found += call.secrets.in_input(leaf)
        elif is_environment(leaf):
            found += call.secrets.in_environment(call.state) if call.is_local else []
        elif isinstance(leaf, Symbol) and leaf.name in (*_CONVERTS, ENV_FILE) and depth < _MOST_CONVERSIONS:
            found += _exposed(call, leaf.source, depth + 1)
    return found


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
