"""GitHub Copilot CLI: how to start it offline, its tools, and its model's wire format."""

import json
import tempfile
from functools import cache

from e2e.harness import hermes
from e2e.harness.model import Call
from support.home import TOOLS

NAME = "copilot"
PROGRAM = TOOLS / "copilot/node_modules/.bin/copilot"
ENDPOINT = hermes.ENDPOINT  # both speak OpenAI's chat completions
GPT = "gpt-5.4"  # it offers other tools to a model of this name


def shell(command):
    return Call("bash", {"command": command, "description": "A step of the script"})


def write(path, content):
    return Call("create", {"path": str(path), "file_text": content})


def trust(home):
    home.write(".copilot/config.json", json.dumps({"trustedFolders": [str(home.project)]}))


@cache
def _package_cache():
    """The client takes seconds to unpack itself, so runs share a folder that lasts as long as this process."""
    return tempfile.TemporaryDirectory(prefix="copilot-")


def prepare(home, url, prompt, attended, model="scripted", flags=()):
    """`--allow-all` does not trust the folder, and leaves the user's deny rules in force."""
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": model,
        "COPILOT_PKG_CACHE_HOME": _package_cache().name,
    }
    return [f"--interactive={prompt}" if attended else f"--prompt={prompt}", "--allow-all", *flags], variables


history, reply = hermes.history, hermes.reply
