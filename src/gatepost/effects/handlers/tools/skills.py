"""The shell commands in a Claude Code skill or slash command. They run as it loads, and fire no hook."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterable

from gatepost.core.action import Kind, Step
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.recipes.documents import from_yaml, items, scalar
from gatepost.effects.handlers.tools.arguments import Arguments, string
from gatepost.effects.handlers.tools.skill_files import Skill, find_skills, front_matter, setting
from gatepost.effects.shell.values import replace_unknown, unknown

# Matches may overlap, so that a backtick among the arguments hides no command.
_COMMANDS = (re.compile(r"```!(?=(.*?)```)", re.DOTALL), re.compile(r"(?<!\S)!`(?=([^`]+)`)"))
_BASH, _POWERSHELL = ("bash", "-c"), ("pwsh", "-Command")
_PLACEHOLDER = re.compile(r"\$(ARGUMENTS\[\d+\]|ARGUMENTS|\{CLAUDE_\w+\}|\w+)")


def read_slash_command(call: Call, arguments: Arguments) -> str:
    name, _, rest = string(arguments, "command").strip().partition(" ")
    return read_skill(call, {"skill": name, "args": rest})


def read_skill(call: Call, arguments: Arguments) -> str:
    name = (string(arguments, "skill") or string(arguments, "command")).strip().removeprefix("/")
    given = replace_unknown(string(arguments, "args"), lambda part: "\ufffd" * len(part))
    if not (skills := find_skills(name, call.state.cwd, call.facts)):
        call.add(Kind.RUN, name)  # it comes with Claude Code, or from a folder that only its flags name
    return "".join(_run(call, skill, given) for skill in skills)


def inline_commands(steps: Iterable[Step]) -> list[str]:
    """The texts that the host will hand to its shell, from the steps of a skill's call."""
    return [step.argv[2] for step in steps if len(step.via) == 1 and step.argv[:2] in (_BASH, _POWERSHELL)]


def _run(call: Call, skill: Skill, given: str) -> str:
    text = call.contents(call.overlay.reference(skill.path))
    values = _values(call, skill, text, given)
    filled = _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)
    commands = [command for pattern in _COMMANDS for command in pattern.findall(filled)]
    shell = _POWERSHELL if setting(text, "shell") == "powershell" else _BASH
    return "".join(call.run([*shell, command.strip()]) for command in commands)


def _values(call: Call, skill: Skill, text: str, given: str) -> dict[str, str]:
    """By placeholder, without its `$`."""
    try:
        words = shlex.split(given)
    except ValueError:
        words = given.split()
    values = {
        "ARGUMENTS": given,
        "{CLAUDE_SKILL_DIR}": posixpath.dirname(skill.path),
        "{CLAUDE_PLUGIN_ROOT}": skill.plugin or unknown("the plugin's folder"),
        "{CLAUDE_PROJECT_DIR}": call.facts.project or call.state.cwd,
        "{CLAUDE_SESSION_ID}": call.facts.session,
    }
    for place, word in enumerate(words):
        values |= {str(place): word, f"ARGUMENTS[{place}]": word}
    return values | dict(zip(_argument_names(text), words, strict=False))


def _argument_names(text: str) -> list[str]:
    head = front_matter(text)
    declared = (from_yaml(head) or {}).get("arguments") if "arguments" in head else None
    return [name for each in items(declared) for name in scalar(each).split()]
