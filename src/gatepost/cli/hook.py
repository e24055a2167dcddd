"""`gatepost hook`. The usual spellings never get here: `__main__` answers them without loading click."""

from __future__ import annotations

import click

from gatepost.__main__ import HOSTS, answer_hook


@click.command()
@click.argument("host", type=click.Choice(HOSTS, case_sensitive=False), metavar="HOST")
@click.option("--event", default="", metavar="NAME", help="The event, in case the payload cannot be read.")
@click.option("--auto-approve", is_flag=True, help="Skip the host's prompt for calls known to be harmless.")
@click.option("--allow-test-change", default="", metavar="REASON", help="Allow ambiguous changes to tests.")
def hook(host: str, event: str, auto_approve: bool, allow_test_change: str) -> None:
    """Answer one event from a coding agent. `gatepost install` sets this up.

    HOST is claude, codex, gemini, hermes, cursor, copilot or opencode. Reads its payload on stdin, prints
    one JSON object and exits 0.

    \b
    Example:
      echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' |
        gatepost hook claude
    """
    switches = {"--auto-approve": ""} if auto_approve else {}
    answer_hook(host, event, {"--allow-test-change": allow_test_change, **switches}, {})
