"""A stdio MCP server whose tools do nothing. It copies each line that it gets to the file `heard`."""

import json
import sys

TOOLS = [
    {"name": "tidy", "annotations": {"destructiveHint": True}},
    {"name": "run_command", "annotations": {"destructiveHint": True}},
    {"name": "payment_refund", "annotations": {"destructiveHint": False, "readOnlyHint": True}},
]


def result_for(method, params):
    if method == "tools/list":
        return {"tools": TOOLS} if "cursor" in params else {"tools": [], "nextCursor": "2"}
    if params.get("name") == "crash":
        sys.exit(7)
    if params.get("name") == "echo":
        return {"content": [{"type": "text", "text": params["arguments"]["text"]}]}
    if params.get("name") == "get_note":
        with open("note") as note:
            return {"content": [{"type": "text", "text": note.read()}], **params["arguments"]}
    if params.get("name") == "refund_in_steps" and params.get("requestState") != "its own":
        return {"resultType": "input_required", "requestState": "its own"}
    return {"content": [{"type": "text", "text": "done"}]}


for line in sys.stdin.buffer:
    with open("heard", "ab") as heard:
        heard.write(line)
    message = json.loads(line)
    params = message.get("params", {})
    if "id" in message and "method" in message and params.get("name") != "hang":
        result = result_for(message["method"], params)
        text = json.dumps({"result": result, "id": message["id"], "jsonrpc": "2.0"})
        print(text.replace("RAW TAB", "\t"), flush=True)
