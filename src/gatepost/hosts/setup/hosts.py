"""Where each host keeps its hooks, and how it spells one."""

from __future__ import annotations

from pathlib import Path

from gatepost.hosts import claude
from gatepost.hosts.setup import json_text, yaml_text
from gatepost.hosts.setup.model import Setup, Syntax, folder

JSON = Syntax(json_text.parse, json_text.revise)
COMMENTED_JSON = Syntax(json_text.parse_commented, json_text.revise)
YAML = Syntax(yaml_text.parse, yaml_text.revise)

CLAUDE = Setup(
    name="claude",
    title="Claude Code",
    next_step="Start a new Claude Code session; its /hooks command lists the gate.",
    user_folder=lambda: folder("CLAUDE_CONFIG_DIR", ".claude"),
    user_file="settings.json",
    project_file=".claude/settings.json",
    syntax=JSON,
    is_grouped=True,
    fields={"type": "command"},
    has_exec_form=True,
    fail_closed={"onFailure": "block"},
    merges_twins=True,
)
CODEX = Setup(
    name="codex",
    title="Codex CLI",
    next_step="Start codex, type /hooks, and trust the gate's hooks. Until then, Codex skips them.",
    user_folder=lambda: folder("CODEX_HOME", ".codex"),
    user_file="hooks.json",
    project_file=".codex/hooks.json",
    syntax=JSON,
    refuses_bom=True,
    is_grouped=True,
    fields={"type": "command"},
    fail_closed={"onFailure": "block"},
    trusts_by_position=True,
    why_no_auto_approve="an allow from a hook also lets the call leave Codex's sandbox",
)
GEMINI = Setup(
    name="gemini",
    title="Gemini CLI",
    next_step="Start gemini in your project and trust the folder. In an untrusted one, no hook runs.",
    user_folder=lambda: folder("GEMINI_CLI_HOME", "") / ".gemini",
    user_file="settings.json",
    project_file=".gemini/settings.json",
    syntax=COMMENTED_JSON,
    refuses_bom=True,
    is_grouped=True,
    fields={"name": "gatepost", "type": "command"},
    ticks_per_second=1000,
    merges_twins=True,
    why_no_auto_approve="an allow from a hook does not skip Gemini's own prompt",
)
HERMES = Setup(
    name="hermes",
    title="Hermes Agent",
    next_step="Start hermes on a terminal, in each profile, and accept the gate's hooks. "
    "Until then, headless runs skip them.",
    user_folder=lambda: folder("HERMES_HOME", ".hermes"),
    user_file="config.yaml",
    project_file=None,
    profiles="profiles",
    syntax=YAML,
    is_grouped=False,
    merges_twins=True,
    why_no_auto_approve="a Hermes hook can block a call, but cannot allow one",
)
CURSOR = Setup(
    name="cursor",
    title="Cursor",
    next_step="Restart Cursor. It runs a project's hooks only in a trusted workspace.",
    user_folder=lambda: Path.home() / ".cursor",
    user_file="hooks.json",
    project_file=".cursor/hooks.json",
    syntax=JSON,
    skeleton={"version": 1, "hooks": {}},
    is_grouped=False,
    fail_closed={"failClosed": True},
    skipped_events=("beforeShellExecution", "beforeMCPExecution", "beforeReadFile"),
)
COPILOT = Setup(
    name="copilot",
    title="Copilot CLI",
    next_step="Start a new copilot session, and trust the folder if it asks.",
    user_folder=lambda: folder("COPILOT_HOME", ".copilot"),
    user_file="hooks/gatepost.json",
    project_file=".github/hooks/gatepost.json",
    syntax=JSON,
    skeleton={"version": 1, "hooks": {}},
    is_grouped=False,
    fields={"type": "command"},
    command_key="bash",
    timeout_key="timeoutSec",
    skipped_events=tuple(claude.EVENT_TYPES),
)

HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI, HERMES, CURSOR, COPILOT)}
