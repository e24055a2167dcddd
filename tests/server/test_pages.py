"""The pages over a stand-in inbox, for rows and addresses that a well-behaved machine never produces."""

import asyncio
import re
from html import unescape
from types import SimpleNamespace

import pytest
from starlette.routing import Router

from gatepost.server.inbox import ChainGroup, ChainView, SessionView, Unavailable
from gatepost.server.pages import live, routes
from gatepost.server.pages.receipts import coloured

FIELDS = """seq time session event agent action reasons reason rationale error by outcome verdict answer cause
    failed request findings diff position path line kind message before after links machine altered grants
    rule""".split()
ODD = [None, True, 0, -1.5, float("nan"), 10**400, "", "<b>\u202e\ud800\0", "0001-01-01T00:00+23:00", [], {}]


class Rows:
    def __init__(self, rows):
        self.rows = rows

    def receipts(self, search):
        older = [row for row in self.rows if search.before is None or row["position"] < search.before]
        return older[: search.limit]

    def session(self, agent, session):
        return SessionView(session, agent, "claude", None, 0, None)

    def task(self, agent, session):
        return ""

    def snapshots(self, session):
        return None

    def chains(self, agent=None, offset=0, limit=500):
        return [
            ChainView("b", "two", "m", 3, "", "row 2 is gone"),
            ChainView("a", "one", "m", 3, "f" * 64, None),
        ]

    def chain_groups(self):
        return [ChainGroup("two", 1, 3, 1, 1, 1, 0), ChainGroup("one", 1, 3, 3, 1, 0, 0)]


def get(rows, path):
    path, _, query = path.partition("?")
    scope = {"type": "http", "method": "GET", "path": path, "query_string": query.encode(), "headers": []}
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(Router(routes(Rows(rows)))(scope, None, send))
    return SimpleNamespace(status_code=sent[0]["status"], text=sent[1]["body"].decode())


@pytest.mark.parametrize("path", ["/ledger", "/tests", "/session?id=s"])
def test_any_json_in_any_field_is_shown_as_text(path):
    for odd in ODD:
        for value in (odd, [odd], dict.fromkeys(FIELDS, odd), [dict.fromkeys(FIELDS, odd)]):
            page = get([dict.fromkeys(FIELDS, value) | {"<b>": value}, {}], path)
            assert page.status_code == 200
            assert not re.search("<b>|\u202e|\0", page.text)


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("/ledger?before=x", "before"),
        ("/ledger?before=-1", "before"),
        ("/tests?before=" + "9" * 19, "before"),
        ("/tests?before=%C2%B2", "before"),
        ("/ledger?event=a,b", "event"),
        ("/ledger?q=%00", "q"),
        ("/ledger?q=" + "x" * 2001, "q"),
        ("/ledger?since=soon", "since"),
        ("/ledger?q=" + "a+" * 21, "q"),
        ("/session", "id"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_value_is_named(path, named):
    page = get([], path)
    assert page.status_code == 400
    assert f"“{named}”" in page.text


@pytest.mark.parametrize("total", [0, 50, 51, 100, 120])
def test_paging_shows_each_row_once_and_keeps_the_search(total):
    rows = [{"seq": number, "position": number} for number in range(total, 0, -1)]
    path, seen = "/ledger?q=a%26b&event=decided", []
    while path:
        assert "q=a%26b&event=decided" in path
        page = get(rows, path).text
        assert total == 0 or "in full" in page
        seen += map(int, re.findall(r"Row (\d+) in full", page))
        older = re.search(r'rel="next" href="([^"]+)"', page)
        path = older and unescape(older[1])
    assert seen == list(range(total, 0, -1))


def test_a_broken_chain_comes_first():
    assert "row 2 is gone" in get([], "/ledger").text
    page = get([], "/chains").text
    assert page.index("1 chain broken") < page.index("Row 2 is gone") < page.index("f" * 64)


def test_a_removed_comment_is_not_taken_for_a_file_header():
    diff = "--- a/t.sql\n+++ b/t.sql\n@@ -1,2 +1,2 @@\n--- check\n+ok\u2028-no\n same\n"
    assert [kind for kind, _ in coloured(diff)] == ["file", "file", "hunk", "removed", "added", "same"]


class Changes:
    def __init__(self, fails=False):
        self.fails = fails

    async def changed(self, mark, seconds):
        if self.fails:
            raise Unavailable("down")
        await asyncio.sleep(0 if mark == -1 else seconds)
        return 7


@pytest.mark.parametrize(("fails", "told"), [(False, "changed"), (True, "unavailable")])
def test_a_stream_speaks_at_once_and_ends(fails, told):
    async def whole():
        return "".join([each async for each in live.events(Changes(fails), lifetime=0.2)])

    assert re.findall(r"data: (\w+)", asyncio.run(whole())) == [told]
