"""The sets of files that earlier versions wrote, and how to move one into a test's own folder."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

SETS = sorted(facts.parent for facts in Path(__file__).parents[1].glob("storage/formats/*/facts.json"))
PROJECT = "/tmp/fixture/home/project"
_COLUMNS = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"


def unpack(packed, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(gzip.decompress(packed.read_bytes()))
    return file


def edit(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


def relocate(file, project):
    """So that what the file holds is restored to `project`. It works on any format, and changes none."""

    def moved(value):
        if isinstance(value, bytes):
            return value.replace(PROJECT.encode(), bytes(project))
        return value.replace(PROJECT, str(project))

    with closing(sqlite3.connect(file)) as database, database:
        database.create_function("moved", 1, moved)
        for table, column in database.execute(_COLUMNS).fetchall():
            holds_it = f"instr(CAST({column} AS BLOB), ?)"
            database.execute(
                f"UPDATE {table} SET {column} = moved({column}) WHERE {holds_it}", [PROJECT.encode()]
            )
