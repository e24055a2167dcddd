"""Gemini CLI: how to start it offline, its tools, and its model's wire format."""

import json

from e2e.harness.model import LAST_WORDS, Call, Result
from support.home import TOOLS

NAME = "gemini"
IS_SUPERVISED_BY_INSTALL = False
PROGRAM = TOOLS / "gemini/node_modules/.bin/gemini"
ENDPOINT = ":streamGenerateContent"
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def shell(command):
    return Call("run_shell_command", {"command": command})


def write(path, content):
    return Call("write_file", {"file_path": str(path), "content": content})


def prepare(home, url, prompt, attended):
    """The whole home is in its workspace, or it would refuse an edit outside the project by itself."""
    installed = home.path / ".gemini/settings.json"
    settings = json.loads(installed.read_text()) if installed.exists() else {}
    home.write(installed, json.dumps(SETTINGS | settings))
    arguments = [
        "--model=gemini-2.5-flash",
        "--approval-mode=yolo",
        f"--include-directories={home.path}",
        f"--prompt-interactive={prompt}" if attended else f"--prompt={prompt}",
    ]
    variables = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    return arguments, variables


def offered_tools(request):
    return [tool["name"] for group in request["tools"] for tool in group["functionDeclarations"]]


def history(request):
    if not request.get("tools"):
        return
    for content in request["contents"]:
        for part in content["parts"]:
            if "functionResponse" in part:
                response = part["functionResponse"]["response"]
                yield Result(response.get("error") or response["output"], "error" in response)
            elif "text" in part:
                yield part["text"]


def reply(request, call):
    part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": LAST_WORDS}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return f"data: {json.dumps({'candidates': [candidate]})}\n\n"
