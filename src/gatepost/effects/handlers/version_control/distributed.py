"""Distributed version control other than git. We cannot ask these what is unsaved, so a wide discard asks."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.core.paths import is_glob
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Subcommand
from gatepost.effects.shell.values import show_command, unknown


def loses(call: Call, rest: list[str]) -> None:
    call.add(Kind.LOSE_WORK, call.state.cwd, f"discard work or history: {show_command(call.argv)}")


def merges(call: Call, rest: list[str]) -> None:
    call.add(Kind.REMOTE_CHANGE, show_command(call.argv), "merge a pull request")


def reverts(value_options: str = "", *, widely: str = "") -> Subcommand:
    """Named files can be saved first. The options in `widely` reach beyond them."""

    def subcommand(call: Call, rest: list[str]) -> None:
        options = Options(rest, value_options)
        paths = options.operands
        is_wide = any(is_glob(path) or call.overlay.is_directory(call.path(path)) for path in paths)
        if is_wide or not paths or options.has(widely):
            loses(call, rest)
        else:
            call.affect(Kind.OVERWRITE, *paths)

    return subcommand


def runs_git(call: Call, rest: list[str]) -> str:
    """In repositories that only the tool's own settings name."""
    return call.run(["git", *rest], call.moved_to(f"/{unknown('each repository')}"))


def pushes(branches: str) -> Subcommand:
    """The options in `branches` name what is pushed."""

    def subcommand(call: Call, rest: list[str]) -> None:
        call.add(Kind.NETWORK_WRITE, call.name)
        for branch in Options(rest, branches).values(branches):
            call.add(Kind.PUSH, branch, "on the remote")

    return subcommand
