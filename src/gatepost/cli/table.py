"""Every command, by task. `--help` and completion read this, and so import no command."""

from __future__ import annotations

from typing import NamedTuple


class Row(NamedTuple):
    module: str  # within `gatepost.cli`; the function is named as the command is
    summary: str  # fits on one line of `--help` at 80 columns


TASKS = {
    "Set up": {
        "install": Row("install", "Put the gate in front of your coding agents."),
        "doctor": Row("doctor", "Check that the gate is live."),
        "service": Row("service", "Show or stop the resident process that answers hooks."),
        "uninstall": Row("install", "Take the gate out again."),
        "completion": Row("completion", "Print Tab completion for bash, zsh or fish."),
    },
    "Decide what may run": {
        "check": Row("check", "Explain the verdict on a command, without running it."),
        "policy": Row("policy", "Show the policy in force, start a file, or publish a team's."),
        "trust": Row("trust", "Let this project's policy file loosen yours."),
    },
    "Answer what waits for you": {
        "pending": Row("pending", "List the requests that wait for a person."),
        "show": Row("show", "Show one request, with nothing folded."),
        "approve": Row("approve", "Let requests pass."),
        "deny": Row("deny", "Refuse requests."),
        "grants": Row("grants", "List the grants, and the approvals not yet used."),
        "revoke": Row("grants", "End a grant, or withdraw an approval."),
        "resume": Row("resume", "Let a paused session go on."),
        "settle": Row("settle", "Say what became of a call whose process died."),
    },
    "See what happened": {
        "report": Row("report", "Sum up what happened while you were away."),
        "undo": Row("undo", "Bring back what a call destroyed, or take a whole session back."),
        "changes": Row("changes", "List the files, commits and pushes that agents changed."),
        "analyze": Row("analyze", "Find in agents' transcripts why they got stuck."),
        "log": Row("log", "List what agents tried and what the gate answered."),
        "verify": Row("verify", "Check that nobody has altered that record."),
        "prune": Row("prune", "Move old receipts to an archive."),
    },
    "Keep tests honest": {
        "test-review": Row("test_review", "Show whether tests were weakened."),
        "allow-test-change": Row("allow_test_change", "Accept a session's changes to tests, on record."),
        "mutate": Row("mutate", "Find assertions and guards that no test depends on."),
    },
    "Gate other programs": {
        "run": Row("run", "Run a command or a plan through the gate."),
        "supervise": Row("supervise", "Run any program, such as a whole agent, under supervision."),
        "mcp": Row("mcp", "Gate an MCP server, local or remote."),
        "hook": Row("hook", "Answer one event from an agent; `install` sets this up."),
    },
    "Use a browser, or work as a team": {
        "serve": Row("serve", "Serve the approval inbox."),
        "login": Row("credentials", "Show a link that logs a browser in to the inbox."),
        "token": Row("credentials", "Create, list and revoke the server's credentials."),
        "passkey": Row("passkey", "List passkeys, require them, and check their signatures."),
        "join": Row("team", "Have a team's server answer this machine's requests."),
        "sync": Row("team", "Send receipts to the team's server, and fetch answers."),
        "acknowledge": Row("database", "Accept a broken chain on a team's server, on record."),
    },
}
COMMANDS = {name: row for rows in TASKS.values() for name, row in rows.items()}
