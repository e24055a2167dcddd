"""The folders that may count as projects, and the projects that a command works in."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from gatepost.core.action import PATH_KINDS, Step
from gatepost.core.facts import Facts
from gatepost.core.paths import TEMPORARY, covers, fixed_directory, is_glob, is_within, normal
from gatepost.core.projects import project_of
from gatepost.effects.shell.values import is_known
from gatepost.policy import secrets
from gatepost.policy.outside import Places
from gatepost.policy.zones import SYSTEM

_ALL_THE_SYSTEMS = """/bin /boot /dev /etc /lib /lib32 /lib64 /proc /run /sbin /sys /usr/bin /usr/lib
    /usr/sbin /usr/share /usr/local/bin /usr/local/etc /usr/local/lib /var/lib /var/log /var/spool
    /Applications /Library /System /private/etc""".split()
_HOMES = ("/home", "/Users")
_MOST_WORDS = 50


def resolved(name: str, home: str, project: str | None, real_path: Callable[[str], str]) -> str:
    """An entry of `zones.projects` as a real path or glob."""
    path = normal(home + name[1:] if name.startswith("~") else posixpath.join(project or home, name))
    folder = fixed_directory(path)
    return normal(f"{real_path(folder)}/{path[len(folder) :]}")


def why_no_project(pattern: str, home: str) -> str:
    """Completes "which ...", or is empty if all that the real path or glob names may be a project."""
    if covers(pattern, home):
        return "is the home directory, or holds it"
    if posixpath.dirname(pattern) in _HOMES:
        return "is another user's home directory"
    is_the_systems = not is_within(pattern, home) and any(
        covers(pattern, each) or is_within(pattern, each) for each in _ALL_THE_SYSTEMS
    )
    if is_the_systems or any(covers(pattern, each) for each in (*SYSTEM, *TEMPORARY)):
        return "is a folder of the system's, or holds one"
    if secrets.is_credential_store(pattern, home) or secrets.holds_credential_store(pattern, home):
        return "is where keys or credentials are kept, or holds such a place"
    return ""


def may_become_a_project(root: str, places: Places, home: str) -> bool:
    """Whether to offer that for a repository. What a dotfile links to may run later."""
    if is_glob(root) or why_no_project(root, home):
        return False
    return not any(is_within(link.target, root) for link in places.links)


def projects_of(step: Step, facts: Facts) -> set[str]:
    """Those that it runs in, affects or names, as `git -C` does."""
    paths = (facts.real_path(fixed_directory(path)) for path in _paths(step) if is_known(path))
    return {project for path in paths if (project := project_of(path, facts))}


def _paths(step: Step) -> Iterator[str]:
    yield from (e.target for e in step.effects if e.kind in PATH_KINDS and e.target.startswith("/"))
    if step.cwd.startswith("/"):
        yield step.cwd
        for word in filter(str.isprintable, step.argv[:_MOST_WORDS]):
            yield posixpath.join(step.cwd, word.rpartition("=")[2])
