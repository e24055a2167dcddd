"""OpenCode: how to start it offline, and its tools. Its model's wire format is the same as Hermes'."""

import json

from e2e.harness import hermes
from e2e.harness.model import Call
from support.home import TOOLS

NAME = "opencode"
PROGRAM = next(
    TOOLS.glob("opencode/node_modules/opencode-linux-*64/bin/opencode"), TOOLS / "opencode/missing"
)
ENDPOINT, history, reply = hermes.ENDPOINT, hermes.history, hermes.reply
IS_SUPERVISED_BY_INSTALL = True


def shell(command, **more):
    return Call("bash", {"command": command, "description": "A step", **more})


def write(path, content):
    return Call("write", {"filePath": str(path), "content": content})


def prepare(home, url, prompt, attended, model="scripted", **settings):
    """Its own settings come in a variable, so that the installed files stay as they are."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {model: {}},
    }
    usual = {"model": f"mock/{model}", "provider": {"mock": provider}, "permission": "allow"}
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(usual | {"autoupdate": False, "share": "disabled"} | settings),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
    }
    return [f"--prompt={prompt}"] if attended else ["run", prompt], variables
