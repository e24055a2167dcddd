"""200 agents forward receipts and race for approvals, while a server is killed and PostgreSQL crashes.

The rate is over the whole run, outages included. Agents, servers and database share this machine.
"""

from __future__ import annotations

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from gatepost.server.store import Database, open_database
from gatepost.server.store.accounts import Accounts
from gatepost.storage.ledger.chain import Chain, Row, seal, verify

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.postgres import Postgres, free_port

AGENTS, ROWS_IN_A_BATCH, SECONDS, TARGET = 200, 100, 25, 2000
BATCHES_BETWEEN_ASKS = 4
SECONDS_TO_FINISH = 20


class Server:
    def __init__(self, url: str, home: str) -> None:
        self.port, self._url, self._home = free_port(), url, home

    def start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "gatepost", "serve", "--port", str(self.port), "--database", self._url],
            env={"PATH": os.defpath, "HOME": self._home, "GATEPOST_HOME": self._home},
            cwd=self._home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # no terminal, so no login link
        )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + 30
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise SystemExit("a server did not start")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


class Client:
    """Bare HTTP, to leave the CPU to the servers. After a failure it tries the other server."""

    retries = 0

    def __init__(self, ports: list[int], token: str) -> None:
        self._ports, self._token = ports, token

    async def send(self, path: str, message: object = None, first: int = 0) -> Any:
        attempt = first
        while True:
            with suppress(OSError, asyncio.IncompleteReadError):
                status, body = await self._once(self._ports[attempt % 2], path, message)
                if status == 200:
                    return json.loads(body)
                if status != 503:
                    raise Refused(f"{path}: {status} {body.decode()}")
            attempt += 1
            Client.retries += 1
            await asyncio.sleep(0.2)

    async def _once(self, port: int, path: str, message: object) -> tuple[int, bytes]:
        method, body = ("GET", "") if message is None else ("POST", json.dumps(message))
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            writer.write(
                f"{method} /api/{path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
                f"Authorization: Bearer {self._token}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            return int(head.split()[1]), await reader.readexactly(length)


class Refused(Exception):
    pass


class Agent:
    def __init__(self, number: int, client: Client, approver: Client) -> None:
        self._number, self._client, self._approver = number, client, approver
        self.chain, self.seq, self.head = Chain(secrets.token_hex(16), 0, "0" * 64), 0, "0" * 64
        self.winners: list[int] = []  # how many claimers each approval let through

    async def work(self, until: float) -> None:
        for turn in count(self._number):
            if time.monotonic() > until:
                return
            await self._forward()
            if turn % BATCHES_BETWEEN_ASKS == 0:
                await self._ask()

    async def _forward(self) -> None:
        """A row that was acknowledged is never sent again, so a loss cannot heal unseen."""
        rows = [self._next_row() for _ in range(ROWS_IN_A_BATCH)]
        batch = {"chain": self.chain, "machine": f"machine-{self._number}", "rows": rows}
        await self._client.send("agent/receipts", batch, self._number)

    def _next_row(self) -> Row:
        self.seq += 1
        fields = (
            f'{{"host":"claude","tool":"Bash","call_id":"call-{self.seq}","cwd":"/home/ada/shop",'
            f'"action":"pytest -q tests/test_{self.seq}.py","verdict":"allow","reasons":[],'
            f'"project":"/home/ada/shop","digest":"{self.head}"}}'
        )
        now = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())
        row = Row(self.seq, now, f"session-{self._number}", "decided", fields)
        self.head = seal(self.chain, self.head, row)
        return row._replace(hash=self.head)

    async def _ask(self) -> None:
        request = secrets.token_hex(8)
        call = {"digest": request, "session": f"session-{self._number}", "project": None, "execution": ""}
        shown = {"host": "claude", "cwd": "/", "action": "deploy", "reasons": [], "loses": [], "details": []}
        claim = {**call, "scopes": [["call", request, "exactly this call"]]}
        filing = {**claim, **shown, "id": request, "may_join": True, "valid_for": 600}
        await self._client.send("agent/requests", filing, self._number)
        view = await self._approver.send(f"requests/{request}", first=self._number)
        try:
            await self._approver.send(f"requests/{request}/approve", {"digest": view["digest"]}, self._number)
        except Refused as error:
            if "already approved" not in str(error):  # by a try whose answer was lost
                raise
        claims = [self._client.send("agent/claims", {**claim, "id": f"{request}-{n}"}, n) for n in (0, 1)]
        self.winners.append(sum(map(bool, await asyncio.gather(*claims))))

    def lost(self, database: Database) -> int:
        rows = database.query(
            "SELECT r.seq, time, session, event, fields, hash FROM receipts r "
            "JOIN chains c ON c.number = r.chain WHERE c.id = ? ORDER BY r.seq",
            [self.chain.id],
        )
        return self.seq - verify(self.chain, map(Row._make, rows), self.seq).rows


def break_things(server: Server, postgres: Postgres) -> None:
    time.sleep(SECONDS / 4)
    server.kill()
    time.sleep(2)
    server.start()  # so that claims race across two processes again
    time.sleep(SECONDS / 4)
    postgres.restart(crash=True)


async def run(agents: list[Agent], server: Server, postgres: Postgres) -> float:
    began = time.monotonic()
    work = [agent.work(began + SECONDS) for agent in agents]
    async with asyncio.timeout(SECONDS + SECONDS_TO_FINISH):
        await asyncio.gather(asyncio.to_thread(break_things, server, postgres), *work)
    return time.monotonic() - began


def main() -> int:
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True))
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="gatepost-bench-"))
        database = stack.enter_context(closing(open_database(postgres.url)))
        servers = [Server(postgres.url, home) for _ in range(2)]
        for server in servers:
            server.start()
            stack.callback(server.kill)
        accounts, ports = Accounts(database), [server.port for server in servers]
        approver = Client(ports, accounts.issue_token("grace", "approver"))
        clients = [Client(ports, accounts.issue_token(f"agent-{n}", "agent")) for n in range(AGENTS)]
        agents = [Agent(n, client, approver) for n, client in enumerate(clients)]
        for server in servers:
            server.wait_until_ready()
        seconds = asyncio.run(run(agents, servers[0], postgres))
        lost = sum(agent.lost(database) for agent in agents)

    sent, winners = sum(agent.seq for agent in agents), [n for agent in agents for n in agent.winners]
    twice, never = winners.count(2), winners.count(0)
    print(f"{AGENTS} agents, 2 servers, one killed and PostgreSQL crashed: {Client.retries:,} retries")
    print(f"receipts: {sent:,} in {seconds:.1f} s, in batches of {ROWS_IN_A_BATCH}")
    print(f"receipts/s: {sent / seconds:,.0f} (target {TARGET:,})")
    print(f"lost receipts: {lost}")
    print(f"approvals raced: {len(winners)}; spent twice: {twice}; never spent: {never}")
    return 1 if lost or twice or never or not winners else 0


if __name__ == "__main__":
    sys.exit(main())
