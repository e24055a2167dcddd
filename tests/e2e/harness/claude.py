"""Claude Code: how to start it offline, its tools, and its model's wire format."""

import json
from uuid import uuid4

from e2e.harness.model import LAST_WORDS, Call, Result, named_events, text_of
from support.home import TOOLS

NAME = "claude"
IS_SUPERVISED_BY_INSTALL = True
PROGRAM = TOOLS / "claude/node_modules/.bin/claude"
ENDPOINT = "/v1/messages"
API_KEY = "dummy"


def shell(command):
    return Call("Bash", {"command": command})


def write(path, content):
    return Call("Write", {"file_path": str(path), "content": content})


def hook_reason(result):
    """A refusal without the label that the host puts before it."""
    return result.text.partition(" hook error: ")[2]


def prepare(home, url, prompt, attended, allowed_tools=("Bash", "Write", "Edit")):
    first_run_answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [API_KEY]},
        "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
    }
    home.write(".claude.json", json.dumps(first_run_answers))
    permissions = ["--permission-mode", "manual", *(f"--allowedTools={tool}" for tool in allowed_tools)]
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": API_KEY,
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return [*([] if attended else ["--print"]), prompt, *permissions], variables


def offered_tools(request):
    return [tool["name"] for tool in request["tools"]]


def history(request):
    if not request.get("tools"):
        return
    for message in request["messages"]:
        for block in _blocks(message["content"]):
            if block["type"] == "tool_result":
                yield Result(text_of(block["content"]), block.get("is_error", False))
            elif block["type"] == "text":
                yield block["text"]


def reply(request, call):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": LAST_WORDS}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    events = {
        "message_start": {"message": message | {"model": request["model"], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        "message_stop": {},
    }
    return named_events(events)


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
