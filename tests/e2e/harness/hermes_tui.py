"""Stands in for the screen of Hermes' TUI: `hermes_tui.py PROMPT` puts one prompt to the real backend."""

import json
import os
import subprocess
import sys


def main(prompt):
    backend = subprocess.Popen(
        [sys.executable, "-m", "tui_gateway.entry"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"HERMES_TUI_TOOLSETS": "terminal,file,code_execution"},
    )

    def send(method, **params):
        request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
        print(json.dumps(request), file=backend.stdin, flush=True)

    send("session.create", cwd=os.getcwd())
    for line in backend.stdout:
        print(line, end="")
        message = json.loads(line)
        if "error" in message:
            break
        if message.get("id") == "session.create":
            send("prompt.submit", session_id=message["result"]["session_id"], text=prompt)
        elif message.get("params", {}).get("type") == "message.complete":
            return 0  # the backend ends with our process namespace
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
