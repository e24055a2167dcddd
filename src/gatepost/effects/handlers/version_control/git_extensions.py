"""Programs that add subcommands to git: `git annex` runs `git-annex`."""

from __future__ import annotations

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.version_control.distributed import loses, runs_git


def reset_file(call: Call) -> str:
    return call.run(("git", "checkout", "HEAD", "--", *call.arguments[:1]))


def bulk(call: Call, rest: list[str]) -> str | None:
    return runs_git(call, Options(rest, "-w", in_order=True).operands)


def loses_if_hard(call: Call) -> None:
    if Options(call.arguments).has("-h --hard"):
        loses(call, [])
