"""Hides secrets in what is recorded and shown.

People judge a call by its redacted text, so hiding a command would be worse than showing a
secret. A hidden value therefore stays within one word, and no shell operator is ever hidden.

Every pattern runs in linear time, and is compiled only for text that holds one of its hints.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from gatepost.core import known_values
from gatepost.core.secret_arguments import Secret, secrets_in, secrets_in_argv
from gatepost.core.token_shapes import PRIVATE_KEY, tokens_in

MASK = "[redacted]"


class _Shape(NamedTuple):
    hints: tuple[str, ...]  # in lower case; the pattern cannot match without one
    pattern: str  # ends with the group `secret`


_SHELL_SYNTAX = r"""\s;&|<>(){}`'"\\"""
_QUOTE = r"""\\?["']"""
# An option, a variable, a path or a keyword says what a call does, and is no secret.
_NOT_A_SECRET = r"(?![-$=]|[~.]*+/[a-z.]|(?:true|false|null|none)\b)"
_VALUE = rf"{_NOT_A_SECRET}(?:[^{_SHELL_SYNTAX}$]|\$(?![({{]))++"
_BARE = rf"(?P<secret>{_VALUE})"
# Several words in quotes may be a command for `eval`, so they stay.
_QUOTED = rf"{_QUOTE}(?P<secret>{_VALUE})(?!\s)"
_MAYBE_QUOTED = rf"(?P<quote>{_QUOTE})?(?P<secret>{_VALUE})(?(quote)(?!\s))"
# After a space, a word like `rm`, or like `terraform` in `terraform destroy`, may be what runs.
_NOT_A_PROGRAM = r"(?![a-z]{1,5}(?![^\s;&|)])|[a-z]++ ++[a-z])"

# How the name of a secret ends: DB_PASSWORD, apiKey, --auth-token.
_ENDINGS = (
    "password",
    "passwd",
    "phrase",
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "credentials",
)
_NAME = (
    r"(?:(?i:pass(?:word|wd|phrase)|[_-]pass|_pwd|secret|token|credentials?"
    r"|(?:api|access|account|secret|private|signing|encryption)[_-]?key)|_KEY)"
)


def _name_then(*separators: str) -> tuple[str, ...]:
    return tuple(ending + separator for ending in _ENDINGS for separator in separators)


_SHAPES = (
    _Shape(("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
    _Shape(("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    _Shape(("://",), rf"://[^{_SHELL_SYNTAX}/:]*+:(?!\$)(?P<secret>[^{_SHELL_SYNTAX}/]+)(?=@)"),
    _Shape(
        ("authorization",),
        rf"(?i:authorization(?:{_QUOTE})?: *+(?:{_QUOTE})?(?:(?:bearer|basic|token|bot|apikey) ++)?+)"
        rf"{_NOT_A_PROGRAM}{_BARE}",
    ),
    _Shape(_name_then("="), rf"{_NAME}={_MAYBE_QUOTED}"),
    _Shape(_name_then(" "), rf"(?<![\w-])-(?!-no-|-ask-)[\w-]*?{_NAME} ++{_NOT_A_PROGRAM}{_MAYBE_QUOTED}"),
    _Shape(_name_then(":", " =", "  ", '"', "'", "\\"), rf"{_NAME}(?:{_QUOTE})?(?::| ++=) *+{_QUOTED}"),
    # Without quotes, a plain word after the name is more likely prose or a program.
    _Shape(_name_then(": ", " =", "  "), rf"{_NAME}(?::| ++=) ++(?![a-z_.]++(?![\w@!#%+/-])){_BARE}"),
)


# Most texts hold none of these, and are done with after one pass.
_ANY_HINT = {*_ENDINGS, *(hint for shape in _SHAPES for hint in shape.hints if not hint.startswith(_ENDINGS))}
_SHORT = 200

_OPERATORS = r"((?:\$\(|[;&|<>()`\n])++)"
_VARIABLE = r"\$(?:\{.*|[A-Z_][A-Z_\d]*+|[a-z_]++|\d)?"
_MAY_RUN = r"""(?s)["'\\]*+(?:[a-z_."'\\-]*+\d{0,2}|[A-Z]++)["']*+|(?=.*[\s/]|.*\$\{|[^{]*+\{.*,).*"""
_HAS_OPTION_OR_PATH = r"^\s|\s(?:--?[A-Za-z]|[/~.*$])"

# A name that ends so may be given the name of a secret, and not its value.
_MAY_NAME_A_TARGET = r"(?i)(?:secret|token|key|credential)s?\Z"
_TAKES_A_NAME = (
    r"(?i:delete|remove|destroy|revoke|purge|disable|rotate|restore|describe|inspect)"
    r"|(?<![a-z])(?:rm|get|read|versions)(?![a-z])"
)
_PART_OF_A_NAME = r"(?:[A-Z]?[a-z]{1,16}+(?:[A-Z][a-z]{2,12}+)*+|[A-Z]{1,16}+)\d{0,4}+|\d{1,12}+"
_RESOURCE_NAME = rf"arn:\S+|(?:{_PART_OF_A_NAME})(?:[/:._,=-]++(?:{_PART_OF_A_NAME}))*+"


