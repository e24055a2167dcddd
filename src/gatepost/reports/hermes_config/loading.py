"""Finds and reads the config files that a path stands for."""

from __future__ import annotations

import os
from pathlib import Path

from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.hosts.setup.changes import UnusableFile, read
from gatepost.reports.hermes_config.parsing import parse_profile
from gatepost.reports.hermes_config.profile import Profile

_NAME = "config.yaml"


def load_profiles(config: Path) -> list[Profile]:
    if not os.path.isdir(config):
        return [_load(config)]
    others = "*" if config.name == "profiles" else "profiles/*"
    distinct: dict[str, Path] = {}  # profiles may share one file through links
    for path in (config / _NAME, *sorted(config.glob(f"{others}/{_NAME}"))):
        if os.path.lexists(path):
            distinct.setdefault(os.path.realpath(path), path)
    if not distinct:
        raise GatepostError(f"cannot read {config}: it holds neither {_NAME} nor {others}/{_NAME}")
    return [_load(path) for path in distinct.values()]


def _load(path: Path) -> Profile:
    try:
        text = read(path)
        if text is None:
            raise ValueError("there is no such file")
        return parse_profile(path, text)
    except UnusableFile as error:
        raise GatepostError(f"cannot read {path}: {error.cause}") from error
    except ValueError as error:
        raise GatepostError(f"cannot read {path}: {redact(str(error))}") from error
