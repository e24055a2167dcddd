"""A stdio MCP server that answers each call with a task, which works until a `ping` says how it ends.

It speaks protocol 2026-07-28 to a call that names it, and 2025-11-25 to any other.
"""

import json
import sys

GONE = {"error": {"code": -32602, "message": "no such task"}}
tasks, waiting = {}, []


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def state_of(task_id):
    task = tasks[task_id]
    return {"taskId": task_id, "status": task["status"], **(task["outcome"] if task["is_modern"] else {})}


def respond(method, params):
    """None if the response has to wait."""
    task_id = params.get("taskId")
    if method == "tools/list":
        return {"result": {"tools": []}}
    if method == "tools/call":
        task_id, is_modern = f"task{len(tasks)}", "_meta" in params
        tasks[task_id] = {"status": "working", "outcome": {}, "is_modern": is_modern}
        state = state_of(task_id)
        return {"result": {"resultType": "task", **state} if is_modern else {"task": state}}
    if task_id not in tasks or tasks[task_id]["status"] == "expired":
        return GONE
    task = tasks[task_id]
    if method == "ping":
        task.update(status=params["status"], outcome=params["outcome"])
        return {"result": {}}
    if method == "tasks/cancel":
        task.update(status="cancelled", outcome={} if task["is_modern"] else GONE)
        return {"result": {"resultType": "complete"} if task["is_modern"] else state_of(task_id)}
    return {"result": state_of(task_id)} if method == "tasks/get" else task["outcome"] or None


for line in sys.stdin.buffer:
    with open("heard", "ab") as heard:
        heard.write(line)
    newest = json.loads(line)
    requests, waiting = [newest, *waiting], []
    for request in requests:
        if response := respond(request["method"], request["params"]):
            send(id=request["id"], **response)
        else:
            waiting.append(request)
    if newest["params"].get("notifies"):
        state = state_of(newest["params"]["taskId"])
        is_modern = tasks[state["taskId"]]["is_modern"]
        send(method="notifications/tasks" if is_modern else "notifications/tasks/status", params=state)
