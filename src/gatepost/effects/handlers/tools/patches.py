"""The patch format of Codex's `apply_patch`."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.file_operations import move
from gatepost.effects.shell.values import is_known


def read_patch(call: Call, text: str) -> None:
    sections = _sections(text)
    if not sections and not is_known(text):
        call.not_understood("the patch is computed")
    updated = ""
    for heading, path, added in sections:
        if heading == "Add File":
            call.write(path, added)
        elif heading == "Delete File":
            call.affect(Kind.DELETE, path)
        elif heading == "Move to" and updated:
            move(call, updated, path)
        else:
            # Where the new lines go is not worked out: a later command that runs the file sees them last.
            call.write(updated := path, "\n" + added, append=True)


def _sections(text: str) -> list[tuple[str, str, str]]:
    """Each heading, with its path and the lines that it adds. Codex ignores the space around a heading."""
    found: list[tuple[str, str, list[str]]] = []
    for line in text.split("\n"):
        heading, _, path = line.strip().partition(":")
        if heading in ("*** Add File", "*** Update File", "*** Delete File", "*** Move to"):
            found.append((heading[4:], path.strip(), []))
        elif found and line.startswith("+"):
            found[-1][2].append(line[1:] + "\n")
    return [(heading, path, "".join(added)) for heading, path, added in found]
