"""GitHub Copilot CLI: how to start it offline, its tools, and its model's wire format."""

import json
import tempfile
from functools import cache

from e2e.harness import codex, hermes
from e2e.harness.model import Call
from support.home import TOOLS

from gatepost.hosts.setup.json_text import parse_commented

NAME = "copilot"
PROGRAM = TOOLS / "copilot/node_modules/.bin/copilot"
ENDPOINT = hermes.ENDPOINT  # both speak OpenAI's chat completions
IS_SUPERVISED_BY_INSTALL = False
GPT = "gpt-5.4"  # it offers other tools to a model of this name


def shell(command):
    return Call("bash", {"command": command, "description": "A step of the script"})


def write(path, content):
    return Call("create", {"path": str(path), "file_text": content})


def patch(path, content):
    """What a GPT model has in place of `write`."""
    return Call("apply_patch", {"input": codex.patch(path, content)})


def trust(home):
    _add_config(home, trustedFolders=[str(home.project)])


def _add_config(home, **keys):
    config = home.path / ".copilot/config.json"
    present = parse_commented(config.read_text()) if config.exists() else {}
    home.write(config, json.dumps(present | keys))


@cache
def _package_cache():
    """The client takes seconds to unpack itself, so this process's runs share one folder."""
    return tempfile.TemporaryDirectory(prefix="copilot-")


def prepare(home, url, prompt, attended, model="scripted", flags=()):
    """`--allow-all` does not trust the folder, and leaves the user's deny rules in force."""
    # A first launch rewrites its config, which a supervisor would hold.
    _add_config(home, firstLaunchAt="2026-01-01T00:00:00.000Z")
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": model,
        "COPILOT_PKG_CACHE_HOME": _package_cache().name,
    }
    return [f"--interactive={prompt}" if attended else f"--prompt={prompt}", "--allow-all", *flags], variables


history, reply = hermes.history, hermes.reply
