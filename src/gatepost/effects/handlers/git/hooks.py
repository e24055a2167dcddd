"""The hooks that a git command would run."""

from __future__ import annotations

import posixpath
from contextlib import suppress

from gatepost.core.action import Kind
from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import normal
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import absolute
from gatepost.effects.shell.values import is_known, unknown

_MERGE = "pre-merge-commit prepare-commit-msg commit-msg post-merge"
_REBASE = "pre-rebase post-checkout post-rewrite"
_HOOKS = {
    "commit": "pre-commit prepare-commit-msg commit-msg post-commit",
    "merge": _MERGE,
    "pull": _MERGE,
    "rebase": _REBASE,
    "push": "pre-push",
    "am": "applypatch-msg pre-applypatch post-applypatch",
    **dict.fromkeys(("cherry-pick", "revert"), "prepare-commit-msg post-commit"),
    **dict.fromkeys(("checkout", "switch", "restore"), "post-checkout"),
}
_VERIFY = "pre-commit commit-msg pre-merge-commit pre-rebase pre-push applypatch-msg pre-applypatch".split()
_VALUE_OPTIONS = "-m -F -c -C -t --message --file --author --date"
_HUSKY = "/.husky/_"


def run_hooks(git: Git, subcommand: str) -> None:
    names = _names(subcommand, git.arguments)
    if not names or not git.call.follows_shell or git.repository is None:
        return
    call, folder = git.call, _folder(git, git.repository.common_dir)
    # Husky's own hooks only start the project's, a folder higher.
    if folder.endswith(_HUSKY):
        if call.state.environment().get("HUSKY") == "0":
            return
        folder = posixpath.dirname(folder)
    paths = [path for name in names if call.overlay.exists(path := f"{folder}/{name}")]

    def read(recipes: Recipes) -> bool:
        for path in paths:
            if not path.startswith(f"{git.root}/"):  # the person's own, for all their projects
                recipes.is_a_tools(path)
            arguments = [unknown(f"what git gives to {posixpath.basename(path)}")] * 3
            recipes.run_file(path, call.moved_to(git.root), arguments)
        return True

    if paths:
        call.add(Kind.RUN, call.name)
        Recipes(call).follow(read)


def _names(subcommand: str, arguments: list[str]) -> list[str]:
    if subcommand not in (*_HOOKS, "hook", "worktree"):
        return []
    options = Options(arguments, _VALUE_OPTIONS, attached_options="-u -S", long_options="--no-verify")
    if subcommand == "hook":
        return options.operands[1:2]
    if subcommand == "worktree":
        return ["post-checkout"] * (options.operands[:1] == ["add"])
    if options.has("--abort --quit") or (subcommand != "push" and options.has("--dry-run --staged")):
        return []
    names = (_REBASE if subcommand == "pull" and options.has("-r --rebase") else _HOOKS[subcommand]).split()
    names += ["post-rewrite"] * options.has("--amend")
    skips = options.has("--no-verify") or (subcommand == "commit" and options.has("-n"))
    return [name for name in names if not (skips and name in _VERIFY)]


def _folder(git: Git, git_directory: str) -> str:
    named = (
        git.settings.get("core.hookspath")
        or git.recall("config core.hooksPath")
        or git.recall("config core.hookspath")
    )
    if not named:
        with suppress(FactsUnavailable):  # git would then fail for the agent too
            # The last is the gate's own, which keeps its queries from running hooks.
            named = "".join((git.ask("config", "--get-all", "core.hooksPath") or "").splitlines()[-2:-1])
    folder = absolute(git.call.with_home(named), git.root) if named else f"{git_directory}/hooks"
    return normal(folder) if is_known(folder) else folder
