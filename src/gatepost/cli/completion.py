"""`gatepost completion`, and the ids that Tab offers."""

from __future__ import annotations

from collections.abc import Callable

import click
from click.shell_completion import CompletionItem, FishComplete, ZshComplete

from gatepost.cli.person import has_ledger, open_ledger
from gatepost.core.errors import GatepostError
from gatepost.core.requests import State
from gatepost.core.text import shorten, visible
from gatepost.gate.approval.store import queue_of
from gatepost.storage.ledger import Ledger, executions
from gatepost.storage.ledger.session_state import all_pauses

_VARIABLE = "_GATEPOST_COMPLETE"
# click's own script needs bash 4.4, and macOS ships 3.2.
_BASH = """\
_gatepost_completion() {
    local IFS=$'\\n' kind word
    COMPREPLY=()
    while IFS=, read -r kind word; do
        if [[ $kind == plain ]]; then COMPREPLY+=("$word"); fi
    done <<< "$(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" \\
        _GATEPOST_COMPLETE=bash_complete "${1/#\\~/$HOME}")"
}
complete -o default -F _gatepost_completion gatepost"""
_OTHER_SHELLS = {"zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(["bash", *_OTHER_SHELLS], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, options, agents and the ids of open requests.

    \b
    Example, each a line for the shell's start-up file:
      eval "$(gatepost completion bash)"    # ~/.bashrc
      eval "$(gatepost completion zsh)"     # ~/.zshrc, after compinit
      gatepost completion fish | source     # ~/.config/fish/config.fish
    """
    root = context.find_root().command
    click.echo(_BASH if shell == "bash" else _OTHER_SHELLS[shell](root, {}, "gatepost", _VARIABLE).source())


def _offering(
    find: Callable[[Ledger], dict[str, str]],
) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    """`find` gives each id, and what it stands for."""

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
        if not has_ledger():
            return []
        try:
            with open_ledger() as ledger:
                found = find(ledger)
        except (GatepostError, OSError):  # Tab is no place for a message; the command will give it
            return []
        return [
            CompletionItem(name, help=shorten(visible(what), 60))
            for name, what in found.items()
            if name.startswith(typed) and _is_one_word(name)
        ]

    return complete


def _is_one_word(name: str) -> bool:
    """An agent can choose a session's name, and bash would put it on the line unquoted."""
    return all(char.isalnum() or char in "-_." for char in name)


@_offering
def open_requests(ledger: Ledger) -> dict[str, str]:
    return {request.id: request.preview.summary for request in queue_of(ledger).in_state(State.PENDING)}


@_offering
def grants_in_force(ledger: Ledger) -> dict[str, str]:
    queue = queue_of(ledger)
    approvals = {request.id: request.preview.summary for request in queue.in_state(State.APPROVED)}
    return {
        grant.id: ", ".join(scope.label for scope in grant.scopes) for grant in queue.grants()
    } | approvals


@_offering
def paused_sessions(ledger: Ledger) -> dict[str, str]:
    return {name: each.reason for each in all_pauses(ledger) for name in (each.session, each.token)}


@_offering
def unknown_calls(ledger: Ledger) -> dict[str, str]:
    return {execution.id: execution.summary for execution in executions.unknown(ledger)}
