"""A support service whose workers keep nothing on their disks, and its own approval screen.

    python examples/support_service.py work URL PROGRAM...    # with an agent's GATEPOST_TOKEN
    python examples/support_service.py screen URL NAME        # with GATEPOST_APPROVER_TOKEN

URL is a team's server. A worker reads tickets such as `1042 ada 19.90`, one a line, as it would from a queue
that may deliver them twice. It pays by running PROGRAM, for which `echo` will do. Refunds of up to 50 need
nobody, until 500 are spent in a day. The others wait for the screen, and are paid when they come again.
"""

import json
import subprocess
import sys
from decimal import Decimal

import gatepost

BUDGET = {"tool": "refund", "argument": "amount", "limit": 500, "per": "day"}


def work(url: str, *program: str) -> None:
    def refund(customer: str, amount: Decimal) -> str:
        order = [*program, customer, str(amount), gatepost.idempotency_key()]
        subprocess.run(order, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        return f"paid {amount} to {customer}"

    for line in sys.stdin:
        ticket, customer, amount = line.split()
        policy = {"team": {"url": url}, "budget": [BUDGET]}
        gate = gatepost.Gate(f"ticket-{ticket}", policy=policy, ephemeral=True)
        gate.register("refund", refund, dangerous=lambda arguments: arguments["amount"] > 50)
        outcome = gate.call("refund", {"customer": customer, "amount": Decimal(amount)}, call_id="refund")
        print(json.dumps({"ticket": ticket, "status": outcome.status, "value": outcome.value}), flush=True)


def screen(url: str, name: str) -> None:
    inbox = gatepost.Inbox(url)
    for call in inbox.unknown():
        answer = input(f"A worker died in {call.action!r}. Was it paid? [y/n, or Enter to skip] ")
        if answer in ("y", "n"):
            inbox.settle(call, happened=answer == "y", by=name)
    for request in inbox.waiting():
        answer = input(f"Refund {json.dumps(request.arguments)}? [y/n, another amount, or Enter to skip] ")
        if answer == "y":
            inbox.approve(request, by=name)
        elif answer == "n":
            inbox.deny(request, by=name)
        elif answer:
            inbox.approve(request, by=name, arguments={"amount": Decimal(answer)})


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[1] not in ("work", "screen"):
        sys.exit(__doc__)
    (work if sys.argv[1] == "work" else screen)(*sys.argv[2:])