def redact(text: str) -> str:
    """The text with each secret that we recognise replaced by `MASK`."""
    return (_redact_short if len(text) <= _SHORT else _redact_long)(text, known_values.version())


def _redact(text: str, _version: int) -> str:
    """What has an end of its own goes first, since half of it would no longer be recognised."""
    tokens = [(start, end, shape == PRIVATE_KEY) for shape, start, end in tokens_in(text)]
    text = _replace(text, [(a, b, MASK if is_key else _hidden(text[a:b])) for a, b, is_key in tokens])
    for value in known_values.found_in(text):
        text = text.replace(value, _hidden(value))
    text = _hide_arguments(text, secrets_in(text))
    has = text.lower().__contains__
    for hints, pattern in _SHAPES if any(map(has, _ANY_HINT)) else ():
        if any(map(has, hints)):
            text = re.sub(pattern, _mask, text)
    return text


_redact_short = lru_cache(maxsize=256)(_redact)  # names, ids and paths recur in every row
_redact_long = lru_cache(maxsize=3)(_redact)  # one call's text is in several receipts and messages


def redact_value(value: object, tool: str = "") -> object:
    """A redacted copy of a JSON value, such as `tool`'s arguments. A secret's name hides all its value."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, Mapping):
        return {redact(str(key)): redact_named(str(key), item, tool) for key, item in value.items()}
    if isinstance(value, list | tuple):
        is_argv = all(isinstance(item, str) for item in value)
        return [redact_value(item, tool) for item in (_hide_in_argv(list(value)) if is_argv else value)]
    return value


def redact_named(name: str, value: object, tool: str = "") -> object:
    """The name too can show that a value is a secret."""
    is_hidden = _is_secret(name, value) and not _is_target(tool, name, value)
    return MASK if is_hidden else redact_value(value, tool)


def _hide_in_argv(argv: list[str]) -> list[str]:
    for index, (start, end) in sorted(secrets_in_argv(argv), reverse=True):
        argv[index] = _hide_arguments(argv[index], [Secret(start, end, "ssh" not in argv[:index])])
    return argv


def _hide_arguments(text: str, secrets: Iterable[Secret]) -> str:
    """The `$` of a `$(` that follows is no part of the secret."""
    spans = [(a, b - text.startswith("$(", b - 1), is_one_word) for a, b, is_one_word in secrets]
    return _replace(text, [(a, b, _hidden(text[a:b], is_one_word)) for a, b, is_one_word in spans])


def _hidden(secret: str, is_one_word: bool = False) -> str:
    """Its operators stay, and whatever in it could be a command or a variable."""
    first, *rest = re.split(_OPERATORS, secret)
    may_be_a_command = re.search(_HAS_OPTION_OR_PATH if is_one_word else r"\s", first)
    stays = not first or may_be_a_command or re.fullmatch(_VARIABLE, first)
    shown = [each if at % 2 == 0 or re.fullmatch(_MAY_RUN, each) else MASK for at, each in enumerate(rest)]
    return (first if stays else MASK) + "".join(shown)


def _replace(text: str, replacements: list[tuple[int, int, str]]) -> str:
    """Of two that overlap, the one that starts first counts."""
    pieces, position = [], 0
    for start, end, replacement in sorted(replacements, key=lambda each: (each[0], -each[1])):
        if start >= position and replacement != text[start:end]:
            pieces += [text[position:start], replacement]
            position = end
    return "".join([*pieces, text[position:]])


def _mask(match: re.Match[str]) -> str:
    start = match.start("secret")
    command = re.split(r"[;&|]", match.string[max(0, start - _SHORT) : start])[-1]
    named = re.search(r"(?<![\w-])([\w-]++)\W*+\Z", command)
    if named and _is_target(command[: named.start()], named[1], match["secret"]):
        return match[0]
    return match.string[match.start() : start] + MASK


def _is_target(call: str, name: str, value: object) -> bool:
    """Whether the value names a secret: as a path does, or as a word does in `delete_secret`."""
    if isinstance(value, list):
        return all(_is_target(call, name, each) for each in value)
    if not (isinstance(value, str) and re.search(_MAY_NAME_A_TARGET, name)):
        return False
    is_about_it = re.search(_TAKES_A_NAME, call) and _letters(name).removesuffix("s") in _letters(call)
    return bool((is_about_it or re.search(r"/|^arn:|^id=", value)) and re.fullmatch(_RESOURCE_NAME, value))


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def _is_secret(name: str, value: object) -> bool:
    if not value or value is True:
        return False
    lowered = name.lower()
    if lowered.endswith(("authorization", "cookie")):
        return True
    return lowered.endswith(_ENDINGS) and re.search(rf"{_NAME}\Z", name) is not None
