"""Talking to `gatepost mcp` line by line."""

import json
import select
import time

MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
}


def call(request_id, name, arguments=None, **more):
    params = {"name": name, "arguments": arguments or {}, **more}
    return {"jsonrpc": "2.0", "id": request_id, "method": "tools/call", "params": params}


def status(response):
    text = response["result"]["content"][0]["text"]
    return json.loads(text)["status"] if response["result"].get("isError") else text


class Proxy:
    def __init__(self, process, heard):
        self.process, self._heard = process, heard

    def send(self, message):
        self.process.stdin.write(
            message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"
        )

    def line(self):
        assert select.select([self.process.stdout], [], [], 20)[0], "the proxy says nothing"
        return self.process.stdout.readline()

    def ask(self, message):
        self.send(message)
        return json.loads(self.line())

    @property
    def heard(self):
        return self._heard.read_bytes().splitlines(keepends=True) if self._heard.exists() else []

    @property
    def calls(self):
        return [each["params"] for each in map(json.loads, self.heard) if each.get("method") == "tools/call"]

    def wait_for_calls(self, count):
        deadline = time.monotonic() + 20
        while len(self.calls) < count:
            assert time.monotonic() < deadline
            time.sleep(0.01)
