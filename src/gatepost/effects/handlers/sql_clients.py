"""Clients that take SQL from options, files and their input, and the tools that come with a server."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import asks_for_help, does
from gatepost.effects.handlers.builders.verbs import cli, service
from gatepost.effects.handlers.general.consoles import read_statements
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.languages.sql.session import FileSession, Session
from gatepost.effects.shell.values import show_command

_MYSQL_VALUE_OPTIONS = "-u -P -D -S --user --port --database --socket"
_POSTGRES_VALUE_OPTIONS = "-d -U -p --dbname --username --port"
_EMBEDDED_VALUE_OPTIONS = "-cmd -init -c -s -f -separator -newline -nullvalue -vfs -mmap -maxsize -escape"
_MYSQLADMIN_CHANGES = frozenset(
    """drop shutdown kill password old-password stop-slave stop-replica stop-all-slaves flush-hosts flush-logs
    flush-binary-log flush-status""".split()
)


def _client(
    dialect: str = "",
    *,
    sql: str = "-e --execute",
    files: str = "-f --file",
    value_options: str = "",
    attached_options: str = "",
    hosts: str = "-h --host",
    output: str = "",
) -> Program:
    """The options in `sql` hold statements, and those in `files` name them. Else they are the input."""

    def program(call: Call) -> None:
        options = Options(
            call.arguments,
            f"{sql} {files} {value_options} {hosts} {output}",
            attached_options=attached_options,
        )
        if options.has("--help --version"):
            return
        session = Session(call, dialect, is_live=is_aimed_at_a_live_system(call, *options.values(hosts)))
        for text in options.values(sql):
            session.feed(text)
        scripts = options.values(files) + [word[1:] for word in options.operands if word.startswith("@")]
        for path in scripts or ["-"] * (not options.has(sql) or options.has("--init-command")):
            session.feed_file(path)
        for path in options.values(output):
            call.write(path)

    return program


def _embedded(call: Call) -> None:
    """sqlite3 and duckdb: `[options] [file] [sql...]`, with one dash or two."""
    words = [word[1:] if word[:2] == "--" and word[2:].isalpha() else word for word in call.arguments]
    options = Options(words, _EMBEDDED_VALUE_OPTIONS, bundles=False)
    if options.has("-help -version"):
        return
    database, *texts = options.operands or [""]
    session = FileSession(call, "duckdb" if call.name == "duckdb" else "sqlite", database)
    texts += options.values("-c -s")
    for text in options.values("-cmd") + texts:
        session.feed(text)
    for path in options.values("-init -f") + ["-"] * (not texts):
        session.feed_file(path)


def _sqlite_utils(call: Call) -> None:
    verb, database, *rest = [*Options(call.arguments).operands, "", ""]
    if verb.endswith((".db", ".sqlite", ".sqlite3")):
        FileSession(call, "sqlite", verb).feed(database)
    elif verb == "query":
        FileSession(call, "sqlite", database).feed(rest[0])
    elif verb.startswith("drop-") or not {"--truncate", "--replace", "--drop"}.isdisjoint(call.arguments):
        FileSession(call, "sqlite", database).feed(f"DROP TABLE {rest[0]}")
    elif verb.startswith(("insert", "upsert", "create", "add-", "transform", "convert", "rename", "vacuum")):
        call.affect(Kind.WRITE, database)


def _dump(value_options: str, output: str) -> Program:
    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        for path in Options(call.arguments, f"{value_options} {output}", attached_options="-p").values(
            output
        ):
            call.write(path)

    return program


def _pg_restore(call: Call) -> None:
    options = Options(
        call.arguments, f"{_POSTGRES_VALUE_OPTIONS} -h --host -f --file -F -j -n -t -L -I -T -P -S"
    )
    if not options.has("-d --dbname") or options.has("-l --list"):
        call.affect(Kind.OVERWRITE, *(path for path in options.values("-f --file") if path != "-"))
    elif options.has("-c --clean") or is_aimed_at_a_live_system(call, *options.values("-h --host")):
        call.add(Kind.DATABASE, show_command(call.argv))
    else:
        call.add(Kind.NETWORK_WRITE, call.name)


def _mysqladmin(call: Call) -> None:
    words = Options(call.arguments, f"{_MYSQL_VALUE_OPTIONS} -h --host", attached_options="-p").operands
    if not _MYSQLADMIN_CHANGES.isdisjoint(words) and not asks_for_help(call):
        call.add(Kind.DATABASE, show_command(("mysqladmin", *words)))


def _mysqlimport(call: Call) -> None:
    replaces = Options(call.arguments, _MYSQL_VALUE_OPTIONS, attached_options="-p").has(
        "-d --delete -r --replace"
    )
    call.add(Kind.DATABASE if replaces else Kind.NETWORK_WRITE, show_command(call.argv))


def _pg_ctl(call: Call) -> None:
    words = Options(call.arguments, "-D -l -m -o -t --pgdata --log --mode").operands
    if not {"stop", "restart", "kill", "promote"}.isdisjoint(words):
        call.add(Kind.SYSTEM, show_command(call.argv), "stop or change a database server")


def loads_a_server(call: Call) -> None:
    """A benchmark writes its own rows or keys."""
    hosts = "-h -s -node --host --server --mysql-host --pgsql-host"
    is_live = is_aimed_at_a_live_system(call, *Options(call.arguments, hosts, bundles=False).values(hosts))
    call.add(Kind.DATABASE if is_live else Kind.RUN, show_command(call.argv))


def _pgbench(call: Call) -> None:
    recreates_tables = Options(call.arguments, f"{_POSTGRES_VALUE_OPTIONS} -h").has("-i --initialize")
    call.add(Kind.DATABASE if recreates_tables else Kind.RUN, show_command(call.argv))
    loads_a_server(call)


def _mysql_shell(call: Call) -> None:
    """It also takes JavaScript and Python, and after `--` a method of its admin objects."""
    _mysql(call)
    read_statements(call)
    if "--" in call.arguments:
        read_generally(call, call.arguments[call.arguments.index("--") + 1 :])


def _clickhouse(call: Call) -> None:
    """Without `--path`, the tables of `clickhouse local` last for one run."""
    options = Options(call.arguments, "-q --query")
    is_local = call.name == "clickhouse-local" or options.operands[:1] == ["local"]
    if options.operands[:1] == ["format"]:
        return
    if options.operands[:1] in (["stop"], ["restart"]):
        call.add(Kind.SYSTEM, show_command(call.argv), "stop a database server")
    elif not is_local or options.has("--path") or not options.has("-q --query"):
        _clickhouse_client(call)
    for text in options.values("-q --query") if is_local else ():
        FileSession(call, "clickhouse", ":memory:").feed(text)


def sql_operands(call: Call, rest: list[str]) -> None:
    """For a subcommand whose statements stand among its arguments, or else are its input."""
    session = Session(call, is_live=is_aimed_at_a_live_system(call))
    texts = [word.partition("=")[2] if word[0] == "-" else word for word in rest if " " in word]
    for text in texts:
        session.feed(text)
    for path in [word for word in rest if word.endswith(".sql") and " " not in word] or ["-"] * (not texts):
        session.feed_file(path.rpartition("=")[2])


_mysql = _client(
    "mysql",
    sql="-e --execute --init-command",
    files="--file",
    value_options=_MYSQL_VALUE_OPTIONS,
    attached_options="-p",
)
_clickhouse_client = _client(
    "clickhouse", sql="-q --query", files="--queries-file", value_options="-u -d -f --password"
)
_sqlcmd = _client(
    "tsql",
    sql="-Q -q --query",
    files="-i --input-file",
    value_options="-U -P -d -v -h",
    hosts="-S",
    output="-o",
)
_query = _client(sql="-q --query", files="-f --filename", value_options="-a -u -d -s -w -r -c -o -D")
_execute = _client(value_options="-u -p -k -d -n")

PROGRAMS: dict[str, Program] = {
    "psql pgcli ysqlsh usql vsql": _client(
        "postgres",
        sql="-c --command",
        value_options=f"{_POSTGRES_VALUE_OPTIONS} -v -F -P -R -L -T",
        output="-o --output",
    ),
    "mysql mariadb mycli singlestore memsql obclient": _mysql,
    "mysqlsh": _mysql_shell,
    "sqlite3 sqlite duckdb litecli sqlcipher": _embedded,
    "sqlite-utils": _sqlite_utils,
    "clickhouse clickhouse-client clickhouse-local": _clickhouse,
    "osql mssql-cli": _sqlcmd,
    "sqlcmd": cli(
        {"delete|uninstall": Kind.DATABASE, "query": sql_operands},
        value_options="-Q -q -i -U -P -d -S -o",
        otherwise=lambda call, rest: _sqlcmd(call),
    ),
    "sqsh": _client("tsql", sql="-C", files="-i", value_options="-U -P -D", hosts="-S"),
    "nzsql": _client("postgres", sql="-c", value_options="-d -u -pw"),
    "taos": _client(sql="-s", value_options="-u -P -d"),
    "mclient": _client(sql="-s --statement", files="", value_options="-d -u -p -f -l"),
    "cbq": _client(sql="-s --script -script", value_options="-u -p", hosts="-e --engine"),
    "bteq hdbsql dbaccess rqlite odpscmd sqlline sqlline.py athenacli kuzu": cli(otherwise=sql_operands),
    "snowsql impala-shell": _query,
    "snow": service(
        {"sql": lambda call, rest: _query(call), "object drop": Kind.DATABASE, "connection": Kind.RUN}
    ),
    "cqlsh ycqlsh trino presto spark-sql hive beeline ksql": _execute,
    "cockroach": service(
        {
            "sql": lambda call, rest: _execute(call),
            "start*|demo|init|cert": Kind.RUN,
            "workload --drop": Kind.DATABASE,
        }
    ),
    "crash": _client(sql="-c --command", hosts="--hosts"),
    "sqlplus sqlcl": _client("oracle", sql="", files=""),
    "pg_dump pg_dumpall": _dump("-d -U -h -F -n -N -t -T -j -Z", "-f --file"),
    "mysqldump mariadb-dump mysqlpump": _dump(f"{_MYSQL_VALUE_OPTIONS} -h -w", "-r --result-file"),
    "pg_restore": _pg_restore,
    "mysqladmin mariadb-admin": _mysqladmin,
    "mysqlimport mariadb-import": _mysqlimport,
    "pg_ctl pg_ctlcluster": _pg_ctl,
    "pgbench": _pgbench,
    "redis-benchmark memtier_benchmark cassandra-stress ycsb": loads_a_server,
    "dropdb dropuser droplang pg_dropcluster pg_archivecleanup": does(
        Kind.DATABASE, unless="-n --dry-run -?"
    ),
    "pg_resetwal pg_resetxlog pg_rewind vacuumlo": does(Kind.DATABASE, unless="-n --dry-run -?"),
    "createdb createuser initdb vacuumdb reindexdb pg_isready pg_config mysqlshow mysqlcheck": does(Kind.RUN),
}
