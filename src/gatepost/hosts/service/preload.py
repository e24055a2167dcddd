"""What the service does ahead of a call. None of it reads a user's files or leaves a record."""

from __future__ import annotations

import importlib
import pkgutil

from gatepost.core import credentials
from gatepost.core.action import Action
from gatepost.core.redact import redact
from gatepost.effects.catalog.entries import find_packaged
from gatepost.effects.catalog.index import FAMILIES
from gatepost.gate.breakers.results import fingerprint
from gatepost.policy.decide import decide
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.storage.workspace.disk import DiskFacts

_USUAL = "git status --short && ls -la | grep -n x && cat /dev/null && pytest -q | tail -5"
_LOADED_ON_DEMAND = ("gatepost.effects", "gatepost.testguard")
_LIBRARIES = ("sqlglot", "tree_sitter_javascript", "tree_sitter_typescript", "urllib.request")


def warm_up() -> None:
    """Judges a usual command, which loads its handlers and compiles the patterns that every call needs."""
    facts = DiskFacts(None, {"HOME": "/"}, lambda *_: {})
    decide(Action.shell(_USUAL, "/"), Policy(), facts, OwnFiles("/-", "/-", "/-"))
    fingerprint(redact(_USUAL))
    credentials.in_settings_file("A_TOKEN=Vq7Lm2Xz9Kd4Rt6Wb", "/-")


def load_all() -> None:
    """The rest takes a second or two, which a service that is hardly used does not spend."""
    for name in _LOADED_ON_DEMAND:
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            if ".mutation" not in module.name:
                importlib.import_module(module.name)
    for name in " ".join(FAMILIES.values()).split():
        find_packaged(name)
    for name in _LIBRARIES:
        importlib.import_module(name)
