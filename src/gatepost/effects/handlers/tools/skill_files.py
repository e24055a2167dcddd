"""Where Claude Code keeps skills and slash commands."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from gatepost.core.facts import Facts
from gatepost.effects.handlers.recipes.documents import Table, items, scalar, table

_MANAGED = ("/etc/claude-code/.claude", "/Library/Application Support/ClaudeCode/.claude")
_NESTED = re.compile(r"/\.claude/skills/[^/]+/SKILL\.md$")
_FRONT_MATTER = re.compile(r"\ufeff?\s*---[ \t\r]*\n(.*?)\n---", re.DOTALL)


class Skill(NamedTuple):
    path: str
    plugin: str = ""  # the folder of the one that brings it


def find_skills(name: str, cwd: str, facts: Facts) -> list[Skill]:
    """All that the name may stand for, since which one wins depends on the session's settings."""
    scope, _, last = name.rpartition(":")
    config = facts.environment.get("CLAUDE_CONFIG_DIR") or f"{facts.home}/.claude"
    above = [*accumulate(cwd.split("/"), posixpath.join, initial="/"), facts.project or cwd]
    folders = [config, *_MANAGED, *(posixpath.join(each, ".claude") for each in above)]
    skills = [Skill(path) for folder in dict.fromkeys(folders) for path in _files_in(folder, facts)]
    for plugin, root in _plugins(config, facts):
        manifest = _json(f"{root}/.claude-plugin/plugin.json", facts)
        if not scope or scope.partition(":")[0] in (plugin, manifest.get("name")):
            skills += [Skill(path, root) for path in _files_of_plugin(root, manifest, facts)]
    named = [skill for skill in dict.fromkeys(skills) if _is_named(skill.path, last, facts)]
    return named or [Skill(path) for path in _in_subfolders(cwd, facts) if _is_named(path, last, facts)]


def front_matter(text: str) -> str:
    return match[1] if (match := _FRONT_MATTER.match(text)) else ""


def setting(text: str, key: str) -> str:
    """A one-word value of the front matter, which is often not valid YAML."""
    match = re.search(rf"""(?m)^{key}:[ \t]*["']?([^\s"']+)""", front_matter(text))
    return match[1] if match else ""


def _is_named(path: str, name: str, facts: Facts) -> bool:
    own = posixpath.basename(path.removesuffix("/SKILL.md").removesuffix(".md"))
    return name.lower() in (own.lower(), setting(facts.read_text(path) or "", "name").lower() or own)


def _files_in(folder: str, facts: Facts) -> list[str]:
    start = _escaped(folder)
    return facts.matches(f"{start}/skills/*/SKILL.md") + facts.matches(f"{start}/commands/**/*.md")


def _plugins(config: str, facts: Facts) -> Iterator[tuple[str, str]]:
    """The name and folder of each that is installed."""
    installed = table(_json(f"{config}/plugins/installed_plugins.json", facts).get("plugins"))
    for name, copies in installed.items():
        for root in filter(None, (scalar(table(copy).get("installPath")) for copy in items(copies))):
            yield name.partition("@")[0], root


def _files_of_plugin(root: str, manifest: Table, facts: Facts) -> Iterator[str]:
    yield from _files_in(root, facts)
    yield from facts.matches(f"{_escaped(root)}/SKILL.md")
    for place in filter(None, map(scalar, items(manifest.get("skills")) + items(manifest.get("commands")))):
        start = _escaped(posixpath.normpath(posixpath.join(root, place)))
        for pattern in [start] if place.endswith(".md") else [f"{start}/*.md", f"{start}/*/SKILL.md"]:
            yield from facts.matches(pattern)


def _in_subfolders(cwd: str, facts: Facts) -> list[str]:
    """Claude Code loads these once it has worked on a file beside them."""
    if not (repository := facts.repository(cwd)):
        return []
    listed = facts.git(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    return [f"{repository.root}/{path}" for path in listed.split("\0") if _NESTED.search(path)]


def _escaped(path: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", path)


def _json(path: str, facts: Facts) -> Table:
    try:
        return table(json.loads(facts.read_text(path) or "{}"))
    except ValueError:
        return {}
