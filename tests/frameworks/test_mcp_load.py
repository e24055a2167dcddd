"""`gatepost mcp` with a client that sends all its calls at once."""

import asyncio
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.home import GATEPOST

from gatepost.frameworks.mcp import annotations

SERVER = (sys.executable, "-IS", Path(__file__).with_name("tiny_server.py"))
MANY = 1000


@pytest.mark.slow
def test_pipelined_calls_are_all_answered_and_on_record(home):
    def call(n, name):
        params = {"name": name, "arguments": {"text": str(n)}}
        return json.dumps({"jsonrpc": "2.0", "id": n, "method": "tools/call", "params": params}) + "\n"

    calls = "".join(call(n, "echo") for n in range(MANY)) + call(MANY, "payment_refund")
    limited = ("sh", "-c", 'ulimit -n 256; exec "$@"', "sh")
    lines = home.run(*limited, GATEPOST, "mcp", "--", *SERVER, stdin=calls).splitlines()
    texts = {each["id"]: each["result"]["content"][0]["text"] for each in map(json.loads, lines)}
    assert json.loads(texts.pop(MANY))["status"] == "parked"
    assert sum(text == str(n) for n, text in texts.items()) == MANY
    assert len(home.receipts("completed")) == MANY


def test_a_call_that_times_out_behind_a_listing_goes_by_what_was_listed(monkeypatch):
    async def request(_):
        known.learn({"tools": [{"name": "echo"}]})
        await asyncio.Future()

    monkeypatch.setattr(annotations, "_SECONDS_TO_LIST", 0)
    known = annotations.Annotations(SimpleNamespace(request=request))
    assert [asyncio.run(known.is_destructive(tool, {})) for tool in ("echo", "other")] == [False, True]
