"""Where each host keeps its hooks, and how it spells one."""

from __future__ import annotations

import os
from pathlib import Path

from gatepost.hosts import claude
from gatepost.hosts.setup import json_text, opencode_plugin, yaml_text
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
    next_step="Restart Hermes, and its gateway if one runs. Install again after you add a profile.",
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
    next_step="Start a new copilot session. It runs a project's hooks only in a trusted folder.",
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
    refuses_bom=True,
    why_no_auto_approve="an allow from a hook also overrides your own deny rules",
)


def _opencode_folder() -> Path:
    """OpenCode reads its usual folder as well as `$OPENCODE_CONFIG_DIR`, so a gate there serves both."""
    usual = folder("XDG_CONFIG_HOME", ".config") / "opencode"
    is_moved = os.environ.get("OPENCODE_CONFIG_DIR") and not os.path.exists(usual / OPENCODE.user_file)
    return folder("OPENCODE_CONFIG_DIR", "") if is_moved else usual


OPENCODE = Setup(
    name="opencode",
    title="OpenCode",
    next_step="Start opencode again. It loads the gate's plugin with no trust step.",
    user_folder=_opencode_folder,
    user_file="plugins/gatepost.js",
    project_file=".opencode/plugins/gatepost.js",
    syntax=Syntax(opencode_plugin.parse, lambda _, settings: opencode_plugin.text(settings)),
    is_grouped=False,
    skipped_events=tuple(claude.EVENT_TYPES),
    merges_twins=True,
    why_no_auto_approve="a plugin can block a call, but cannot allow one",
)

HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI, HERMES, CURSOR, COPILOT, OPENCODE)}
