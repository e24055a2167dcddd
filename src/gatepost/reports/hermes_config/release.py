"""Infers which Hermes release reads a config. Keys and defaults differ between releases."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from gatepost.reports.hermes_config.profile import HEADLESS_HARD_STOP, Profile

_CHECKED = (0, 19)  # the release whose behaviour is known from its source
_CHECKED_CONFIG_VERSION = 33
LATER_KEYS = (
    ("approvals", "single_query_mode"),
    ("approvals", "unattended_mode"),
    ("approvals", "denial_breaker_threshold"),
    HEADLESS_HARD_STOP,
)


class Release(NamedTuple):
    is_older: bool
    is_later: bool
    assumption: str

    @property
    def default_mode(self) -> str:
        return "manual" if self.is_older else "smart"


def release_of(profile: Profile, versions: Iterable[str]) -> Release:
    found = (re.search(r"(\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?", version) for version in versions)
    if numbers := [tuple(map(int, match.groups("0"))) for match in found if match]:
        newest = max(numbers)
        name = ".".join(map(str, newest))
        return Release(newest[:2] < _CHECKED, newest[:2] > _CHECKED, f"Hermes {name}, from the transcripts")
    if re.fullmatch("[0-9]{1,6}", stamp := str(profile.get("_config_version"))):
        is_older, is_later = int(stamp) < _CHECKED_CONFIG_VERSION, int(stamp) > _CHECKED_CONFIG_VERSION
        relation = "before " if is_older else "after " if is_later else ""
        return Release(is_older, is_later, f"Hermes {relation}0.19, from _config_version {stamp}")
    if key := next((key for key in LATER_KEYS if profile.get(*key) is not None), None):
        return Release(False, True, f"Hermes after 0.19, from the key {'.'.join(key)}")
    return Release(False, False, "Hermes 0.19, as nothing names a version")
