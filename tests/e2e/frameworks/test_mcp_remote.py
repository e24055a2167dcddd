"""`gatepost mcp --url`, in front of the official SDK's server."""

import asyncio
import json
import socket
import subprocess
from contextlib import ExitStack

import httpx2
import pytest
from e2e.frameworks.remote_server import TOKEN, Events, Remote, until
from mcp import Client, StdioServerParameters
from starlette.responses import JSONResponse, RedirectResponse, Response
from support.home import GATEPOST
from support.mcp_proxy import MODERN, Proxy, call, status

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"elicitation": {}},
    "clientInfo": {"name": "test", "version": "1"},
}


def message(method, request_id=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": request_id} if request_id else {})


def problem(response):
    return response["error"]["message"]


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(home, stack):
    def start(url, greets=False):
        headers = home.write("headers", f"\ufeff# ours\r\nAuthorization: Bearer {TOKEN}\r\n")
        argv = [GATEPOST, "mcp", "--session", "s", "--url", url, "--header-file", headers]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(argv, cwd=home.project, env=home.environment, bufsize=0, **pipes)
        stack.enter_context(process)
        stack.callback(process.kill)
        proxy = Proxy(process, None)
        if greets:  # and does not wait for the answer
            for each in (message("initialize", "hi", **HELLO), message("notifications/initialized")):
                proxy.send(each)
            proxy.send([message("ping", "ping")])
            assert [json.loads(proxy.line())["id"], json.loads(proxy.line())[0]["id"]] == ["hi", "ping"]
        return proxy

    return start


@pytest.mark.parametrize(("mode", "as_json"), [("legacy", True), ("auto", False)])
def test_the_real_client_makes_one_call_and_is_refused_another(home, stack, mode, as_json):
    remote = stack.enter_context(Remote(json_response=as_json).serving())
    arguments = ["mcp", "--url", f"{remote.origin}/moved", "--bearer-env", "WORDS", "--header", "X-Shop: 7"]
    environment = home.environment | {"WORDS": TOKEN, "HTTP_PROXY": f"{remote.origin}/unused"}
    proxy = StdioServerParameters(command=str(GATEPOST), args=arguments, env=environment, cwd=home.project)

    async def converse():
        async with Client(proxy, mode=mode) as client:
            calls = [("search", {"region": f"Zürich\n{TOKEN}"}), ("tidy", {})]
            return [(await client.call_tool(*each)).content[0].text for each in calls]

    found, refused = asyncio.run(converse())
    assert (found, json.loads(refused)["status"]) == (f"found Zürich\n{TOKEN}", "parked")
    [sent] = remote.of("tools/call")
    assert (remote.effects, sent.headers["x-shop"]) == (["search"], "7")
    is_legacy = mode == "legacy"
    assert sent.headers["mcp-protocol-version"] == ("2025-11-25" if is_legacy else "2026-07-28")
    assert bool(remote.of("DELETE")) == bool(remote.of("GET")) == is_legacy
    assert "Zürich" in str(home.receipts()) and TOKEN not in str(home.receipts())


def test_a_session_resumes_its_streams_and_is_renewed(home, stack, start):
    remote = stack.enter_context(Remote(event_store=Events(), retry_interval=50).serving())
    proxy = start(url := f"{remote.origin}/mcp", greets=True)
    until(lambda: remote.of("GET"))
    question = proxy.ask(call(1, "get_name"))
    answer = {"action": "accept", "content": {"name": "Ada"}}
    proxy.send({"jsonrpc": "2.0", "id": question["id"], "result": answer})
    heard = {each.get("method"): each for each in (json.loads(proxy.line()) for _ in range(2))}
    assert (status(heard[None]), "notifications/tools/list_changed" in heard) == ("Ada", True)
    assert any("last-event-id" in each.headers for each in remote.of("GET"))

    first = remote.heard[-1].headers["mcp-session-id"]
    remote.instead["tools/call"] = Response(status_code=404)
    assert "ended the session; this call was not sent" in problem(proxy.ask(call(2, "search")))
    assert status(proxy.ask(call(2, "search"))) == "found"
    second = remote.of("tools/call")[-1].headers["mcp-session-id"]
    ended = {"mcp-session-id": second, "authorization": f"Bearer {TOKEN}"}
    assert httpx2.delete(url, headers=ended, trust_env=False).is_success
    assert proxy.ask(message("ping", 3))["result"] == {}

    proxy.send(call(4, "wait"))
    until(lambda: "wait" in remote.effects)
    proxy.send(message("notifications/cancelled", requestId=4))
    until(lambda: "cancelled" in remote.effects)
    proxy.process.terminate()
    assert proxy.process.wait(20) == 143
    assert len({first, second, remote.of("DELETE")[-1].headers["mcp-session-id"]}) == 3
    assert remote.effects == ["get_name", "search", "wait", "cancelled"]
    assert ["wait" in each["action"] for each in home.listed("pending")] == [True]


def test_a_call_is_sent_once_whatever_goes_wrong(home, stack, start):
    remote, elsewhere = (stack.enter_context(Remote().serving()) for _ in range(2))
    proxy = start(f"{remote.origin}/mcp")

    def search(name):
        return proxy.ask(call(name, "search", {"region": name}, _meta=MODERN | {"gatepost/callId": name}))

    async def runs_and_breaks_off(scope, receive, send):
        async def only_the_head(part):
            if part["type"] == "http.response.start":
                await send(part)

        await remote.app(scope, receive, only_the_head)

    remote.instead["tools/list"] = Response(status_code=503)  # so nobody knows that it is destructive
    assert "503 Service Unavailable; this call was not" in problem(proxy.ask(call(1, "tidy", _meta=MODERN)))
    remote.instead["tools/list"] = JSONResponse({"jsonrpc": "2.0", "error": {"code": -32603, "message": ""}})
    assert proxy.ask(call(2, "tidy", _meta=MODERN))["result"]["resultType"] == "input_required"
    tools = [{"name": "sound"}, {"name": "unsound", "inputSchema": {"x-mcp-header": "All"}}]
    remote.instead["tools/list"] = JSONResponse({"jsonrpc": "2.0", "id": 9, "result": {"tools": tools}})
    assert proxy.ask(message("tools/list", 9, _meta=MODERN))["result"]["tools"] == tools[:1]

    for name, fault in {"cut": runs_and_breaks_off, "gateway": Response(status_code=504)}.items():
        remote.instead["tools/call"] = fault
        assert problem(search(name)).endswith("the outcome is unknown")
        assert "outcome_unknown" in search(name)["result"]["content"][0]["text"]
    assert (len(remote.of("tools/call")), remote.effects) == (2, ["search"])

    remote.instead["tools/call"] = RedirectResponse(f"{elsewhere.origin}/mcp", 307)
    assert "not followed" in problem(search("again")) and not elsewhere.heard
    home.write("headers", "Authorization: Bearer some-older-words")
    assert "401 Unauthorized: Bearer [redacted] is wrong" in problem(search("again"))
    home.write("headers", f"Authorization: Bearer {TOKEN}")
    assert status(search("again")) == "found again"

    proxy.send(call(3, "wait", _meta=MODERN))
    until(lambda: "wait" in remote.effects)
    proxy.send(message("notifications/cancelled", requestId=3))
    until(lambda: "cancelled" in remote.effects)
    assert b"older-words" not in proxy.process.communicate(timeout=20)[1]
    assert (proxy.process.returncode, remote.of("notifications/cancelled")) == (0, [])
    assert remote.effects == ["search", "search", "wait", "cancelled"]
    unknown = [each["action"] for each in home.listed("pending") if "tidy" not in each["action"]]
    assert len(unknown) == 3 and "again" not in str(unknown)


def test_a_call_to_a_server_that_is_down_is_not_sent(home, start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = start(f"http://127.0.0.1:{closed.getsockname()[1]}/private-path")
        told = problem(proxy.ask(call(1, "search", _meta=MODERN)))
    assert "cannot be reached" in told and told.endswith("this call was not sent")
    assert "private-path" not in told and not home.listed("pending")


@pytest.mark.parametrize("is_modern", [False, True])
def test_a_task_is_on_record_when_it_ends(home, stack, start, is_modern):
    """The SDK has no tasks, so the front plays them."""
    remote = stack.enter_context(Remote().serving())
    proxy = start(f"{remote.origin}/mcp", greets=not is_modern)
    meta, state = {"_meta": MODERN} if is_modern else {}, {"taskId": "t1", "status": "working"}

    def ask(request, result):
        body = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}, indent=1)
        remote.instead[request["method"]] = Response(body, media_type="application/json")
        return proxy.ask(request)["result"]

    handle = state | {"resultType": "task"} if is_modern else {"task": state}
    assert ask(call(1, "search", **meta or {"task": {}}), handle) == handle
    remote.instead["tasks/get"] = Response(status_code=502)
    assert "502" in problem(proxy.ask(message("tasks/get", 2, taskId="t1", **meta)))
    assert ask(message("tasks/get", 3, taskId="t1", **meta), state) == state
    assert home.receipts("completed") == []
    failed = {"content": [], "isError": True}
    end = state | {"status": "completed", "result": failed} if is_modern else failed
    assert ask(message("tasks/get" if is_modern else "tasks/result", 4, taskId="t1", **meta), end) == end
    assert [row["failed"] for row in home.receipts("completed")] == [True]
    assert remote.of("tasks/get")[-1].headers.get("mcp-name") == ("t1" if is_modern else None)
