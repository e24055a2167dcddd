"""Version control other than git. We cannot ask these what is unsaved, so a discard always asks."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.verbs import Subcommand, cli, with_flag
from gatepost.shell.values import show_command


def _loses(call: Call, rest: list[str]) -> None:
    call.add(Kind.LOSE_WORK, call.state.cwd, f"discard work or history: {show_command(call.argv)}")


def _on_a_url(otherwise: Subcommand | Kind) -> Subcommand:
    """Given a URL, Subversion commits at once."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        if any("://" in word or word.startswith("^/") for word in rest):
            call.add(Kind.REMOTE_CHANGE, show_command(call.argv))
            return None
        return with_flag("--force", otherwise)(call, rest)

    return subcommand


PROGRAMS: dict[str, Program] = {
    "svn": cli(
        {
            "revert": _loses,
            "cleanup": with_flag("--remove-unversioned --remove-ignored", _loses),
            "delete|del|remove|rm": _on_a_url(_loses),
            "move|mv|mkdir|import": _on_a_url(Kind.RUN),
            "commit|ci": Kind.REMOTE_CHANGE,
        },
        otherwise=Kind.RUN,
    ),
    "hg sl": cli(
        {
            "strip|purge|clean|rollback|prune|censor": with_flag("-p --print", Kind.READ, _loses),
            "update|up|checkout|goto": with_flag("-C --clean", _loses),
            "revert": with_flag("-a --all -C --no-backup", _loses),
            "remove|rm": with_flag("-f --force", _loses),
            "shelve": with_flag("-d --delete --cleanup", _loses),
            "push": with_flag("-f --force", Kind.FORCE_PUSH, Kind.NETWORK_WRITE),
        },
        takes="-R --repository --cwd --config",
        otherwise=Kind.RUN,
    ),
    # Its operation log can undo everything else.
    "jj": cli(
        {"op|operation abandon": _loses, "util gc": _loses, "git push": Kind.NETWORK_WRITE},
        otherwise=Kind.RUN,
    ),
    "p4": cli(
        {"revert|clean": _loses, "submit": Kind.REMOTE_CHANGE, "obliterate": with_flag("-y", Kind.DESTROY)},
        takes="-c -p -u",
    ),
    "fossil bzr brz": cli({"revert|clean|clean-tree|uncommit|scrub": _loses, "rm|remove": Kind.RUN}),
    "svnadmin": cli({"setlog|setrevprop|delrevprop|setuuid|rmlocks|rmtxns": Kind.REMOTE_CHANGE}),
    "dvc": cli(
        {"gc|destroy": Kind.DESTROY, "checkout|pull": with_flag("-f --force", _loses)}, otherwise=Kind.RUN
    ),
}
