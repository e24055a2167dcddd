import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/react_agent.py"


def next_step(results):
    """A model that reacts to what it is told."""
    if not results:
        return "deploy", "production"
    if len(results) == 1 and "permission_denied" in results[0]:
        return "deploy", "staging"
    pages = ["/a", "/b", "/c", "/health"][len(results) - 2 :]
    return ("smoke_test", pages[0]) if pages else None


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        step = next_step([each["content"] for each in messages if each["role"] == "tool"])
        function = step and {"name": step[0], "arguments": json.dumps({"target": step[1]})}
        calls = [{"id": str(len(messages)), "function": function}] if step else []
        self.send_response(200)
        self.end_headers()
        message = {"role": "assistant", "content": "Done.", "tool_calls": calls}
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())


@pytest.mark.parametrize(("answer", "last"), [("yes", "completed"), ("no", "paused")])
def test_a_denial_changes_the_plan_and_a_pause_can_be_resumed(home, answer, last):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        output = home.run(sys.executable, EXAMPLE, url, "scripted", "Ship it.", stdin=f"{answer}\n" * 2)
        server.shutdown()
    assert "deploy(production): refused\ndeploy(staging): completed" in output
    assert "Paused: 3 calls in a row failed." in output
    assert f"smoke_test(/health): {last}" in output
