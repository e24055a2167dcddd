"""Tools on top of version control: stacked changes, code review, work trees, many repositories at once."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.version_control.distributed import loses, loses_if_forced, merges, runs_git
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.git.outgoing import pushing
from gatepost.effects.shell.values import unknown

_MOVES = "up|down|top|bottom|next|prev"


def in_each(call: Call, rest: list[str]) -> str:
    """`forall -c LINE` and `run WORDS`."""
    words = rest[rest.index("-c") + 1 :] if "-c" in rest else Options(rest, in_order=True).operands
    return call.shell(" ".join(words), state=call.moved_to(f"/{unknown('each repository')}"))


def _git_after_names(call: Call, rest: list[str]) -> None:
    """Nothing marks where the repositories' names end."""
    for start, word in enumerate(rest):
        if word in ("reset", "clean", "checkout", "restore", "push", "stash", "branch"):
            runs_git(call, rest[start:])
            return


PROGRAMS: dict[str, Program] = {
    # Patch queues, whose `push` and `pop` are local
    "stg": cli(
        {
            "delete, reset|undo|redo --hard, branch --delete|--cleanup": loses,
            "mail, email send": Kind.MESSAGE,
        },
        otherwise=Kind.RUN,
    ),
    "quilt guilt": cli(
        {"delete -r|-f, pop -f, revert": loses, "mail --send": Kind.MESSAGE}, otherwise=Kind.RUN
    ),
    # Stacked pull requests
    "spr git-spr ghstack stack-pr av git-spice gh-stack git-ps revup": mostly_unlisted(
        {
            "merge|land, pr|stack|branch merge|queue": merges,
            "close|abandon": Kind.REMOTE_CHANGE,
            "... submit --force": Kind.FORCE_PUSH,
            f"{_MOVES}|push|upload": Kind.RUN,
        }
    ),
    "gt": pushing(
        mostly_unlisted(
            {
                "submit|ss": with_flag("-f --force", Kind.REMOTE_CHANGE),
                "merge": merges,
                "sync|get": loses_if_forced,
                _MOVES: Kind.RUN,
            }
        ),
        "submit|ss",
    ),
    "git-town": pushing(mostly_unlisted({"ship": merges, _MOVES: Kind.RUN}), "sync|propose"),
    "but": mostly_unlisted(
        {"land|merge, pr auto-merge": merges, "push|alias|config|oplog|teardown": Kind.RUN}
    ),
    # Code review
    "arc": mostly_unlisted({"land": with_flag("--hold --preview", Kind.RUN, merges), "commit": merges}),
    "rbt": mostly_unlisted(
        {"land -p|--push": merges, "close": Kind.REMOTE_CHANGE, "publish": Kind.NETWORK_WRITE}
    ),
    "gerrit": mostly_unlisted({"review -s|--submit|--abandon": merges}),
    "git-cl": mostly_unlisted({"land|set-commit": merges, "upload": Kind.NETWORK_WRITE}),
    "b4": mostly_unlisted({"send -o|--output-dir|-d": Kind.RUN, "ty -S|--send-email": Kind.MESSAGE}),
    # Work trees
    "wt gwq wtp": mostly_unlisted(
        {
            "remove|rm": with_flag("-f --force -D --force-delete --force-branch", loses),
            "config|step": Kind.RUN,
        }
    ),
    # Many repositories
    "repo": mostly_unlisted(
        {
            "forall": in_each,
            "sync --force-sync|--force-checkout|--force-remove-dirty": loses,
            "upload": Kind.NETWORK_WRITE,
            "prune": Kind.RUN,
        }
    ),
    "gclient": mostly_unlisted(
        {"revert, sync -R|--reset|-f|--force|-D|--delete_unversioned_trees": loses, "recurse": in_each}
    ),
    "mr": mostly_unlisted({"run": in_each, "clean": loses_if_forced, "push|unregister": Kind.RUN}),
    "gita": cli({"super": _git_after_names, "shell": in_each}, otherwise=Kind.RUN),
    "git-xargs": cli(otherwise=Kind.REMOTE_CHANGE),
    "multi-gitter turbolift": service({"run|clone|init|commit|foreach": Kind.RUN}),
}
