# ruff: noqa: F401, F811 - fixtures are imported
import asyncio
import sys
import threading
import time
from contextlib import closing
from functools import partial

import pytest
from support.store import Store, peer, postgres, race, sealed, store, url

from gatepost.core.errors import GatepostError
from gatepost.server.inbox import Unavailable
from gatepost.server.store import open_database


def test_servers_may_start_at_once(url):
    for database in race(*[partial(open_database, url)] * 6):
        assert database.query("SELECT count(*) FROM credentials") == [(0,)]
        database.close()


def test_a_newer_schema_is_refused(store, url):
    with store.database.transaction() as tx:
        tx.execute("INSERT INTO migrations VALUES (?)", [999])
    with pytest.raises(GatepostError, match="newer Gatepost"):
        open_database(url)


def test_a_file_is_private(tmp_path):
    with closing(open_database(str(tmp_path / "new/team.db"))):
        assert all(path.stat().st_mode & 0o077 == 0 for path in tmp_path.rglob("*"))


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "notes").write_text("words " * 100)
    with pytest.raises(Unavailable, match="notes"):
        open_database(str(tmp_path / "notes"))


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "gatepost.server.store.postgres", raising=False)
    with pytest.raises(GatepostError, match=r"gatepost\[postgres\] with: .*pip install .*(psycopg|postgres)"):
        open_database("postgresql:///gatepost")


def test_waiters_wake_for_another_servers_answer_and_hold_no_threads(store, peer):
    standing = store.ada.file()
    question = {"requests": {standing["id"]: "pending"}, "pauses": [], "wait": 20}

    async def scenario():
        mark = await peer.inbox.changed(-1, 20)
        assert await store.inbox.changed(mark, 0.01) == mark
        threads = threading.active_count()
        waiters = asyncio.gather(
            peer.inbox.changed(mark, 20), *[peer.ada.post("news", question) for _ in range(80)]
        )
        await asyncio.sleep(0.3)
        assert threading.active_count() - threads < 40
        store.inbox.approve(*store.shown(standing), "grace")
        new_mark, *answers = await asyncio.wait_for(waiters, 3)
        assert new_mark != mark
        assert {news["requests"][0]["state"] for _, news in answers} == {"approved"}

    asyncio.run(scenario())


@pytest.mark.slow
def test_it_recovers_from_a_restart_and_listens_again(postgres):
    store = Store(postgres.new_database())

    async def scenario():
        mark = await store.inbox.changed(-1, 0)
        postgres.stop()
        with pytest.raises(Unavailable) as caught:
            store.inbox.pending()
        assert postgres.password not in str(caught.value)
        postgres.start()
        race(*[store.inbox.pending] * 4)
        postgres.restart()  # with connections in the pool
        waiter = asyncio.create_task(store.inbox.changed(mark, 20))
        await asyncio.sleep(1)
        await asyncio.to_thread(store.ada.file)
        assert await asyncio.wait_for(waiter, 2) != mark

    with closing(store.database):
        asyncio.run(scenario())


@pytest.mark.slow
@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz", "hun/hunter2", "hun@hunter2"])
def test_an_error_never_holds_the_password(postgres, password):
    with pytest.raises(GatepostError) as caught:
        open_database(postgres.url.replace(postgres.password, password))
    assert "hunter2" not in str(caught.value)


@pytest.mark.slow
def test_one_chain_does_not_wait_for_another(postgres):
    from gatepost.server.store import chains

    store = Store(postgres.new_database())
    chain, rows = sealed(("s1", "opened", {}))
    with closing(store.database), store.database.transaction() as tx:
        chains.receive(tx, "ada", {"chain": chain, "machine": "", "rows": rows})
        began = time.monotonic()
        assert store.ada.forward(*sealed(("s1", "opened", {}), name="c2")) == 1
        assert time.monotonic() - began < 10
