"""Stands in for any host, by the name that it is started under, and calls the real hook as that host would.

Each start takes the next turn of `turns.json`, and leaves a line in `starts`. No call is ever executed.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(sys.argv[0]).parent
HOST = Path(sys.argv[0]).name.removesuffix("-agent")


def payload(session, command):
    call, cwd = {"command": command}, os.getcwd()
    event, tool = {
        "gemini": ("BeforeTool", "run_shell_command"),
        "hermes": ("pre_tool_call", "terminal"),
        "cursor": ("preToolUse", "Shell"),
        "opencode": ("tool.execute.before", "bash"),
    }.get(HOST, ("PreToolUse", "Bash"))
    if HOST == "copilot":
        return {"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": json.dumps(call)}
    ids = {"session_id": session, "conversation_id": session} if HOST == "cursor" else {"session_id": session}
    return {"hook_event_name": event, **ids, "cwd": cwd, "tool_name": tool, "tool_input": call}


def main():
    script, starts = json.loads((HERE / "turns.json").read_text()), HERE / "starts"
    turn = script["turns"][len(starts.read_text().splitlines())]

    def hook(event):
        argv = [script["gatepost"], "hook", HOST]
        return subprocess.run(
            argv, input=json.dumps(event), capture_output=True, text=True, check=True
        ).stdout

    session = turn.get("session", script["session"])
    answers = [hook(payload(session, command)) for command in turn.get("calls", [])]
    start = {"argv": sys.argv[1:], "cwd": os.getcwd(), "stdin": sys.stdin.read(), "answers": answers}
    with starts.open("a") as file:
        file.write(json.dumps(start) + "\n")
    if turn.get("lingers"):
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would not end the wait
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        print("lingering", file=sys.stderr, flush=True)
        signal.sigwait([signal.SIGUSR1])
    if turn.get("stops"):
        hook({"hook_event_name": "Stop", "session_id": session, "cwd": os.getcwd()})
    return turn.get("status", 0)


if __name__ == "__main__":
    sys.exit(main())
