"""The filters that a request's card uses."""

from __future__ import annotations

import posixpath
import re
import time
from collections.abc import Callable, Mapping

from gatepost.core.requests import Exhibit
from gatepost.gate.approval.depiction import kind_of, lines_of, size_of
from gatepost.gate.approval.presentation import amount_of, effects_of, fold, fold_diff

# Short enough for a phone's line, since it cannot wrap.
_OPTION = re.compile(r"(?<!\S)(--?\w[\w-]{0,23})", re.ASCII)


def _folder_name(path: str) -> str:
    return posixpath.basename(path.rstrip("/")) or path


def _script_name(title: str) -> str:
    return posixpath.basename(title.rpartition(" (SHA-256")[0] or title)


def _size(exhibit: Mapping[str, str]) -> str:
    return size_of(Exhibit(**exhibit))


def _seconds_until(moment: float) -> int:
    return max(0, round(moment - time.time()))


FILTERS: dict[str, Callable[..., object]] = {
    "amount": amount_of,
    "diff_kind": kind_of,
    "effects": effects_of,
    "fold": fold,
    "fold_diff": fold_diff,
    "folder_name": _folder_name,
    "lines": lines_of,
    "options_apart": _OPTION.split,
    "script_name": _script_name,
    "seconds_until": _seconds_until,
    "size": _size,
}
