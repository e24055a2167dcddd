"""The hosts' own command lines, through which hooks can be changed or left out."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import asks_for_help
from gatepost.effects.handlers.general.unlisted import as_unlisted
from gatepost.effects.shell.values import show_command

_MOVES_THE_SETTINGS = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "HERMES_HOME",
    "GEMINI_CLI_HOME",
    "GATEPOST_HOME",
    "XDG_CONFIG_HOME",
    "OPENCODE_PURE",
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_DIR",
    "OPENCODE_CONFIG_CONTENT",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
)
_ONLY_READS = ("list", "ls", "get", "show", "path", "check", "doctor", "test", "validate")


def host(settings: str, *, edits: str, without_hooks: str = "", destroys: str = "project purge") -> Program:
    """`edits` are the subcommands that change the file `settings`, which is in the home."""

    def program(call: Call) -> None:
        if asks_for_help(call):
            return
        call.add(Kind.UNKNOWN_PROGRAM, call.name)
        options = Options(call.arguments, "-p -c -m -q --print --config --model --prompt --disable --profile")
        command, verb, *_ = [*options.operands, "", ""]
        if command in edits.split() and verb and verb not in _ONLY_READS:
            call.affect(Kind.WRITE, f"{call.facts.home}/{settings}")
        if {command, f"{command} {verb}"} & set(destroys.split(", ")) and not options.has("--dry-run"):
            call.add(Kind.DESTROY, show_command(call.argv))
        overrides = " ".join(options.values("-c --config --disable"))
        own = call.facts.environment
        is_moved = any(call.state.environment().get(name) != own.get(name) for name in _MOVES_THE_SETTINGS)
        if options.has(without_hooks) or "hooks" in overrides or is_moved:
            call.add(Kind.SYSTEM, show_command(call.argv), "start an agent that the gate may not see")

    return program


def copilot(call: Call) -> str | None:
    """Amazon's client has the same name, so its verbs are read too."""
    given, own = call.state.environment(), call.facts.environment
    if any(given.get(name) != own.get(name) for name in ("COPILOT_HOME", *_MOVES_THE_SETTINGS)):
        call.add(Kind.SYSTEM, show_command(call.argv), "start an agent that the gate may not see")
    return as_unlisted(call)
