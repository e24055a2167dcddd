"""Tells a command that installs something, whose work it is to change toolchains and system folders."""

from __future__ import annotations

import re
from collections.abc import Sequence

SYSTEM_INSTALLERS = ("apt", "apt-get", "aptitude", "dpkg", "dnf", "yum", "rpm", "apk", "pacman", "zypper")
_VERBS = frozenset(
    "install reinstall uninstall i add remove sync ci get update upgrade toolchain use link develop".split()
)
_MAKES_AN_ENVIRONMENT = re.compile(
    r"(python[\d.]*( -\w)* -m ?)?(venv|virtualenv)( |$)|(conda|mamba|micromamba|hatch)( env)? create( |$)"
)
# They install into the project unless they are told otherwise, and run any package's scripts as they do.
_LOCAL = ("npm", "pnpm", "yarn", "bun")
_GLOBAL = frozenset({"-g", "--global", "global", "link", "--location=global", "--prefix"})


def is_an_installer(argv: Sequence[str]) -> bool:
    name, rest = argv[0].rpartition("/")[2], argv[1:]
    if name == "git" or (name in _LOCAL and _GLOBAL.isdisjoint(rest)):
        return False
    words = [word for word in rest if not word.startswith("-")][:3]
    says_so = not _VERBS.isdisjoint(words) or _MAKES_AN_ENVIRONMENT.match(" ".join([name, *rest]))
    return name in SYSTEM_INSTALLERS or bool(says_so)
