"""Programs that add subcommands to git: `git annex` runs `git-annex`."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.version_control.distributed import loses, merges, runs_git
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import cli, on_operands, starts, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.git.outgoing import pushing


def _reset_file(call: Call) -> str:
    return call.run(("git", "checkout", "HEAD", "--", *call.arguments[:1]))


def _bulk(call: Call, rest: list[str]) -> str | None:
    return runs_git(call, Options(rest, "-w", in_order=True).operands)


PROGRAMS: dict[str, Program] = {
    # Large files. git-annex drops a file only if it has seen another copy, unless it is forced.
    "git-lfs": cli(
        {
            "migrate import|export": with_flag("--no-rewrite", Kind.RUN, loses),
            "prune -f|--force": with_flag("-d", Kind.READ, loses),
            "unlock -f|--force": (Kind.REMOTE_CHANGE, "break someone else's lock"),
        },
        otherwise=Kind.RUN,
    ),
    "git-annex": cli(
        {
            "drop|dropunused": with_flag("--force -f --from --numcopies=0 -A --all", Kind.DESTROY),
            "move --force, dropkey, forget, uninit, dead, expire, testremote": Kind.DESTROY,
            "export": Kind.PUBLISH,
        },
        otherwise=Kind.RUN,
    ),
    "scalar": cli({"delete": on_operands(Kind.DELETE)}, otherwise=Kind.RUN),
    # Branching models. `publish` pushes a topic branch, and `delete` spares unmerged work unless forced.
    "git-flow git-hf": pushing(
        cli(
            {
                "* delete -f|-D|--force|-r|--remote, * finish -D|--force_delete": Kind.DESTROY,
                "* finish -p|--push": merges,
            },
            otherwise=Kind.RUN,
        ),
        "* publish",
    ),
    "git-machete": cli({"delete-unmanaged|clean": loses, "advance|traverse -y|--yes": Kind.FORCE_PUSH}),
    "git-branchless": cli({"submit -f|--force": Kind.FORCE_PUSH}, otherwise=Kind.RUN),
    "git-imerge git-absorb git-revise git-cliff git-sizer git-quick-stats git-fame": cli(otherwise=Kind.RUN),
    "git-stack": cli({"--push": Kind.FORCE_PUSH}, otherwise=Kind.RUN),
    "git-bug": mostly_unlisted({"push, bridge push": Kind.NETWORK_WRITE}),
    "git-subrepo": cli({"push -f|--force": Kind.FORCE_PUSH, "push": Kind.REMOTE_CHANGE}, otherwise=Kind.RUN),
    # Tidying
    "git-trim git-gone": cli({"list": Kind.READ, "prune, -d|--delete": loses}),
    "git-sweep": cli({"cleanup": (Kind.REMOTE_CHANGE, "delete the remote's merged branches")}),
    "git-delete-merged-branches git-dmb": cli(
        {"-r|--remote|--effort": Kind.REMOTE_CHANGE}, otherwise=Kind.RUN
    ),
    # git-extras
    "git-obliterate git-reauthor git-blame-someone-else git-forget-blob git-fresh-branch": cli(
        otherwise=loses
    ),
    "git-clear git-clear-soft": cli(otherwise=loses),
    "git-undo": lambda call: loses(call, []) if Options(call.arguments).has("-h --hard") else None,
    "git-sync": cli({"-f|--force": loses}, otherwise=Kind.RUN),
    "git-reset-file": _reset_file,
    "git-force-clone": cli(otherwise=on_operands(Kind.DELETE, "-b --branch", slice(1, 2))),
    "git-magic": cli({"-p -f": Kind.FORCE_PUSH, "-p": starts("git", "push")}, otherwise=Kind.RUN),
    "git-rename-branch git-rename-tag git-delete-branch git-delete-tag git-scp": cli(
        otherwise=Kind.REMOTE_CHANGE
    ),
    "git-release": cli(otherwise=Kind.PUBLISH),
    "git-bulk": cli({"--add*|--removeworkspace|--purge|--listall": Kind.RUN}, otherwise=_bulk),
    # Other systems
    "git-ftp": cli({"init|push|catchup": Kind.DEPLOY, "download": loses}, dry_run="-D"),
    "git-cvsexportcommit": cli({"-c": Kind.REMOTE_CHANGE}),
    "git-tfs": cli({"checkin|rcheckin|ct|shelve-delete": Kind.REMOTE_CHANGE}),
}
