"""Distributed version control other than git. We cannot ask these what is unsaved, so a wide discard asks."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.core.paths import is_glob
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import launches, with_runners
from gatepost.effects.handlers.builders.verbs import Subcommand, cli, on_operands, with_flag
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


def _pushes(branches: str) -> Subcommand:
    """The options in `branches` name what is pushed."""

    def subcommand(call: Call, rest: list[str]) -> None:
        call.add(Kind.NETWORK_WRITE, call.name)
        for branch in Options(rest, branches).values(branches):
            call.add(Kind.PUSH, branch, "on the remote")

    return subcommand


loses_if_forced = with_flag("-f --force", loses)
_JJ_VALUE_OPTIONS = "-R --repository --at-op --at-operation --config --color"

PROGRAMS: dict[str, Program] = {
    "hg chg sl": cli(
        {
            "strip|debugstrip|purge|clean|prune|censor": with_flag("-p --print", Kind.READ, loses),
            "rollback": with_flag("-n", Kind.READ, loses),
            "update|up|checkout|co|goto|go -C|--clean": loses,
            "revert": reverts("-r --rev -d --date -I -X", widely="-a --all -I"),
            "revert -n": Kind.READ,
            "remove|rm|qpop|qpush|qgoto": loses_if_forced,
            "shelve -d|--delete|--cleanup, qdelete|qremove|qrm, qqueue --purge|--delete": loses,
            "push": _pushes("--to -t -B --bookmark"),
            "push -f|--force|--non-forward-move": Kind.FORCE_PUSH,
            "push --delete, cloud delete": Kind.DESTROY,
            "land": merges,
            "email": with_flag("-n --test -m --mbox", Kind.RUN, Kind.MESSAGE),
        },
        value_options="-R --repository --cwd --config",
        otherwise=Kind.RUN,
    ),
    # Its operation log can undo everything else that is local.
    "jj": with_runners(
        {"util exec": launches()},
        cli(
            {
                "op|operation abandon, util gc": loses,
                "git push": _pushes("-b --bookmark --branch"),
                "git push --deleted": (Kind.REMOTE_CHANGE, "delete branches on the remote"),
            },
            value_options=_JJ_VALUE_OPTIONS,
            otherwise=Kind.RUN,
        ),
    ),
    "bzr brz": cli(
        {
            "revert": reverts("-r --revision"),
            "clean-tree|uncommit|remove-branch|rmbranch, pull --overwrite, shelve --destroy": loses,
            "unshelve --delete-only, remove-tree|switch --force, rm|remove|del --no-backup|--force": loses,
            "push --overwrite": Kind.FORCE_PUSH,
            "push": Kind.NETWORK_WRITE,
            "rm|remove|del|remove-tree|tag": Kind.RUN,
        }
    ),
    "fossil": cli(
        {
            "revert": reverts("-r --revision"),
            "clean|scrub|purge|shun, all clean, stash drop|rm, checkout|co|close -f|--force": loses,
            "purge list|ls|cat|undo": Kind.RUN,
            "rm|delete --hard": on_operands(Kind.DELETE),
            "rm|delete|forget|unset|push|tag|remote": Kind.RUN,
            "user password|capabilities, unversioned|uv rm|remove|delete": Kind.REMOTE_CHANGE,
        },
        dry_run="-n",
    ),
    "darcs": cli(
        {"revert": reverts(), "obliterate|unpull|clean, rebase obliterate": loses, "send": Kind.MESSAGE},
        otherwise=Kind.RUN,
    ),
    "pijul": cli(
        {"reset": reverts("--channel"), "unrecord --reset, channel delete": loses}, otherwise=Kind.RUN
    ),
    "got": cli({"revert|rv": reverts(widely="-R"), "histedit|he -d": loses, "remove|rm": loses_if_forced}),
    "mtn": cli({"revert": reverts(), "local kill_*, db kill_*": loses, "drop|rm": Kind.RUN}),
    # Versioned data
    "dvc": cli(
        {
            "gc|destroy|purge, exp remove|rm|gc, remove --outs": Kind.DESTROY,
            "checkout|pull": loses_if_forced,
        },
        otherwise=Kind.RUN,
    ),
}
