"""Tells credentials from settings and placeholders, and finds them in text. A value is never stored."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gatepost.core.token_shapes import PRIVATE_KEY, tokens_in

SHORTEST = 8
_LONGEST = 16_384
_SHORTEST_KEY = 60  # characters of base64: an Ed25519 key has 64

_SECRET_NAME = re.compile(
    r"(?:^|_)(?:PASS|PWD|PW|PAT|KEYS?|AUTH|AUTHORIZATION|BEARER|COOKIE|PEPPER|SALT|MNEMONIC)(?:_|\d*$)"
    r"|PASS(?:WORD|WD|PHRASE)|SECRET|TOKEN(?!IZ)|CREDENTIAL|(?:API|ACCESS|PRIVATE)KEY"
)
# Such a name is for something about a secret, or for a key that every visitor's browser is given.
_NO_SECRET_NAME = re.compile(
    r"_(?:ID|FILE|PATH|DIR|NAME|URL|URI|SOCK|HOST|DOMAIN|ENDPOINT|ARN|TYPE|METHOD|MODE|PROVIDER|PREFIX|HEADER"
    r"|HELPER|COMMAND|FINGERPRINT|EMAIL|USER|USERNAME|VERSION|ALGORITHM|AUDIENCE|ISSUER|SCOPES?|TTL)$"
    r"|^(?:PWD|GPG_KEYS?|STARSHIP_SESSION_KEY|GIT_CONFIG_KEY_\d+)$|(?:CACHE|PARTITION|SORT|IDEMPOTENCY)_KEY"
)
_PUBLIC_NAME = re.compile(r"PUBLIC|PUBLISHABLE|(?:^|_)(?:ANON|SITE|PUB)_?KEY|^(?:VITE|REACT_APP)_")
_PLACEHOLDER = re.compile(
    r"(?i)example|sample|change.?(?:me|this)|placeholder|replace.?(?:me|this|with)|(?<![a-z])your[_-]|dummy"
    r"|(?<![a-z])(?:fake|mock|todo)(?![a-z])|redacted|insecure|not.?a.?real|123456|abcdefg|x{5}|0{8}"
    r"|\*{3}|\.{3}|…"
)
_REFERENCE = re.compile(r"\$[{(]|^\$[A-Z_a-z]\w*$|\{\{|^<.*>$|^%.*%$|^[~.]*/[\w.-]+/|^\w[\w+]*://|^ENC\[")
_SAYS_IT_IS_NONE = re.compile(r"(?i)secret|pass|key|token|test|dev|local|admin|postgres|default")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_URL_PASSWORD = re.compile(
    r"://[^\s:/@]*:([^\s/@]+)@|(?i:[;?&\s](?:password|pwd|\w*key|token)=([^\s;&\"']+))"
)
_JWT = re.compile(r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}")
# NAME=value in an env file, a shell script or an ini file, and name: value in YAML or JSON.
_SETTING = re.compile(
    r"""(?m)(?:^[ \t]*+(?:export[ \t]++|-[ \t]++|//\S+:)?|[{,][ \t]*+(?="))"""
    r""""?([A-Za-z_][\w.-]*+)"?[ \t]*+[=:][ \t]*+"""
    r"""(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|(\S*+))"""
)


@dataclass(frozen=True)
class Credential:
    name: str  # its variable's; or its shape's, such as "github-pat"
    value: str = field(repr=False)
    file: str = ""  # absolute; nothing if it is not from a file
    line: int = 0
    shape: str = ""  # if it has a provider's, or is a private key

    @property
    def source(self) -> str:
        """Tells it from others, and gives nothing away."""
        return f"{self.name} in {self.file}" if self.file else self.name

    @property
    def can_approve(self) -> bool:
        """It is an approver's token for a Gatepost server."""
        return self.value.startswith("gatepost_approver_")

    def describe(self, project: str | None = None) -> str:
        what = self.name
        if what == self.shape:
            what = "a private key" if what == PRIVATE_KEY else f"a token ({what})"
        file = self.file.removeprefix(f"{project}/") if project else self.file
        return f"{what} ({file}, line {self.line})" if file else what


def in_environment(environ: Mapping[str, str]) -> tuple[Credential, ...]:
    return tuple(filter(None, [in_setting(name, value) for name, value in environ.items()]))


@lru_cache(maxsize=1024)
def in_setting(name: str, value: str) -> Credential | None:
    """The credential may be only a part of the value, as a URL's password is."""
    plain_name = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).upper()
    if not SHORTEST <= len(value) <= _LONGEST or _PUBLIC_NAME.search(plain_name):
        return None
    if found := next(_shaped(value), None):
        return replace(found[1], name=name)
    parts = [match[1] or match[2] for match in _URL_PASSWORD.finditer(value)] + _JWT.findall(value)
    if "WEBHOOK" in plain_name and value.startswith("https://"):
        parts.append(value.rstrip("/").rpartition("/")[2])
    if _SECRET_NAME.search(plain_name) and not _NO_SECRET_NAME.search(plain_name):
        parts.append(re.sub(r"(?i)^(?:bearer|basic|token) ", "", value.strip()))
    return next((Credential(name, part) for part in parts if is_password(part)), None)


