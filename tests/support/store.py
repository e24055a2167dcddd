"""A team's store on each database, and machines that talk to it through the agents' routes."""

import asyncio
import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.requests import Request

from gatepost.server.agent_api import routes
from gatepost.server.store import TeamInbox, open_database
from gatepost.storage.ledger.chain import Chain, Row, seal

CALL = {
    "digest": "d1",
    "session": "s1",
    "project": "/p",
    "scopes": [["delete", "/data", "delete /data"]],
    "execution": "",
}
FILING = CALL | {
    "may_join": True,
    "host": "claude",
    "cwd": "/p",
    "action": "tidy /data",
    "reasons": [{"rule": "outside", "message": "This would delete /data."}],
    "loses": [],
    "details": [["Options", ["a"]]],
    "valid_for": 60,
}


class Machine:
    def __init__(self, store, name):
        self._name = name
        self._endpoints = {route.path: route.endpoint for route in routes(store.database, store.inbox)}

    async def post(self, route, message):
        body = message if isinstance(message, bytes) else json.dumps(message).encode()

        async def receive():
            return {"type": "http.request", "body": body}

        request = Request({"type": "http", "state": {"agent": self._name}}, receive)
        response = await self._endpoints[f"/api/agent/{route}"](request)
        return response.status_code, json.loads(response.body)

    def send(self, route, message, status=200):
        answered, answer = asyncio.run(self.post(route, message))
        assert answered == status, answer
        return answer

    def file(self, **changes):
        return self.send("requests", FILING | {"id": secrets.token_hex(6)} | changes)

    def claim(self, **changes):
        return self.send("claims", CALL | {"id": secrets.token_hex(6)} | changes)

    def forward(self, chain, rows):
        return self.send("receipts", {"chain": chain, "machine": "laptop", "rows": rows})["seq"]

    def news(self, requests=(), pauses=()):
        return self.send("news", {"requests": dict(requests), "pauses": pauses, "wait": 0})


class Store:
    """What one server process holds."""

    def __init__(self, url):
        self.database = open_database(url)
        self.inbox = TeamInbox(self.database)
        self.ada, self.bob = Machine(self, "ada"), Machine(self, "bob")

    def shown(self, standing):
        return standing["id"], self.inbox.request(standing["id"]).digest

    def approved(self, machine=None, **changes):
        standing = (machine or self.ada).file(**changes)
        self.inbox.approve(*self.shown(standing), "grace")
        return standing["id"]


def sealed(*entries, name="c1"):
    """A chain and its rows, from each row's session, event and fields."""
    chain, rows = Chain(name, 0, "0" * 64), []
    for seq, (session, event, fields) in enumerate(entries, 1):
        text = fields if isinstance(fields, str) else json.dumps(fields, ensure_ascii=False)
        row = Row(seq, f"2020-01-01T00:00:{seq % 60:02}.000Z", session, event, text)
        rows.append(row._replace(hash=seal(chain, rows[-1].hash if rows else chain.anchor_hash, row)))
    return chain, rows


def race(*calls):
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@pytest.fixture(scope="session")
def postgres():
    from support.postgres import Postgres  # `make test` does without psycopg

    with Postgres() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite://{tmp_path}/team.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def store(url):
    opened = Store(url)
    yield opened
    opened.database.close()


@pytest.fixture
def peer(url):
    """Another server on the same database."""
    opened = Store(url)
    yield opened
    opened.database.close()
