"""Clients of the databases that do not speak SQL."""

from __future__ import annotations

import re

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.endpoints import is_aimed_at_a_live_system
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import does
from gatepost.effects.programs.verbs import cli, service, with_flag
from gatepost.effects.sql import read_sql
from gatepost.effects.sql_text import split_sql
from gatepost.shell.values import Origin, is_known, show, show_command, unknown_parts

_REDIS_TAKES = """-h -p -a -n -u -s -r -i -d -D -t -X --user --pass --pattern --count --eval --rdb --cacert
    --cert --key --sni --cluster"""
_REDIS_DESTROYS = frozenset(
    """FLUSHALL FLUSHDB DEL UNLINK GETDEL HDEL SREM ZREM LREM LTRIM XDEL XTRIM LPOP RPOP SPOP BLPOP BRPOP
    ZPOPMIN ZPOPMAX ZREMRANGEBYSCORE ZREMRANGEBYRANK ZREMRANGEBYLEX RENAME SWAPDB MIGRATE RESTORE EXPIRE
    PEXPIRE EXPIREAT SHUTDOWN SLAVEOF REPLICAOF FAILOVER JSON.DEL JSON.CLEAR FT.DROPINDEX FT.DROP GRAPH.DELETE
    TS.DEL CONFIG-SET CONFIG-REWRITE CLIENT-KILL CLIENT-PAUSE SCRIPT-FLUSH FUNCTION-FLUSH FUNCTION-DELETE
    ACL-DELUSER ACL-SETUSER XGROUP-DESTROY XGROUP-DELCONSUMER CLUSTER-RESET CLUSTER-FORGET CLUSTER-FAILOVER
    CLUSTER-FLUSHSLOTS CLUSTER-DELSLOTS DEBUG-SEGFAULT DEBUG-RELOAD SENTINEL-FAILOVER
    SENTINEL-REMOVE""".split()
)
_REDIS_ADDS = frozenset(
    "SET SETEX MSET HSET HMSET LPUSH RPUSH SADD ZADD XADD INCR INCRBY DECR APPEND PUBLISH JSON.SET".split()
)
_MONGO_DESTROYS = (
    *("drop", "delete", "remove", "update", "replaceOne", "findOneAnd", "findAndModify", "bulkWrite"),
    *("renameCollection", "shutdown", "killOp", "revoke", "changeUserPassword", "stepDown", "reconfig"),
)
_MONGO_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|//[^\n]*"""
# A method, a command's first key, or a stage that replaces a collection.
_MONGO_VERB = (
    r"""\.\s*(?!\w+Command)(\w+)\s*\(|\[["'](\w+)["']\]\s*\(|Command\(\s*\{?\s*["']?(\w+)|(\$out|\$merge)\b"""
)
_CYPHER_DESTROYS = frozenset("DELETE DROP REMOVE SET REPLACE STOP".split())


def _is_readable(call: Call, code: str) -> bool:
    """Notes it if not. A file that is not there holds no commands."""
    if call.distrusts(code):
        return False
    start = code.lstrip()[:1]
    if not is_known(start) and start != Origin.FILE:
        call.not_understood("its commands are computed", show(unknown_parts(code)[0]))
    return is_known(start)


def _adds(call: Call, target: str, *hosts: str) -> None:
    call.add(Kind.REMOTE_CHANGE if is_aimed_at_a_live_system(call, *hosts) else Kind.NETWORK_WRITE, target)


def _redis_command(call: Call, words: list[str], host: str = "") -> None:
    if not words or not _is_readable(call, words[0]):
        return
    name = words[0].upper()
    if name in _REDIS_DESTROYS or "-".join(words[:2]).upper() in _REDIS_DESTROYS:
        call.add(Kind.DATABASE, show_command(tuple(words)))
    elif name in _REDIS_ADDS:
        _adds(call, show_command(tuple(words[:2])), host)
    elif name == "EVAL":
        _redis_script(call, " ".join(words[1:]))


def _redis_script(call: Call, code: str) -> None:
    for name in re.findall(r"""redis\.p?call\s*\(\s*\\?["'](\w+)""", code):
        _redis_command(call, [name])