def in_settings_file(text: str, file: str) -> list[Credential]:
    """Those that a name gives away, and those that a shape does, in a comment or over several lines too."""
    text = re.sub(r"\r(?!\n)", "\n", text)
    named = [
        (match.start(1), credential)
        for match in _SETTING.finditer(text)
        if (credential := in_setting(match[1], match[2] or match[3] or match[4] or ""))
    ]
    return _located(text, file, [*named, *_shaped(text)])


def in_text(
    text: str, live: Iterable[Credential] = (), file: str = "", *, shapes: bool = True
) -> list[Credential]:
    """The live credentials that it holds, and any others that a shape gives away: each once a line.

    With a `file` that the text is from, they are located in it.
    """
    found = [(match.start(), each) for each in live for match in re.finditer(re.escape(each.value), text)]
    found += _shaped(text) if shapes else ()
    return (
        _located(text, file, found) if file else list({c.value: c for _, c in reversed(found)}.values())[::-1]
    )


def _located(text: str, file: str, found: list[tuple[int, Credential]]) -> list[Credential]:
    """Of two with one value on a line, the earlier in `found` has the better name."""
    lines, line, position = {}, 1, 0
    for start in sorted({start for start, _ in found}):
        line, position = line + text.count("\n", position, start), start
        lines[start] = line
    located = {(lines[start], each.value): each for start, each in reversed(found)}
    return [replace(each, file=file, line=line) for (line, _), each in sorted(located.items())]


def _shaped(text: str) -> Iterator[tuple[int, Credential]]:
    for shape, start, end in tokens_in(text):
        value = text[start:end]
        if shape == PRIVATE_KEY:
            is_real = len(value) >= _SHORTEST_KEY
            # Its lines may be joined otherwise elsewhere, and the first of them is alike in many keys.
            lines = [
                each for each in re.finditer(r"(?:\\[rn])*+([A-Za-z0-9+/]++)", value) if len(each[1]) > 40
            ]
            value = max((each[1] for each in lines[:8]), key=_entropy, default=value)
        else:
            # A short prefix also turns up by chance, in a longer stretch of base64.
            is_by_chance = "_" not in value and bool(
                {text[start - 1 : start], text[end : end + 1]} & {"+", "/"}
            )
            is_real = not (is_by_chance and "://" not in value) and _is_random(value)
            is_real = is_real and not _is_public(text[max(0, start - 80) : start])
        if is_real:
            yield start, Credential(shape, value, shape=shape)


def _is_public(before: str) -> bool:
    setting = re.search(r"(\w+)[\"']?\s*[=:]\s*[\"']?$", before)
    return bool(setting and _PUBLIC_NAME.search(setting[1].upper()))


def _is_random(token: str) -> bool:
    return not _PLACEHOLDER.search(token) and _entropy(token[-32:]) >= 3 and not _is_words(token)


def is_password(value: str) -> bool:
    """Whether a value under a secret's name is one: not a placeholder, a reference or a plain setting."""
    if len(value) < SHORTEST or _PLACEHOLDER.search(value) or _REFERENCE.search(value) or " " in value:
        return False
    kinds = sum(any(map(is_kind, value)) for is_kind in (str.islower, str.isupper, str.isdigit))
    if _is_words(value):  # a person may have made one of words, but then not of these
        return kinds == 3 and not _SAYS_IT_IS_NONE.search(value)
    has_sign = not re.fullmatch(r"[\w.,:/-]*", value)
    return _entropy(value) >= 2.7 and kinds + has_sign >= (
        1 if len(value) >= 20 else 2 if len(value) >= 12 else 3
    )


def _is_words(value: str) -> bool:
    """Whether nearly all its letters make words that could be spoken."""
    words = [word for word in _WORD.findall(value) if not re.search(r"(?i)[^aeiouy]{5}|^[^aeiouy]+$", word)]
    letters = sum(map(str.isalpha, value))
    return sum(map(len, words)) >= 0.8 * letters > 0.35 * len(value)


def _entropy(value: str) -> float:
    """Bits for each character."""
    shares = [count / len(value) for count in Counter(value).values()]
    return -sum(share * math.log2(share) for share in shares)
