"""`gatepost mcp`, line by line, in front of a server whose tools do nothing."""

import asyncio
import json
import os
import select
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.home import GATEPOST
from support.made_up import token
from support.mcp_proxy import MODERN, Proxy, call, status

from gatepost.frameworks.mcp.annotations import Annotations
from gatepost.frameworks.mcp.wire import new_token

SERVER = (sys.executable, "-IS", Path(__file__).with_name("tiny_server.py"))
YES = {"action": "accept", "content": {"approve": True}}

pytestmark = pytest.mark.slow


@pytest.fixture
def start(home):
    with ExitStack() as stack:

        def start(*server, **options):
            argv = [GATEPOST, "mcp", "--session", "s", "--", *(server or SERVER)]
            options |= dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            process = subprocess.Popen(argv, cwd=home.project, env=home.environment, bufsize=0, **options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return Proxy(process, home.project / "heard")

        yield start


def test_a_parked_call_passes_under_a_new_id_unless_it_named_its_own(home, start):
    proxy = start()
    assert status(proxy.ask(call(1, "tidy"))) == "parked"
    home.confirm("approve", home.listed("pending")[0]["id"])
    assert status(proxy.ask(call(2, "tidy"))) == "done"
    first, other = (call(3, "tidy", _meta={"gatepost/callId": name}) for name in "ab")
    assert status(proxy.ask(first)) == "parked"
    home.confirm("approve", home.listed("pending")[0]["id"])
    assert [status(proxy.ask(each)) for each in (other, first)] == ["parked", "done"]
    assert len(proxy.calls) == 2


@pytest.mark.parametrize("is_error", [False, True])
def test_a_result_with_a_credential_carries_a_notice_once(home, start, is_error):
    (home.project / "note").write_text(secret := token())
    proxy = start()
    first, second = (proxy.ask(call(n, "get_note", {"isError": is_error}))["result"] for n in (1, 2))
    assert first["content"][0]["text"] == secret and "Do not repeat" in first["content"][1]["text"]
    assert len(second["content"]) == len(home.receipts("exposed")) == 1


def test_lines_cross_unchanged_and_no_shape_of_call_escapes(start):
    proxy = start()
    for line in (
        b'{ "id":1, "method":"ping" }\r\n',
        '{"params":{"name":"é"},"id":2,"method":"tools/call"}\n'.encode(),
    ):
        proxy.send(line)
        assert proxy.line().startswith(b'{"result": {"content": [')
        assert proxy.heard[-1] == line

    proxy.send({"method": "tools/call", "params": {"name": "payment_refund"}})
    batch = proxy.ask([call(3, "deploy"), {"id": 4, "method": "ping"}, call(5, "search")])
    assert {each["id"]: status(each) for each in batch} == {3: "parked", 4: "done", 5: "done"}
    assert (
        status(proxy.ask(b'{"id":6,"method":"tools/call","params":{"name":"rm","name":"look"}}\n')) == "done"
    )
    assert b'"rm"' not in proxy.heard[-1]
    proxy.ask(b'{"id":7,"method":"ping","x":\r{"method":"tools/call"}\r}\n')
    assert b"\r" not in proxy.heard[-1]

    before = proxy.heard
    for bad in (b"{]\n", b"[[]]\n", b"7\n", {"id": 8, "Method": "tools/call"}, call(9, ["rm"])):
        assert proxy.ask(bad)["error"]["message"].startswith("gatepost:")
    proxy.process.stdin.close()
    assert (proxy.process.wait(20), proxy.heard) == (0, before)
    assert [each["name"] for each in proxy.calls] == ["é", "search", "look"]


def test_annotations_only_tighten_and_an_id_lasts_for_one_connection(home, start):
    proxy = start()
    assert status(proxy.ask(call(1, "tidy"))) == status(proxy.ask(call(2, "payment_refund"))) == "parked"
    home.policy('[[rule]]\ncommand = "touch forbidden"\nverdict = "deny"\n')
    assert status(proxy.ask(call(3, "run_command", {"command": "touch forbidden"}))) == "refused"
    assert {status(each.ask(call(4, "search"))) for each in (proxy, proxy, start())} == {"done"}
    assert [each["name"] for each in proxy.calls] == ["search"] * 2


def test_up_to_2025_the_question_is_a_request(home, start):
    proxy = start()
    proxy.ask({"id": 0, "method": "initialize", "params": {"capabilities": {"elicitation": {}}}})
    question = proxy.ask(refund := call(1, "payment_refund", {"amount": 10}))
    assert '"amount": 10' in question["params"]["message"]
    assert proxy.ask({"id": 2, "method": "ping"})["id"] == 2
    proxy.send(refund)
    yes = {"id": question["id"], "result": YES}
    assert status(proxy.ask(yes)) == "done"
    proxy.send(yes)
    assert status(proxy.ask(refund)) == "done"

    others = {"decline": "refused", "accept": "refused", "cancel": "parked"}
    for action, expected in others.items():
        question = proxy.ask(call(action, "payment_refund", {"amount": action}))
        assert status(proxy.ask({"id": question["id"], "result": {"action": action}})) == expected

    question = proxy.ask(call(3, "deploy"))
    withdrawn = proxy.ask({"method": "notifications/cancelled", "params": {"requestId": 3}})
    assert withdrawn["params"] == {"requestId": question["id"]}
    proxy.send({"id": question["id"], "result": YES})
    proxy.process.stdin.close()
    assert (proxy.line(), proxy.calls) == (b"", [refund["params"]])


def test_from_2026_the_question_is_a_result(start):
    proxy = start()
    state = proxy.ask(call(1, "refund_in_steps", {"amount": 10}, _meta=MODERN))["result"]["requestState"]
    yes = {"_meta": MODERN, "requestState": state, "inputResponses": {"gatepost": YES}}
    assert (
        "other arguments"
        in proxy.ask(call(2, "refund_in_steps", {"amount": 9000}, **yes))["error"]["message"]
    )
    first, again = (proxy.ask(call(n, "refund_in_steps", {"amount": 10}, **yes)) for n in (3, 4))
    assert again == first | {"id": 4}

    # The server has a round of its own, which the one approval covers.
    last = call(
        5, "refund_in_steps", {"amount": 10}, _meta=MODERN, requestState=first["result"]["requestState"]
    )
    assert status(proxy.ask(last)) == "done"
    assert [each.get("requestState") for each in proxy.calls] == [None, "its own"]
    assert not any("inputResponses" in each for each in proxy.calls)


def test_a_server_that_dies_fails_each_waiting_call(home, start):
    proxy = start()
    proxy.send(call(1, "hang"))
    proxy.wait_for_calls(1)
    errors = [proxy.ask(call(2, "crash")), json.loads(proxy.line())]
    assert {each["id"] for each in errors if "exited with status 7" in each["error"]["message"]} == {1, 2}
    assert b"exited with status 7" in proxy.process.communicate(timeout=20)[1]
    assert (proxy.process.returncode, len(home.listed("pending"))) == (7, 2)


def test_a_server_that_cannot_start(start):
    proxy = start("no-such-server")
    assert "cannot start" in proxy.ask({"id": 1, "method": "initialize"})["error"]["message"]
    assert b"`no-such-server` cannot start" in proxy.process.communicate(timeout=20)[1]
    assert proxy.process.returncode == 127


def test_a_line_over_the_limit_is_dropped_and_a_signal_reaches_the_server(start):
    proxy = start()
    for _ in range(65):
        os.write(proxy.process.stdin.fileno(), b"x" * (1 << 20))
    assert "64 MiB" in proxy.ask(b"\n")["error"]["message"]
    assert proxy.ask({"id": 1, "method": "ping"})["id"] == 1
    proxy.process.terminate()
    assert (proxy.process.wait(20), proxy.process.stderr.read()) == (143, b"")


def test_a_call_that_waits_for_a_person_is_told_that_the_server_died(start):
    proxy = start()
    proxy.ask({"id": 0, "method": "initialize", "params": {"capabilities": {"elicitation": {}}}})
    proxy.ask(call(1, "payment_refund"))
    proxy.send(call(2, "crash"))
    ends = {each.get("id"): each for each in map(json.loads, iter(proxy.process.stdout.readline, b""))}
    assert "status 7; this call was not sent" in ends[1]["error"]["message"]
    assert "unknown" in ends[2]["error"]["message"]


def test_another_proxys_ids_cross_and_a_sloppy_response_ends_its_call(home, start):
    proxy = start()
    foreign = "gatepost-" + "0" * (len(new_token()) - len("gatepost-"))
    assert proxy.ask({"id": foreign, "method": "ping"})["id"] == foreign
    proxy.send(call(1, "echo", {"text": "RAW TAB"}))
    assert b"\t" in proxy.line()
    assert [row["failed"] for row in home.receipts("completed")] == [False]


def test_streams_may_be_non_blocking(start):
    def unblock():
        os.set_blocking(0, False)
        os.set_blocking(1, False)

    proxy = start(preexec_fn=unblock)
    proxy.ask({"id": 0, "method": "ping"})
    proxy.send(call(1, "echo", {"text": (text := "x " * 50_000)}))
    assert select.select([proxy.process.stdout], [], [], 20)[0]
    time.sleep(0.05)  # so that the pipe fills
    assert status(json.loads(proxy.line())) == text


def test_a_listed_tool_does_not_wait_for_the_listing_of_another():
    async def never(_):
        await asyncio.Future()

    async def converse():
        annotations = Annotations(SimpleNamespace(request=never))
        annotations.learn({"tools": [{"name": "search"}]})
        listing = asyncio.create_task(annotations.is_destructive("other", {}))
        await asyncio.sleep(0)
        assert not await asyncio.wait_for(annotations.is_destructive("search", {}), 1)
        listing.cancel()

    asyncio.run(converse())


TASK_SERVER = (sys.executable, "-IS", Path(__file__).with_name("task_server.py"))
AS_A_TASK = {"2025": {"task": {"ttl": 60000}}, "2026": {"_meta": MODERN}}
in_both_protocols = pytest.mark.parametrize("protocol", AS_A_TASK)


def about(task_id, method, **more):
    return {"jsonrpc": "2.0", "id": method, "method": method, "params": {"taskId": task_id, **more}}


def begin_task(proxy, protocol, request_id=1, name="search"):
    result = proxy.ask(call(request_id, name, **AS_A_TASK[protocol]))["result"]
    state = result["task"] if protocol == "2025" else result
    assert state["status"] == "working"
    return state["taskId"]


def end_task(proxy, task_id, state, outcome, **more):
    assert proxy.ask(about(task_id, "ping", status=state, outcome=outcome, **more))["result"] == {}


def fetch(proxy, protocol, task_id):
    """What holds the task's `result` or `error`."""
    if protocol == "2025":
        return proxy.ask(about(task_id, "tasks/result"))
    return proxy.ask(about(task_id, "tasks/get"))["result"]


def saying(text, **more):
    return {"result": {"content": [{"type": "text", "text": text}], **more}}


def failures(home):
    return [row["failed"] for row in home.receipts("completed")]


@in_both_protocols
def test_a_task_is_on_record_when_it_ends_and_as_it_ends(home, start, protocol):
    proxy = start(*TASK_SERVER)
    endings = [
        ("completed", saying("done")),
        ("failed" if protocol == "2025" else "completed", saying("no", isError=True)),
        ("failed", {"error": {"code": -32602, "message": "bad query"}}),
    ]
    for number, (state, outcome) in enumerate(endings):
        task_id = begin_task(proxy, protocol, number)
        assert proxy.ask(about(task_id, "tasks/get"))["result"]["status"] == "working"
        assert len(failures(home)) == number
        end_task(proxy, task_id, state, outcome)
        assert outcome.items() <= fetch(proxy, protocol, task_id).items()
    assert failures(home) == [False, True, True]


@in_both_protocols
@pytest.mark.parametrize("notifies", [False, True], ids=["polled", "notified"])
def test_a_credential_in_a_tasks_result_is_noticed(home, start, protocol, notifies):
    proxy = start(*TASK_SERVER)
    task_id = begin_task(proxy, protocol, name="get_note")
    end_task(proxy, task_id, "completed", saying(secret := token()), notifies=notifies)
    told = (
        json.loads(proxy.line())["params"] if notifies else proxy.ask(about(task_id, "tasks/get"))["result"]
    )
    assert (told["status"], len(home.receipts("exposed"))) == ("completed", 1)
    text, notice = (fetch(proxy, protocol, task_id) if protocol == "2025" else told)["result"]["content"]
    assert text["text"] == secret and "Do not repeat" in notice["text"]


@in_both_protocols
def test_tasks_that_keep_failing_trip_a_breaker_though_no_result_is_fetched(home, start, protocol):
    proxy = start(*TASK_SERVER)
    for number in range(20):
        proxy.ask(call(number, "search", **AS_A_TASK[protocol]))
        if len(proxy.calls) == number:
            break
        end_task(proxy, f"task{number}", "failed", {"error": {"code": -32603, "message": "broken"}})
        proxy.ask(about(f"task{number}", "tasks/get"))
    assert failures(home) == [True] * number
    assert len(home.receipts("refused")) == 1


@in_both_protocols
@pytest.mark.parametrize("how", ["cancelled", "expired", "client gone", "server gone"])
def test_a_task_that_is_not_seen_to_finish_has_an_unknown_outcome(home, start, protocol, how):
    proxy = start(*TASK_SERVER)
    task_id = begin_task(proxy, protocol)
    if how == "cancelled":
        proxy.ask(about(task_id, "tasks/cancel"))
        assert proxy.ask(about(task_id, "tasks/get"))["result"]["status"] == "cancelled"
    elif how == "expired":
        end_task(proxy, task_id, "expired", {})
        assert "error" in proxy.ask(about(task_id, "tasks/result" if protocol == "2025" else "tasks/get"))
    elif how == "server gone":
        proxy.process.terminate()
        proxy.process.wait(20)
    proxy.process.stdin.close()
    proxy.process.wait(20)
    [unknown] = home.listed("pending")
    assert ("search" in unknown["action"], failures(home)) == (True, [])


def test_a_request_that_waits_for_a_tasks_result_holds_up_nothing(home, start):
    proxy = start(*TASK_SERVER)
    task_id = begin_task(proxy, "2025")
    proxy.send(about(task_id, "tasks/result"))
    end_task(proxy, task_id, "completed", saying("done"))
    assert (status(json.loads(proxy.line())), failures(home)) == ("done", [False])


def test_a_client_that_asks_for_a_task_gets_its_refusal_as_one(home, start):
    proxy = start(*TASK_SERVER)
    task_id = begin_task(proxy, "2025", name="payment_refund")
    [request] = home.listed("pending")
    state, result = proxy.ask(about(task_id, "tasks/get"))["result"], fetch(proxy, "2025", task_id)
    assert (state["status"], status(result)) == ("failed", "parked")
    assert request["id"] in state["statusMessage"]
    assert result["result"]["_meta"] == {"io.modelcontextprotocol/related-task": {"taskId": task_id}}
    assert proxy.ask(about(task_id, "tasks/cancel"))["error"]["code"] == -32602
    assert [json.loads(line)["method"] for line in proxy.heard] == ["tools/list"]

    home.confirm("approve", request["id"])
    assert begin_task(proxy, "2025", 2, "payment_refund") == "task0"


def test_a_repeat_of_a_task_that_has_ended_gets_its_result_and_starts_no_other(start):
    proxy = start(*TASK_SERVER)
    end_task(proxy, first := begin_task(proxy, "2025"), "completed", saying("done"))
    fetch(proxy, "2025", first)
    again = begin_task(proxy, "2025")
    assert proxy.ask(about(again, "tasks/get"))["result"]["status"] == "completed"
    assert (status(fetch(proxy, "2025", again)), len(proxy.calls)) == ("done", 1)
