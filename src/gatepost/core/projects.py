"""Which project holds a path: the session's own, or another that the policy or a grant names."""

from __future__ import annotations

from gatepost.core.facts import Facts
from gatepost.core.paths import and_above, covers, is_within


def project_of(path: str, facts: Facts) -> str | None:
    """`path` has its symlinks resolved. A folder that holds repositories stands for its subfolders."""
    if facts.project and is_within(path, facts.project):
        return facts.project
    for pattern in facts.other_projects.named:
        if covers(pattern, path):
            for folder in and_above(path)[::-1][pattern.count("/") - 1 :]:
                if facts.file_type(folder) != "directory":
                    break
                if not _holds_repositories(folder, facts):
                    return folder
    # One that has just been deleted may be brought back.
    return next((each for each in facts.other_projects.in_use if is_within(path, each)), None)


def projects_in_use(facts: Facts) -> tuple[str, ...]:
    """The session's own comes first."""
    return (facts.project, *facts.other_projects.in_use) if facts.project else ()


def _holds_repositories(folder: str, facts: Facts) -> bool:
    """Without being part of one."""
    if (repository := facts.repository(folder)) and not is_within(facts.home, repository.root):
        return False
    escaped = folder.replace("[", "[[]")
    return any(facts.matches(f"{escaped}/{below}/.git") for below in ("*", "*/*"))
