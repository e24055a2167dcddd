"""git. A subcommand that is not listed only reads, or adds to what the repository holds."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.git import history, queries, remotes, staging, tree
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.hooks import run_hooks
from gatepost.effects.shell.values import is_known, show

_GLOBAL_VALUE_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
_SETTINGS_THAT_RUN = ("core.pager", "core.editor", "core.sshcommand", "core.fsmonitor", "diff.external")
_VARIABLES_THAT_RUN = (
    "GIT_EDITOR",
    "GIT_SEQUENCE_EDITOR",
    "GIT_PAGER",
    "GIT_SSH_COMMAND",
    "GIT_EXTERNAL_DIFF",
)
_SUBCOMMANDS: dict[str, Callable[[Git], str | None]] = {
    name: subcommand
    for part in (remotes, history, tree, queries)
    for names, subcommand in part.SUBCOMMANDS.items()
    for name in names.split()
}


def _git(call: Call) -> str | None:
    options = Options(call.arguments, _GLOBAL_VALUE_OPTIONS, in_order=True)
    if (
        not options.operands
        or options.has("--help --version")
        or options.operands[1:] in (["-h"], ["--help"])
    ):
        return None
    name, *arguments = options.operands
    git = Git(call, options, arguments)
    call.spellings.append(("git", name, *arguments))
    for key in (*_SETTINGS_THAT_RUN, "sequence.editor"):
        if key in git.settings:
            call.shell(git.settings[key])
    for variable, line in call.state.environment().items():
        if variable in _VARIABLES_THAT_RUN and is_known(line):
            call.shell(line, state=call.with_variables({variable: ""}))
    run_hooks(git, name)
    if not is_known(name):
        call.not_understood("git's subcommand is computed", show(name))
    elif subcommand := _SUBCOMMANDS.get(name):
        printed = subcommand(git)
        staging.note(git, name)
        git.earlier.append((name, *arguments))
        return printed
    elif alias := git.settings.get(f"alias.{name.lower()}") or git.configured(f"alias.{name}"):
        line = alias[1:] if alias.startswith("!") else f"git {alias}"
        return call.shell(f'{line.strip()} "$@"', ["git", *arguments], git.state)
    elif call.has_handler(f"git-{name}"):
        return call.run((f"git-{name}", *arguments), git.state)
    else:
        call.add(Kind.UNKNOWN_PROGRAM, f"git {name}")
        read_generally(call, options.operands)
    return None


PROGRAMS: dict[str, Program] = {
    "git": _git,
    "git-filter-repo git-filter-branch bfg": lambda call: call.run(("git", "filter-repo", *call.arguments)),
}
