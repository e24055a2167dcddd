"""Tools on top of version control: stacked changes, code review, work trees, many repositories at once."""

from __future__ import annotations

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.version_control.distributed import runs_git
from gatepost.effects.shell.values import unknown


def in_each(call: Call, rest: list[str]) -> str:
    """`forall -c LINE` and `run WORDS`."""
    words = rest[rest.index("-c") + 1 :] if "-c" in rest else Options(rest, in_order=True).operands
    return call.shell(" ".join(words), state=call.moved_to(f"/{unknown('each repository')}"))


def git_after_names(call: Call, rest: list[str]) -> None:
    """Nothing marks where the repositories' names end."""
    for start, word in enumerate(rest):
        if word in ("reset", "clean", "checkout", "restore", "push", "stash", "branch"):
            runs_git(call, rest[start:])
            return
