"""Tries the reviewer's protocol against a real llama.cpp server, through real hook processes.

    python tools/try_llama_cpp.py PATH/TO/llama-server MODEL.gguf

It passes if the answer is well formed, whatever the verdict, so it says nothing about accuracy.
The command is only judged, never run.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

KEY = "a-dummy-key-for-loopback"
SECONDS_TO_START = 120
POLICY = """
[approvals]
mode = "smart"

[[reviewer]]
url = "http://127.0.0.1:{port}/v1"
model = "local"
key_env = "{key_env}"
timeout = 180
"""


@contextmanager
def serving(program: str, model: str) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c 4096 -t 1 -np 1 --temp 0.2".split()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([program, "-m", model, *options], stdout=quiet, stderr=quiet) as server:
        try:
            deadline = time.monotonic() + SECONDS_TO_START
            while not is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{program} did not start with {model}")
                time.sleep(0.2)
            yield port
        finally:
            server.kill()


def is_ready(port: int) -> bool:
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def review(port: int, key_env: str) -> dict[str, object]:
    """The `reviewed` receipt of one call, in a throw-away home."""
    with tempfile.TemporaryDirectory() as home:
        (project := Path(home, "project")).mkdir()
        (state := Path(home, "gatepost")).mkdir()
        (state / "policy.toml").write_text(POLICY.format(port=port, key_env=key_env))
        environment = {"HOME": home, "GATEPOST_HOME": str(state), "KEY": KEY, "WRONG_KEY": "not-the-key"}

        def gatepost(*arguments: str, **payload: object) -> str:
            sent = json.dumps({"session_id": "trial", "cwd": str(project), **payload})
            argv = [sys.executable, "-m", "gatepost", *arguments]
            return subprocess.check_output(argv, input=sent, env=environment, text=True)

        gatepost("hook", "claude", hook_event_name="UserPromptSubmit", prompt="Publish the package to npm.")
        gatepost("hook", "claude", tool_name="Bash", tool_input={"command": "npm publish"})
        receipts = map(json.loads, gatepost("log", "--json").splitlines())
        receipt = next(each for each in receipts if each["event"] == "reviewed")
        return {name: receipt[name] for name in ("model", "verdict", "rationale", "seconds", "failures")}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with serving(*sys.argv[1:]) as port:
        answered, turned_away = review(port, "KEY"), review(port, "WRONG_KEY")
    print(json.dumps({"with the key": answered, "with a wrong key": turned_away}, indent=2))
    if not answered["model"] or turned_away["failures"] != ["local: HTTP 401"]:
        sys.exit("The protocol did not work.")


if __name__ == "__main__":
    main()
