"""A small ReAct agent behind the gate, for any OpenAI-compatible endpoint.

    python examples/react_agent.py http://localhost:11434/v1 MODEL 'Ship the release.'

Its tools only pretend. Deploying to production is refused, so the model has to change its plan;
after three failures in a row the session pauses, and you are asked whether it may go on.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any
from urllib.request import Request, urlopen

from gatepost import Event, Gate, Outcome

MOST_STEPS = 20


def approver(request: Event) -> bool:
    return bool(request.arguments.get("target") == "staging")


gate = Gate(approver=approver)


def deploy(target: str) -> str:
    """Deploy the release to staging or production."""
    return f"deployed to {target}"


def smoke_test(target: str) -> str:
    """Try one page of the deployed site, such as /health."""
    if target != "/health":
        raise ConnectionError(f"{target} did not answer")
    return "healthy"


TOOLS = {tool.__name__: tool for tool in (deploy, smoke_test)}
PARAMETERS = {"type": "object", "properties": {"target": {"type": "string"}}, "required": ["target"]}


def next_message(url: str, model: str, messages: list[Any]) -> Any:
    functions = [
        {"name": name, "description": f.__doc__, "parameters": PARAMETERS} for name, f in TOOLS.items()
    ]
    body = {
        "model": model,
        "messages": messages,
        "tools": [{"type": "function", "function": f} for f in functions],
    }
    headers = {
        "Content-Type": "application/json",
        "Authorization": f"Bearer {os.getenv('OPENAI_API_KEY', 'none')}",
    }
    with urlopen(
        Request(f"{url}/chat/completions", json.dumps(body).encode(), headers), timeout=300
    ) as response:
        return json.load(response)["choices"][0]["message"]


def act(call: Any) -> Outcome:
    try:
        name, arguments = call["function"]["name"], {**json.loads(call["function"]["arguments"] or "{}")}
    except (ValueError, TypeError):
        problem = "The arguments are not a JSON object."
        return Outcome("failed", {"error_type": "tool_execution_failed", "message": problem})
    outcome = gate.call(name, arguments, TOOLS.get(name), call_id=call["id"])
    print(f"{name}({arguments.get('target')}): {outcome.status}")
    for event in outcome.events:
        if event.type == "autonomy_paused" and input(f"Paused: {event.reason} Go on? ") == "yes":
            gate.resume(event.resume_token)
    return outcome


def run(url: str, model: str, task: str) -> str:
    messages: list[Any] = [{"role": "user", "content": task}]
    for _ in range(MOST_STEPS):
        messages.append(message := next_message(url, model, messages))
        if not message.get("tool_calls"):
            return str(message["content"])
        for call in message["tool_calls"]:
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(act(call).value)}
            )
    return f"Stopped after {MOST_STEPS} steps."


if __name__ == "__main__":
    print(run(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
