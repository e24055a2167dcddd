"""Hides secrets in what is recorded and shown.

People judge a call by its redacted text, so hiding a command would be worse than showing a
secret. A hidden value therefore stays within one word, and stops at any shell operator.

Every pattern runs in linear time, and is compiled only for text that holds one of its hints.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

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


_TOKENS = (
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_\w{20,}"),
    (("github_pat_",), r"github_pat_\w{20,}"),
    (("gatepost_",), r"gatepost_[a-z]+_[0-9a-f]{64}"),
    (("glpat-",), r"glpat-[\w-]{20,}"),
    (("sk-",), r"sk-[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    (("xox", "xapp-"), r"(?:xox[a-z]|xapp)-[\w-]{10,}"),
    (("akia", "asia"), r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("aiza", "ya29."), r"(?:AIza|ya29\.)[\w-]{30,}"),
    (("npm_", "hf_"), r"(?:npm|hf)_[A-Za-z0-9]{30,}"),
    (("pypi-",), r"pypi-AgE[\w-]{30,}"),
    (("eyj",), r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
)

# Only base64 with a capital letter counts as key material, so commands between the markers stay.
_KEY_GAP = r"(?:\s|\\[rn])++"
_KEY_LINE = r"""(?=[a-z0-9+/]*+[A-Z])[A-Za-z0-9+/]++=*+(?![^\s\\"'-])"""
_KEY_HEADER = rf"-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----(?:{_KEY_GAP}[A-Za-z-]++: [\w,.-]++)*+"

_SHAPES = (
    _Shape(("private key",), rf"{_KEY_HEADER}{_KEY_GAP}(?P<secret>{_KEY_LINE}(?:{_KEY_GAP}{_KEY_LINE})*+)"),
    *(_Shape(hints, rf"(?<![\w-])(?P<secret>{token})") for hints, token in _TOKENS),
    _Shape(("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    _Shape(("://",), rf"://[^{_SHELL_SYNTAX}/:]*+:(?!\$)(?P<secret>[^{_SHELL_SYNTAX}/]+)(?=@)"),
    _Shape(("curl ",), rf"\s(?:-u ?|--user[ =])(?:{_QUOTE})?[\w.@-]*+:{_BARE}"),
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


def redact(text: str) -> str:
    """The text with each secret that we recognise replaced by `MASK`."""
    return _redact_short(text) if len(text) <= _SHORT else _redact_long(text)


def _redact(text: str) -> str:
    has = text.lower().__contains__
    for hints, pattern in _SHAPES if any(map(has, _ANY_HINT)) else ():
        if any(map(has, hints)):
            text = re.sub(pattern, _mask, text)
    return text


_redact_short = lru_cache(maxsize=256)(_redact)  # names, ids and paths recur in every row
_redact_long = lru_cache(maxsize=3)(_redact)  # one call's text is in several receipts and messages


def redact_value(value: object) -> object:
    """A redacted copy of a JSON value. Whatever a secret's name maps to is hidden whole."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, Mapping):
        return {redact(str(key)): redact_named(str(key), item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_value(item) for item in value]
    return value


def redact_named(name: str, value: object) -> object:
    """The name too can show that a value is a secret."""
    return MASK if _is_secret(name, value) else redact_value(value)


def _mask(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK


def _is_secret(name: str, value: object) -> bool:
    if not value or value is True:
        return False
    lowered = name.lower()
    if lowered.endswith(("authorization", "cookie")):
        return True
    return lowered.endswith(_ENDINGS) and re.search(rf"{_NAME}\Z", name) is not None
