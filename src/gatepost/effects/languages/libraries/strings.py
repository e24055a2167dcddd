"""Functions that build text, lists and paths, which most languages spell much alike."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from gatepost.core.paths import normal
from gatepost.effects.languages.libraries import secrets
from gatepost.effects.languages.use import Sink, Use
from gatepost.effects.languages.values import (
    ENV_FILE,
    NUMBER,
    UNKNOWN,
    Function,
    Symbol,
    Value,
    as_text,
    combine,
    concatenate,
    contents,
    either,
    elements,
    is_environment,
    literal,
    made_from,
    options,
)
from gatepost.effects.shell.values import Origin, is_bounded, is_known, unknown

_MOST_ITEMS = 2000
_ANY_TEXT = unknown("…")


def first(use: Use) -> Value:
    """Changes nothing that matters here."""
    return use.value(0)


def members(use: Use) -> Value:
    """Of the environment or an env file, they are only the names."""
    value = use.value(0)
    return (
        UNKNOWN if is_environment(value) or (isinstance(value, Symbol) and value.name == ENV_FILE) else value
    )


def env_file(use: Use) -> Value:
    """The settings that dotenv's libraries return."""
    path = literal(use.option("path dotenv_path")) or literal(use.value(0)) or ".env"
    return Symbol(ENV_FILE, use.call.read(path))


def constant(value: Value) -> Sink:
    return lambda use: value


def on_text(function: Callable[[str], Value]) -> Sink:
    return lambda use: None if isinstance(use.value(0), Symbol) else combine(function, use.value(0))


def decodes(use: Use) -> Value:
    if secrets.holds_secret(use.arguments):
        return as_text(secrets.SECRET) + unknown(f"by {use.name}", Origin.DECODED)
    return made_from(use.arguments) + unknown(f"by {use.name}", Origin.DECODED)


def prints(use: Use) -> Value:
    secrets.note_printed(use, use.arguments)
    use.evaluator.printed.append(contents(use.arguments))
    return NUMBER


def concatenates(use: Use) -> Value:
    return concatenate(*use.arguments)


def percent_format(template: Value, given: Value) -> Value:
    pieces = re.split(r"%(?:\((\w+)\))?[-+ 0-9.]*[a-z]", as_text(template))
    return _filled(pieces, given if isinstance(given, list) else [given], given)


def sprintf(use: Use) -> Value:
    return percent_format(use.value(0), use.arguments[1:])


def brace_format(use: Use) -> Value:
    pieces = re.split(r"(?<!\{)\{(\w*)[^{}]*\}", as_text(use.value(0)))
    return _filled(pieces, use.arguments[1:], use.named)


def _filled(pieces: list[str], positional: list[Value], named: Value) -> Value:
    """Every second piece names a field, or is empty for the next one."""
    fields: dict[str, Value] = {str(n): value for n, value in enumerate(positional)}
    fields |= named if isinstance(named, dict) else {}
    otherwise = made_from(positional, named)
    return concatenate(
        *(fields.get(piece or str(n // 2), otherwise) if n % 2 else piece for n, piece in enumerate(pieces))
    )


def join(use: Use) -> Value:
    """The separator and the list come in either order."""
    items, separator = use.value(0), use.value(1)
    if not isinstance(items, list):
        items, separator = separator, items
    if not isinstance(items, list) or not isinstance(separator, str):
        return None
    return combine(lambda *words: separator.join(words), *items)


def split(use: Use) -> Value:
    separator = literal(use.value(1)) or None
    return combine(lambda text: list(text.split(separator)[:_MOST_ITEMS]), use.value(0))


def shell_words(text: str) -> Value:
    words = re.findall(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""", text)
    return [re.sub(r"""'([^']*)'|"([^"]*)\"""", r"\1\2", word) for word in words]


def shell_quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def replace(use: Use) -> Value:
    """In a file's contents, the old text goes on standing for the file."""
    old, new = literal(use.value(1)), use.value(2)
    if not old or not isinstance(new, str) or isinstance(use.value(0), Symbol):
        return None
    return combine(lambda text: text.replace(old, new, 50), use.value(0))


# Lists and dictionaries


def append(use: Use) -> Value:
    for owner in options(use.value(0)):
        # One item past the limit tells whoever reads the list that some are missing.
        if isinstance(owner, list) and len(owner) <= _MOST_ITEMS:
            owner += elements(use.value(1)) if use.method == "extend" else use.arguments[1:]
    return UNKNOWN if isinstance(use.value(0), list) else None


def get(use: Use) -> Value:
    owner = use.value(0)
    return owner.get(as_text(use.value(1))) if isinstance(owner, dict) else None


def entries(use: Use) -> Value:
    if is_environment(use.value(0)):
        value = _ANY_TEXT + use.call.secrets.marker(use.call.secrets.in_environment(use.call.state))
        return [value] if use.method == "values" else [[_ANY_TEXT, value]]
    if not isinstance(owner := use.value(0), dict):
        return None
    return list(owner.values()) if use.method == "values" else [[key, item] for key, item in owner.items()]


def numbered(use: Use) -> Value:
    return [[NUMBER, item] for item in elements(use.value(0))]


def each(use: Use) -> Value:
    """`map`, `forEach` and their kin. The function may come before the list."""
    items, function = use.value(0), use.value(1)
    if isinstance(items, Function) or ("." not in use.name and function is not None):
        items, function = function, items
    results = [use.evaluator.invoke(function, [item]) for item in elements(items)]
    return results if use.method.lower().endswith("map") else items


# Paths


def home(use: Use) -> str:
    return use.call.state.get("HOME")


def cwd(use: Use) -> Value:
    return use.call.state.cwd


def variable(use: Use) -> Value:
    """Of the environment, with a default for when it may be unset."""
    name = literal(use.value(0))
    value = use.call.state.get(name) if name else made_from(use.value(0))
    return value if value and is_known(value) else either([value or None, use.value(1, "default")]) or value


def variable_by_member(use: Use) -> Value:
    return variable(use.given([use.method]))


def join_path(use: Use) -> Value:
    """As in Python, where an absolute part starts afresh."""
    return combine(posixpath.join, *use.arguments or ["."])


def append_path(use: Use) -> Value:
    return combine(lambda *parts: re.sub("//+", "/", "/".join(parts)), *use.arguments)


def absolute(use: Use) -> Value:
    def resolved(*parts: str) -> str:
        path = use.call.path(posixpath.join(*parts))
        return normal(path) if is_bounded(path) else path

    return combine(resolved, *use.arguments or ["."])


def expand_user(use: Use) -> Value:
    return combine(lambda path: re.sub(r"^~(?=/|$)", lambda _: home(use), path), use.value(0))


def expand_variables(use: Use) -> Value:
    get = use.call.state.get
    return combine(lambda path: re.sub(r"\$\{?(\w+)\}?", lambda match: get(match[1]), path), use.value(0))


def parent(path: str) -> str:
    """An unknown name may hold slashes, so the folder above it is unknown too."""
    folder, name = posixpath.split(path.rstrip("/") or "/")
    return (folder or ".") if is_bounded(name) else posixpath.join(folder, made_from(name))


def with_suffix(use: Use) -> Value:
    return combine(lambda path, suffix: posixpath.splitext(path)[0] + suffix, use.value(0), use.value(1))


def with_name(use: Use) -> Value:
    return combine(lambda path, name: f"{parent(path)}/{name}", use.value(0), use.value(1))


dirname = on_text(parent)
basename = on_text(posixpath.basename)
stripped = on_text(str.strip)