def _redis(call: Call) -> None:
    options = Options(call.arguments, _REDIS_TAKES, in_order=True)

    def lines(text: str) -> None:
        for line in text.splitlines():
            _redis_command(call, line.split(), options.value("-h"))

    if options.has("--cluster"):
        if options.value("--cluster") not in ("info", "check", "help", "create", "call"):
            call.add(Kind.REMOTE_CHANGE, show_command(call.argv))
        _redis_command(call, options.operands[1:])
    elif options.has("--eval"):
        call.script(options.value("--eval"), lambda code: _redis_script(call, code))
    elif options.operands:
        _redis_command(call, options.operands, options.value("-h"))
    elif not options.has("--scan --help --version"):
        call.script("-", lines)


def _mongo(call: Call) -> None:
    takes = "--eval -f --file --host --port -u --username -p --password --authenticationDatabase"
    options = Options(call.arguments, takes)

    def read(code: str) -> None:
        if not _is_readable(call, code):
            return
        # A string that is one name may be a key or a method. Any other is data.
        bare = re.sub(
            _MONGO_STRING, lambda text: text[0] if text[0][1:-1].lstrip("$").isalnum() else "''", code
        )
        for name in map("".join, re.findall(_MONGO_VERB, bare)):
            if name.startswith((*_MONGO_DESTROYS, "$")):
                call.add(Kind.DATABASE, show(" ".join(code.split()))[:120])
            elif name.startswith(("insert", "create")):
                _adds(call, f"{call.name} {name}", *options.values("--host"))
        for path in re.findall(r"""\bload\(\s*["']([^"']+)""", code):
            call.script(path, read)

    for code in options.values("--eval"):
        read(call.contents(code))
    scripts = options.values("-f --file") + [word for word in options.operands if word.endswith(".js")]
    for path in scripts or ["-"] * (not options.has("--eval")):
        call.script(path, read)


def _loads_documents(call: Call) -> None:
    options = Options(call.arguments, "-h --host --mode")
    if options.has("--dryRun --help --version"):
        return
    if options.has("--drop --upsert") or options.value("--mode", "insert") != "insert":
        call.add(Kind.DATABASE, show_command(call.argv))
    else:
        _adds(call, call.name, *options.values("-h --host"))


def _cypher(call: Call) -> None:
    options = Options(call.arguments, "-a -u -p -d -f -P --address --username --password --database --file")

    def read(code: str) -> None:
        for text, words, _ in split_sql(code, "clickhouse") if _is_readable(call, code) else ():
            if words[:1] != ("EXPLAIN",) and not _CYPHER_DESTROYS.isdisjoint(words):
                call.add(Kind.DATABASE, show(text))

    for code in options.operands:
        read(call.contents(code))
    call.script(options.value("-f --file", "-"), read)


def _influx(call: Call) -> str | None:
    """Version 1 takes InfluxQL, and later ones have subcommands."""
    options = Options(call.arguments, "-execute --execute", bundles=False)
    for text in options.values("-execute --execute"):
        read_sql(call, text)
    return None if options.has("-execute --execute") else _influx_subcommands(call)


_influx_subcommands = cli({"query|ping": Kind.READ, "write": Kind.NETWORK_WRITE, "restore": Kind.DATABASE})

PROGRAMS: dict[str, Program] = {
    "redis-cli valkey-cli keydb-cli": _redis,
    "mongosh mongo": _mongo,
    "mongorestore mongoimport": _loads_documents,
    "mongodump mongoexport mongostat mongotop redis-server redis-benchmark": does(Kind.RUN),
    "cypher-shell": _cypher,
    "neo4j-admin": cli(
        {"database load|restore|import": with_flag("--overwrite-destination --force", Kind.DATABASE)}
    ),
    "influx influx3": _influx,
    "nodetool": cli(
        {
            "decommission|removenode|assassinate|clearsnapshot|truncatehints|cleanup": Kind.DATABASE,
            "drain|stopdaemon|disable*|move": Kind.REMOTE_CHANGE,
        },
        takes="-h -p -u -pw",
        otherwise=Kind.RUN,
    ),
    "etcdctl": service({"compact|compaction": Kind.DATABASE, "snapshot save": Kind.RUN}),
    "patronictl repmgr": service(
        {"reinit": Kind.DATABASE, "standby clone": with_flag("-F --force", Kind.DATABASE)}
    ),
    "memcflush memflush memcrm": does(Kind.DATABASE),
}
