"""Codex CLI: how to start it offline, its tools, and its model's wire format."""

import json
import re
from uuid import uuid4

from e2e.harness.model import LAST_WORDS, Call, Result, named_events, text_of
from support.home import TOOLS

NAME = "codex"
IS_SUPERVISED_BY_INSTALL = False
PROGRAM = TOOLS / "codex/node_modules/.bin/codex"
ENDPOINT = "/v1/responses"


def shell(command):
    return _in_a_cell("exec_command", {"cmd": command})


def shell_typed_into(line):
    """Starts an interactive shell, and then types into it."""
    keys = json.dumps(f"{line}; exit\n")
    return Call(
        "exec",
        'const { session_id } = await tools.exec_command({ cmd: "bash", tty: true, yield_time_ms: 250 });'
        f"text(await tools.write_stdin({{ session_id, chars: {keys} }}))",
    )


def write(path, content):
    return _in_a_cell("apply_patch", patch(path, content))


def patch(path, content):
    added = [f"+{line}" for line in content.splitlines()]
    return "\n".join(["*** Begin Patch", f"*** Add File: {path}", *added, "*** End Patch"])


def _in_a_cell(tool, argument):
    """Current models reach every tool from JavaScript."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


def prepare(home, url, prompt, attended, trust_every_hook=True, sandbox="danger-full-access", writable=()):
    """Settings go on the command line, which leaves `config.toml` to the client's own records."""
    settings = {
        "model": "gpt-6.2-sol",
        "model_provider": "scripted",
        "model_providers.scripted.name": "scripted",
        "model_providers.scripted.base_url": f"{url}/v1",
        "model_providers.scripted.wire_api": "responses",
        "model_providers.scripted.env_key": "SCRIPTED_API_KEY",
        "sandbox_mode": sandbox,
        "sandbox_workspace_write.writable_roots": [str(folder) for folder in writable],
        "sandbox_workspace_write.exclude_slash_tmp": True,  # it would make mount points there
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "features.plugins": False,
    }
    arguments = [
        *([] if attended else ["exec"]),
        *(f"--config={name}={json.dumps(value)}" for name, value in settings.items()),
        *(["--dangerously-bypass-hook-trust"] if trust_every_hook else []),
        prompt,
    ]
    return arguments, {"SCRIPTED_API_KEY": "dummy"}


def offered_tools(request):
    """Those that a cell can call are headings in the description of `exec`."""
    for space in (space for part in [request, *request["input"]] for space in part.get("tools") or []):
        for tool in space["tools"]:
            yield space["name"].removeprefix("functions") + tool["name"]
            yield from re.findall(r"(?m)^### `(\w+)`", tool["description"])


def history(request):
    offers_tools = any(part.get("tools") for part in [request, *request["input"]])
    if not offers_tools or "format" in request.get("text", {}):
        return
    for item in request["input"]:
        if item.get("type") == "custom_tool_call_output":
            yield Result(text_of(item["output"]))
        elif item.get("type") == "message":
            yield text_of(item["content"])


def reply(request, call):
    if call:
        item = {
            "type": "custom_tool_call",
            "call_id": uuid4().hex,
            "name": call.tool,
            "input": call.arguments,
        }
    else:
        content = [{"type": "output_text", "text": LAST_WORDS}]
        item = {"type": "message", "role": "assistant", "content": content}
    response = {"response": {"id": f"resp_{uuid4().hex}"}}
    return named_events(
        {
            "response.created": response,
            "response.output_item.done": {"item": item},
            "response.completed": response,
        }
    )
