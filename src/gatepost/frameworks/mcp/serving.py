"""The server's process, from its start to our exit status."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from gatepost.core.text import visible
from gatepost.frameworks.mcp.peers import Client, Peer
from gatepost.frameworks.mcp.pipes import TOO_LONG, Writer, read_lines
from gatepost.frameworks.mcp.relay import Relay

SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_SECONDS_FOR_LAST_CALLS = 30
SECONDS_TO_END = 3
_SECONDS_TO_EXPLAIN = 1


async def serve(argv: Sequence[str], session: str) -> int:
    """Relays between our standard streams and the server's. Returns its exit status, as a shell would."""
    (its_input, ours), (its_output, theirs) = os.pipe(), os.pipe()
    to_server = Writer(open(ours, "wb", buffering=0))  # noqa: SIM115
    relay = Relay(session, Client(Writer(sys.stdout.buffer)), Peer(to_server))
    name = f"the MCP server `{visible(argv[0])}`"
    try:
        process = await asyncio.create_subprocess_exec(*argv, stdin=its_input, stdout=theirs)
    except OSError as error:
        await relay.lose_server(problem := f"{name} cannot start: {error.strerror}")
        await _explain(problem, asyncio.create_task(hear_client(relay)))
        return 127 if isinstance(error, FileNotFoundError) else 126
    finally:
        os.close(its_input)
        os.close(theirs)
    client = asyncio.create_task(hear_client(relay))
    server = asyncio.create_task(_hear_server(relay, its_output))
    status, was_asked = await _outlive(process, to_server, client, server)
    await asyncio.wait([server], timeout=SECONDS_TO_END)  # a child of its own may hold the pipe open
    fault = server.result() if server.done() else ""
    how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    await relay.lose_server(problem := f"{name} {fault or how}")
    if fault or not was_asked:
        await _explain(problem, client)
    elif status > 0:
        print(f"gatepost: {problem}", file=sys.stderr)
    return 1 if fault else status if status >= 0 else 128 - status


async def hear_client(relay: Relay) -> None:
    async for line in read_lines(sys.stdin.fileno()):
        await relay.from_client(line)
    await relay.lose_client(_SECONDS_FOR_LAST_CALLS)


async def _hear_server(relay: Relay, descriptor: int) -> str:
    """Returns its fault, if any. We cannot tell whose response a dropped line was, so that is the end."""
    async for line in read_lines(descriptor):
        if line is None:
            return f"was stopped ({TOO_LONG})"
        await relay.from_server(line)
    return ""


async def _outlive(
    process: asyncio.subprocess.Process,
    its_input: Writer,
    client: asyncio.Task[None],
    server: asyncio.Task[str],
) -> tuple[int, bool]:
    """Returns the status, and whether the client or a signal asked for the end."""
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()

    def send(number: int) -> None:
        with suppress(ProcessLookupError):
            process.send_signal(number)

    def pass_on(number: int) -> None:
        signalled.set()
        send(number)

    for number in SIGNALS:
        loop.add_signal_handler(number, pass_on, number)
    ended, told = asyncio.create_task(process.wait()), asyncio.create_task(signalled.wait())
    await asyncio.wait([ended, told, client, server], return_when=asyncio.FIRST_COMPLETED)
    was_asked = signalled.is_set() or client.done()
    if not signalled.is_set():
        its_input.close()
    for number in (signal.SIGTERM, signal.SIGKILL):
        await asyncio.wait([ended], timeout=SECONDS_TO_END)
        send(number)
    for number in SIGNALS:
        loop.remove_signal_handler(number)
    return await ended, was_asked


async def _explain(problem: str, client: asyncio.Task[None]) -> None:
    """Stays a moment, so that a request already on its way gets the reason and not a closed pipe."""
    print(f"gatepost: {problem}", file=sys.stderr)
    await asyncio.wait([client], timeout=_SECONDS_TO_EXPLAIN)
