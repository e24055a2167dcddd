"""Writes a set of stored files with whichever Gatepost is importable. Add a set when a format changes.

    PYTHONPATH=src python tests/storage/formats/write_fixture.py tests/storage/formats/NAME

Never write a set again: it stands for what users have on disk. The calls are judged, never executed:
this script makes the changes of the session `night` itself, in its own folder.
"""

import gzip
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import gatepost
from gatepost.core.causes import PauseCause
from gatepost.core.requests import Grant, Scope
from gatepost.gate.breakers import pauses
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.requests import RequestTables
from gatepost.storage.ledger.session_state import SessionState

ROOT = Path("/tmp/fixture")
PROJECT, STATE = ROOT / "home/project", ROOT / "state"
SOURCE = str(Path(gatepost.__file__).resolve().parents[1])


def run(*argv, stdin=""):
    return subprocess.run(argv, input=stdin, text=True, check=True, capture_output=True).stdout


def hook(event, command=None, session="s1"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}} if command else {"source": "startup"}
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(PROJECT), **call}
    run(sys.executable, "-m", "gatepost", "hook", "claude", stdin=json.dumps(payload))


def night():
    """A session that edits, deletes, creates, stages and commits, for `undo --session` to take back."""
    (PROJECT / "app.py").write_text("committed = 1\n")
    run("git", "add", "app.py")
    run("git", "commit", "--message=Before")
    tip = run("git", "rev-parse", "HEAD").strip()
    (PROJECT / "plan.txt").write_text("staged\n")
    run("git", "add", "plan.txt")
    (PROJECT / "plan.txt").write_text("on disk\n")
    (PROJECT / "long.txt").write_text("".join(f"line {n}\n" for n in range(5000)))  # more than one chunk
    (PROJECT / "long.txt").chmod(0o600)
    hook("PreToolUse", "python3 tidy.py", "night")
    (PROJECT / "app.py").write_text("edited = 2\n")
    (PROJECT / "long.txt").unlink()
    (PROJECT / "made").mkdir()
    (PROJECT / "made/new.txt").write_text("new\n")
    hook("PostToolUse", "python3 tidy.py", "night")
    hook("PreToolUse", "git commit -am Night", "night")
    run("git", "commit", "-am", "Night")
    hook("PostToolUse", "git commit -am Night", "night")
    return tip


def work():
    (PROJECT / "test_app.py").write_text("def test_app():\n    assert 1 + 1 == 2\n")
    run("git", "init", "--initial-branch=main", "--template=")
    run("git", "config", "user.name", "Fixture")
    run("git", "config", "user.email", "fixture@example.invalid")
    (PROJECT / "notes").mkdir()
    (PROJECT / "notes/café.sh").write_bytes(b"\x00\xffunsaved\r\n")
    (PROJECT / "notes/café.sh").chmod(0o750)
    (PROJECT / "notes/link").symlink_to("café.sh")
    hook("SessionStart")
    hook("PreToolUse", "rm -r notes")
    hook("PostToolUse", "rm -r notes")
    tip = night()
    hook("PreToolUse", "git push --force origin main")
    gatepost.Gate("s2").call("get_total", {"n": 2}, lambda n: n * 21, call_id="c1")
    shop = gatepost.Gate("shop", lambda _: True)
    shop.call("payment_refund", {"amount": Decimal("9.50")}, lambda amount: "paid", call_id="typed")
    shop.call(
        "payment_refund",
        {"amount": 5, "client": object()},
        lambda **_: "paid",
        call_id="client",
        ignore=["client"],
    )
    gatepost.Gate("alice").call("delete_account", {}, dict, call_id="approved")
    gatepost.Gate("alice").answer("approved", True)
    with Ledger(STATE / "ledger.db") as ledger, ledger.transaction():
        scope = Scope("write", "/srv/data", "write /srv/data")
        RequestTables(ledger).save_grant(Grant("grant-1", 0, time.time() + 3600, str(PROJECT), (), [scope]))
        pauses.begin(ledger, "s3", PauseCause.FAILURES, "It kept failing.", SessionState(0))
        found = ledger.verify()
        return {"head": found.head, "rows": found.rows, "time": time.time(), "commit_before_night": tip}


def archive():
    from gatepost.storage.ledger import pruning

    with Ledger(STATE / "ledger.db") as ledger:
        stretch = pruning.plan(ledger, 2)
        pruning.prune(ledger, str(STATE / "archive"), stretch)
    return {"archived_head": stretch.last_hash}


def serve():
    from gatepost.server.store import chains
    from gatepost.server.store.accounts import Accounts
    from gatepost.server.store.database import open_database
    from gatepost.server.store.passkeys import Passkey, PasskeyStore

    with closing(open_database(str(STATE / "server.db"))) as database, Ledger(STATE / "ledger.db") as ledger:
        token = Accounts(database).issue_token("build-01", "agent")
        passkeys = PasskeyStore(database)
        passkeys.add(Passkey("ab" * 32, "ada", "Phone", "01", "a5", "https://gate.example.com", 1, 7, True))
        passkeys.set_required(True)
        with database.transaction() as tx:
            batch = {"chain": ledger.chain(), "machine": "fixture", "rows": list(ledger.rows())}
            chains.receive(tx, "build-01", batch)
    return {"token_for_this_file_only": token, "passkeys": [["ada", "Phone", 7, True]]}


def pack(target):
    for file in STATE.rglob("*.db"):
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        data = file.read_bytes()
        assert SOURCE.encode() not in data and os.uname().nodename.encode() not in data, file
        packed = target / f"{file.relative_to(STATE)}.gz"
        packed.parent.mkdir(exist_ok=True)
        packed.write_bytes(gzip.compress(data, mtime=0))
    with tarfile.open(target / "project.tgz", "w:gz") as project:  # a journal leads back from what is there
        project.add(
            PROJECT, ".", filter=lambda each: each.replace(uid=0, gid=0, uname="", gname="", deep=False)
        )


def main(target):
    target.mkdir()
    ROOT.mkdir()
    try:
        PROJECT.mkdir(parents=True)
        os.chdir(PROJECT)
        os.environ.clear()
        os.environ.update(HOME=str(PROJECT.parent), GATEPOST_HOME=str(STATE), PYTHONPATH=SOURCE)
        os.environ.update(PATH="/usr/local/bin:/usr/bin:/bin", CLAUDE_CODE_SESSION_ATTENDED="0")
        os.environ.update(GATEPOST_SERVICE="off")
        socket.gethostname = lambda: "fixture"
        facts = work() | serve() | archive()
        pack(target)
        (target / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
