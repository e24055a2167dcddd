"""Drivers, object mappers and data frames. A project wraps these, so most are told by the method alone."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.languages.libraries import files
from gatepost.effects.languages.libraries.packages import Role, role_of
from gatepost.effects.languages.sql.statements import read_sql
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import Symbol, Value, as_text, contents, made_from

_RUNS_SQL = frozenset(
    """execute executemany executescript execdriversql executesql execsql query exec run raw do prepare sql
    command unsafe executeraw executerawunsafe queryraw queryrawunsafe statement unprepared none
    executestatement startqueryexecution executequery queryandwait""".split()
)
_TAKES_A_CONNECTION = frozenset("dbexecute dbsendquery dbgetquery mysqliquery pgquery".split())
_STATEMENT = "sql query statement Sql QueryString Statement"
_CHANGING_SQL = r"""(?isx) \b( drop\s+\w+\s | truncate\s | delete\s+from\s | alter\s+table\s
    | update\s+\S+\s+set\s | insert\s+overwrite\s | (grant|revoke)\s
    | (create|alter)\s+(user|role|login|group|default)\s | owner\s+to\s | reassign\s+owned\s )"""
_DATABASE_FILE = r"(?:sqlite[+\w]*:///)?(?:file:)?([^\s?:]+\.db)(?:\?.*)?"
_REPLACING_SQL = r"(?i)\bor\s+replace\s+table\s"  # in a local file, the usual way to store a result
_DROPS = frozenset(
    """dropdatabase dropcollection dropall droptable droptables droptableifexists dropschema dropkeyspace
    dropschemaifexists dropallschemas dropalltables dropifexists cleardatabase truncatetable flushall flushdb
    destroyall deleteall deletemany updatemany updateall obliterate deletefrom dbremovetable
    findbyidanddelete findoneanddelete""".split()
)
_QUERY_THAT_DESTROYS = r"""(?x)
      ^[^…].*\.objects(\.\w+)*\.delete$ | \.objects(\.(all|filter|exclude))*\.update$  # Django
    | (session|\b[A-Z]\w*)\.query(\.(filter|filter_by|where))*\.(delete|update)$  # SQLAlchemy
    | \.(__table__|Table)\.drop$
    | \.(delete|update)(\.where)?\.execute$  # Peewee, Kysely, TypeORM
    | (^|\.)knex(\.\w+)*\.(del|delete|update)$ | \.migrate\.(rollback|down)$
    | (?i:sequelize)\.drop$
    | ^(DB|Sequel)(\.[\w…]+)*\.delete$  # Laravel, Sequel
    | \.(db\.\w+|collection)\.drop$  # MongoDB
    | \.control\.purge$  # Celery"""
_STATEMENT_THAT_DESTROYS = r"(^sql(alchemy|model)\.|\.__table__\.)(delete|update)\b"
# The options with which a method empties what it writes to.
_REPLACES_WITH = {"sync": "force", "destroy": "where truncate", "truncate": "cascade restartIdentity"}
_SPARK_FORMATS = frozenset("parquet csv json orc text save".split())
_WRITES_A_TABLE = frozenset("tosql togbq writedatabase dbwritetable writepandas".split())


def use_database(use: Use, symbol: Symbol, role: Role | None) -> bool:
    """Whether the method is a database's."""
    plain = use.method.replace("_", "").lstrip("$").lower()
    if role is Role.SQL_FILE or use.method == "create_engine":
        _read_files(use)
    if plain in _TAKES_A_CONNECTION:
        _run_sql(use.given(use.arguments[1:]), symbol, role)
    elif (plain in _RUNS_SQL and isinstance(symbol.source, Symbol)) or use.name == "postgres":
        _run_sql(use, symbol, role)
    if plain in _WRITES_A_TABLE and _replaces(use):
        _replace_table(use)
    elif ".write." in use.name and use.method in _SPARK_FORMATS and _is_set_to_overwrite(use, symbol):
        files.writes(use)
    elif "." in use.name and (plain in _DROPS or _destroys(use, symbol)) and not _is_a_cache(use, role):
        use.note(Kind.DATABASE)
    else:
        return False
    return True


def _read_files(use: Use) -> None:
    """To open an embedded database is to read it, whatever is then asked of it."""
    for address in use.texts(0, "database filename url"):
        if found := re.fullmatch(_DATABASE_FILE, address):
            use.call.read(found[1])


def _is_a_cache(use: Use, role: Role | None) -> bool:
    return role is None and use.method == "flushAll" and "cache" in use.name.lower()


def _destroys(use: Use, symbol: Symbol) -> bool:
    is_told_to = use.option(_REPLACES_WITH.get(use.method, "")) not in (None, 0)
    if is_told_to and not isinstance(use.value(0), str | list):
        return True
    if use.method in ("saveAsTable", "insertInto"):
        return _is_set_to_overwrite(use, symbol)
    if use.method == "command" and role_of(use.name) is Role.STORE:  # MongoDB's
        return "".join(use.texts(0)).lower() in (*_DROPS, "drop")
    if use.method == "truncate" and not use.evaluator.language.is_python and not use.arguments:
        return isinstance(symbol.source, Symbol)
    if isinstance(first := use.value(0), Symbol):
        if use.name.endswith(("db.delete", "db.session.delete")):
            return True
        if use.method == "execute" and re.search(_STATEMENT_THAT_DESTROYS, first.name):
            return True
    if use.method == "synchronize" and not use.evaluator.language.is_python:  # TypeORM
        return use.arguments == [1]
    return bool(re.search(_QUERY_THAT_DESTROYS, use.name))


def _is_set_to_overwrite(use: Use, writer: Symbol) -> bool:
    return "overwrite" in contents(writer, use.named).split() or use.option("overwrite") == 1


def _run_sql(use: Use, connection: Symbol, role: Role | None) -> None:
    """Only what looks like a change is parsed, for these methods have common names."""
    statement = use.value(0, _STATEMENT)
    for text in [contents(statement)] if isinstance(statement, Symbol) else use.texts(0, _STATEMENT):
        if role is Role.SQL_SERVER and re.search(r"(?is)^\s*match\b.*\sdelete\s", text):  # Cypher
            use.note(Kind.DATABASE)
        elif role is not Role.SQL_FILE:
            if re.search(_CHANGING_SQL, text) or re.search(_REPLACING_SQL, text):
                read_sql(use.call, text)
        elif re.search(_CHANGING_SQL, text) and use.name.rpartition(".")[0] != "duckdb":  # that is in memory
            use.call.run(["sqlite3", "--", _first_text(connection) or made_from(), text])


def _replaces(use: Use) -> bool:
    return use.option("if_exists if_table_exists") == "replace" or use.option("overwrite") == 1


def _replace_table(use: Use) -> None:
    """A table in a local file is a data frame's output like any other file."""
    connection = use.value(0 if use.method == "dbWriteTable" else 1, "con connection")
    address = _first_text(connection)
    is_a_file = isinstance(connection, Symbol) and role_of(connection.name) is Role.SQL_FILE
    if is_a_file or address.startswith("sqlite:///") or "SQLite" in as_text(connection):
        files.write(use.call, address.removeprefix("sqlite:///"), made_from(connection))
    else:
        use.note(Kind.DATABASE)


def _first_text(value: Value) -> str:
    return contents(value).partition(" ")[0]
