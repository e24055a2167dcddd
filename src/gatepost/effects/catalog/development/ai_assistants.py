"""AI tools that the gate is not installed in. A prompt is text, whatever it says."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.verbs import cli
from gatepost.effects.handlers.general.unlisted import mostly_unlisted


def _takes_a_prompt(call: Call, rest: list[str]) -> None:
    call.add(Kind.UNKNOWN_PROGRAM, call.name)


PROGRAMS: dict[str, Program] = {
    "aider opencode crush qwen cursor-agent cline aichat sgpt mods tgpt repomix": cli(
        {"session|sessions delete|rm, uninstall": Kind.DESTROY, "*": _takes_a_prompt},
        otherwise=_takes_a_prompt,
    ),
    "q kiro-cli": mostly_unlisted({"chat|translate": _takes_a_prompt}),
    "llm": cli(
        {"keys get": Kind.SECRET, "collections delete": Kind.DESTROY, "*": _takes_a_prompt},
        otherwise=_takes_a_prompt,
    ),
    "ollama lms": mostly_unlisted({"run|chat": _takes_a_prompt, "push": Kind.PUBLISH}),
}
