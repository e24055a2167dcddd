"""Settings to merge into a config: as a snippet to show, or as the file's new text."""

from __future__ import annotations

from typing import Any

from gatepost.hosts.setup import yaml_text
from gatepost.hosts.setup.changes import Change, UnusableFile
from gatepost.reports.hermes_config.loading import parse_profile
from gatepost.reports.hermes_config.profile import Profile

Settings = dict[str, Any]


def snippet(settings: Settings) -> str:
    return yaml_text.revise("", settings).rstrip("\n")


def merged(old: Any, new: Any) -> Any:
    """Mappings merge and lists grow. `old` is left alone, as an alias may share it."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: merged(old.get(name), value) for name, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return old + new
    return new


def plan(profile: Profile, settings: Settings) -> Change:
    if profile.overridden:
        raise UnusableFile(profile.path, f"the key at line {profile.overridden[0][1]} is there twice")
    try:
        after = yaml_text.revise(profile.text, merged(yaml_text.parse(profile.text), settings))
        # The editor knows a newer YAML than Hermes, in which "off" needs no quotes.
        is_faithful = parse_profile(profile.path, after).values == merged(profile.values, settings)
    except (ValueError, RecursionError):
        is_faithful = False
    if not is_faithful:
        raise UnusableFile(profile.path, "it uses YAML anchors or a layout that cannot be edited safely")
    return Change(profile.path, profile.text, after)
