"""The real MCP client and server, with `gatepost mcp` between them. Run as a module, this is the server.

A question in the client cannot outlive its connection. So here the call is parked, answered from outside, and
made again on a new connection with the same lasting call id. `test_mcp_elicitation.py` asks in the client.
"""

import asyncio
import os
import sys
from pathlib import Path

from e2e.frameworks.driver import SESSION, Stop, Till
from mcp import Client, MCPError, StdioServerParameters
from mcp.server import MCPServer

from gatepost import Gate


class Agent:
    def __init__(self, till, attempts=1):
        self._till, self._attempts = till, attempts

    def start(self):
        return asyncio.run(self.refund(10, attempts=1))

    def resume(self, pause, approved):
        Gate(SESSION).answer("call-0", approved)
        return asyncio.run(self.refund(pause["amount"], self._attempts))

    def with_amount(self, pause, amount):
        return pause | {"amount": amount}

    async def refund(self, amount, attempts, **client_options):
        server = [sys.executable, "-m", __name__, str(self._till.folder)]
        proxy = StdioServerParameters(
            command=str(Path(sys.executable).with_name("gatepost")),
            args=["mcp", "--session", SESSION, "--", *server],
            env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[3])},
        )
        async with Client(proxy, **client_options) as client:
            told = [await _told(client, amount, f"call-{attempt}") for attempt in range(attempts)]
        is_parked = any('"status": "parked"' in text for text in told)
        return Stop({"amount": amount} if is_parked else None, told)


async def _told(client, amount, call_id):
    try:
        result = await client.call_tool(
            "payment_refund", {"amount": amount}, meta={"gatepost/callId": call_id}
        )
    except MCPError as error:
        return str(error)
    return result.content[0].text


if __name__ == "__main__":
    server = MCPServer("till")

    @server.tool()
    def payment_refund(amount: int) -> str:
        return Till(sys.argv[1]).pay(amount)

    server.run()
