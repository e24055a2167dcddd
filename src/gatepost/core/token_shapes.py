"""Finds the tokens that a provider's prefix gives away, and private keys."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PREFIX_LENGTH = 3
TABLE = Path(__file__).with_suffix(".txt")
PRIVATE_KEY = "private-key"

# What the table lacks, or knows only with a length that its provider does not promise.
_MORE = (
    ("gat", "gatepost-token", r"gatepost_[a-z]+_[0-9a-f]{64}"),
    ("ghp gho ghu ghs ghr", "github-token", r"gh[pousr]_\w{20,}"),
    ("git", "github-token", r"github_pat_\w{20,}"),
    ("glp", "gitlab-token", r"glpat-[\w-]{20,}"),
    ("sk-", "api-key", r"sk-[\w-]{20,}"),
    ("sk_ rk_ whs", "stripe-key", r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    ("xox xap", "slack-token", r"(?:xox[a-z]|xapp)-[\w-]{10,}"),
    ("aki asi", "aws-access-key", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("aiz ya2", "google-key", r"(?:AIza|ya29\.)[\w-]{30,}"),
    ("npm", "npm-token", r"npm_[A-Za-z0-9]{30,}"),
    ("hf_", "huggingface-token", r"hf_[A-Za-z0-9]{30,}"),
    ("hvs", "vault-token", r"hvs\.[\w-]{24,}"),
    ("pyp", "pypi-token", r"pypi-AgE[\w-]{30,}"),
)
# A long word's first characters, also after an escaped line break.
_START = re.compile(r"(?:\\[nrt]|\b)(?=[\w.:+/=~-]{15})(\w\w.)", re.ASCII)
_REST_OF_WORD = re.compile(r"[\w-]*", re.ASCII)
_LONGEST = 8192

# Only base64 with a capital letter counts as key material, so commands between the markers are left out.
_KEY_GAP = r"(?:\s|\\[rn])++"
_KEY_LINE = r"""(?=[a-z0-9+/]*+[A-Z])[A-Za-z0-9+/]++=*+(?![^\s\\"'-])"""
_KEY_HEADER = rf"-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----(?:{_KEY_GAP}[A-Za-z-]++: [\w,.-]++)*+"
_KEY = rf"{_KEY_HEADER}{_KEY_GAP}({_KEY_LINE}(?:{_KEY_GAP}{_KEY_LINE})*+)"


class Token(NamedTuple):
    shape: str  # such as "github-pat"
    start: int
    end: int


def tokens_in(text: str) -> Iterator[Token]:
    """Placeholders of the right shape are among them. It takes linear time."""
    if "PRIVATE KEY" in text:
        yield from (Token(PRIVATE_KEY, *key.span(1)) for key in re.finditer(_KEY, text))
    end = 0
    for word in _START.finditer(text):
        if (start := word.start(1)) < end:
            continue
        for shape, pattern in _shapes().get(word[1].lower(), ()):
            if match := re.match(pattern, text[start : start + _LONGEST], re.ASCII):
                end = start + match.end()
                end += len(_REST_OF_WORD.findall(text[end : end + _LONGEST])[0])
                yield Token(shape, start, end)
                break


@cache
def _shapes() -> dict[str, list[tuple[str, str]]]:
    rows = [line.split("\t") for line in TABLE.read_text("utf-8").splitlines() if not line.startswith("#")]
    shapes: dict[str, list[tuple[str, str]]] = {}
    for prefixes, shape, pattern in (*rows, *_MORE):
        for prefix in prefixes.split():
            shapes.setdefault(prefix, []).append((shape, pattern))
    return shapes
