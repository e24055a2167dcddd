"""Requests from several projects and sessions, parked by real hooks."""

import re

from gatepost.gate.approval.store import queue_of
from gatepost.storage.ledger import Ledger


def push(branch):
    return f"git push --force origin {branch}"


def park(home, command, session="s1", project=None):
    payload = home.payload("Bash", {"command": command}, session) | {"cwd": str(project or home.project)}
    reason = home.hook(payload)["hookSpecificOutput"]["permissionDecisionReason"]
    return re.search(r"parked as request (\w+)", reason)[1]


def state_of(home, request):
    with Ledger(home.locations.ledger) as ledger:
        return queue_of(ledger).get(request)
