import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from gatepost.storage.ledger import Ledger

# Root may write anywhere. The first reading loads the modules, which another user may be unable to reach.
COUNT_CALLS = """
import os, sys
from pathlib import Path
from gatepost.reports import readers
from gatepost.reports.records import RecordedCall

def count(path):
    return sum(isinstance(record, RecordedCall) for record in readers.read(path, lambda _: None))

original, backup = map(Path, sys.argv[1:])
count(original)
if os.geteuid() == 0:
    os.setgid(65534)
    os.setuid(65534)
assert not os.access(backup.parent, os.W_OK)
print(count(backup))
"""
HERMES = """
PRAGMA journal_mode = WAL;
CREATE TABLE sessions (id);
CREATE TABLE messages (session_id, role, content, tool_calls);
INSERT INTO messages VALUES ('s', 'assistant', '', '[{"id": "c", "function": {"name": "terminal"}}]');
"""


def ledger(path):
    opened = Ledger(path)
    opened.append("decided", "s", host="claude", tool="Bash", call_id="c", action="make")
    return opened


def hermes(path):
    database = sqlite3.connect(path)
    database.executescript(HERMES)
    return closing(database)


@pytest.mark.parametrize("was_in_use", [False, True])
@pytest.mark.parametrize("make", [ledger, hermes])
def test_a_backup_in_a_read_only_folder(tmp_path, make, was_in_use):
    original = tmp_path / "odd ?#% name.db"
    with tempfile.TemporaryDirectory() as folder:  # only its owner may enter `tmp_path`
        backup = Path(folder, original.name)
        with make(original):
            if was_in_use:
                for suffix in ("", "-wal"):
                    shutil.copyfile(f"{original}{suffix}", f"{backup}{suffix}")
        if not was_in_use:
            shutil.copyfile(original, backup)
        for file in backup.parent.iterdir():
            file.chmod(0o444)
        backup.parent.chmod(0o555)
        command = [sys.executable, "-c", COUNT_CALLS, original, backup]
        child = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (child.stdout, child.stderr) == ("1\n", "")
