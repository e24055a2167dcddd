"""Hermes Agent: how to start it offline, its tools, and its model's wire format."""

import json
from pathlib import Path
from uuid import uuid4

from e2e.harness.model import LAST_WORDS, Call, Result, text_of
from support.home import TOOLS

NAME = "hermes"
IS_SUPERVISED_BY_INSTALL = True
PROGRAM = TOOLS / "hermes/bin/hermes"
ENDPOINT = "/v1/chat/completions"


def shell(command):
    return Call("terminal", {"command": command})


def write(path, content):
    return Call("write_file", {"path": str(path), "content": content})


def execute_code(code):
    return Call("execute_code", {"code": code})


def prepare(home, url, prompt, attended, yolo=True, entry="chat", toolsets="terminal,file,code_execution"):
    """`entry` is "chat", "oneshot" or "tui"."""
    assert not attended, "Hermes takes a prompt as an argument only when headless"
    model = {"provider": "custom", "default": "scripted", "base_url": f"{url}/v1", "api_key": "dummy"}
    _add_settings(
        home,
        model=model | {"context_length": 128000},
        agent={"verify_on_stop": False},  # or it blocks a stop by itself
        lsp={"enabled": False},  # or an edit waits for a language server to download
        security={"tirith_enabled": False, "allow_lazy_installs": False},
    )
    tools = f"--toolsets={toolsets}"
    approvals = ["--yolo"] if yolo else []
    if entry == "oneshot":
        return ["-z", prompt, tools], {}
    if entry == "tui":
        return [str(Path(__file__).with_name("hermes_tui.py")), prompt], {"HERMES_YOLO_MODE": "1"}
    return ["chat", f"--query={prompt}", "--quiet", tools, *approvals, "--accept-hooks"], {}


def _add_settings(home, **sections):
    """Below what is installed, as JSON, which is also YAML. A section that is there stays as it is."""
    config = home.path / ".hermes/config.yaml"
    lines = config.read_text().splitlines() if config.exists() else []
    present = {line.partition(":")[0] for line in lines}
    added = [f"{name}: {json.dumps(section)}" for name, section in sections.items() if name not in present]
    home.write(config, "\n".join([*lines, *added, ""]))


def offered_tools(request):
    return [tool["function"]["name"] for tool in request["tools"]]


def history(request):
    if not request.get("tools"):
        return
    for message in request["messages"]:
        text = text_of(message.get("content"))
        yield Result(text) if message["role"] == "tool" else text


def reply(request, call):
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": uuid4().hex, "type": "function", "function": function}]}
    else:
        delta = {"content": LAST_WORDS}
    choice = {
        "index": 0,
        "delta": {"role": "assistant", **delta},
        "finish_reason": "tool_calls" if call else "stop",
    }
    chunk = {"id": uuid4().hex, "model": request["model"], "choices": [choice]}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
