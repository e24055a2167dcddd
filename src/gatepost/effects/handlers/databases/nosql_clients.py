"""Clients of the databases that do not speak SQL."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.sql_clients import sql_operands
from gatepost.effects.languages.sql.splitter import split_sql
from gatepost.effects.languages.sql.statements import read_sql
from gatepost.effects.shell.values import Origin, is_known, show, show_command, unknown_parts

_REDIS_VALUE_OPTIONS = """-h -p -a -n -u -s -r -i -d -D -t -X --user --pass --pattern --count --eval --rdb
    --cacert --cert --key --sni --cluster"""
_REDIS_DESTROYS = frozenset(
    """FLUSHALL FLUSHDB DEL UNLINK GETDEL HDEL SREM ZREM LREM LTRIM XDEL XTRIM LPOP RPOP SPOP BLPOP BRPOP
    ZPOPMIN ZPOPMAX ZREMRANGEBYSCORE ZREMRANGEBYRANK ZREMRANGEBYLEX RENAME SWAPDB MIGRATE RESTORE EXPIRE
    PEXPIRE EXPIREAT SHUTDOWN SLAVEOF REPLICAOF FAILOVER JSON.DEL JSON.CLEAR FT.DROPINDEX FT.DROP GRAPH.DELETE
    TS.DEL CONFIG-SET CONFIG-REWRITE CLIENT-KILL CLIENT-PAUSE SCRIPT-FLUSH FUNCTION-FLUSH FUNCTION-DELETE
    ACL-DELUSER ACL-SETUSER XGROUP-DESTROY XGROUP-DELCONSUMER CLUSTER-RESET CLUSTER-FORGET CLUSTER-FAILOVER
    CLUSTER-FLUSHSLOTS CLUSTER-DELSLOTS DEBUG-SEGFAULT DEBUG-RELOAD SENTINEL-FAILOVER
    SENTINEL-REMOVE SENTINEL-RESET SENTINEL-SET LMPOP BLMPOP ZMPOP BZMPOP BZPOPMIN BZPOPMAX RPOPLPUSH LMOVE
    MOVE RENAMENX PEXPIREAT HEXPIRE HPEXPIRE HGETDEL XDELEX XACKDEL XSETID XGROUP-SETID JSON.FORGET
    JSON.ARRTRIM JSON.ARRPOP FT.ALIASDEL TS.DELETERULE CF.DEL VREM MODULE-LOAD MODULE-UNLOAD ACL-LOAD
    CLUSTER-SETSLOT CLUSTER-REPLICATE CLUSTER-DELSLOTSRANGE DEBUG-SLEEP DEBUG-RESTART""".split()
)
_REDIS_ADDS = frozenset(
    """SET SETEX SETNX PSETEX GETSET SETRANGE SETBIT MSET MSETNX HSET HSETNX HMSET HINCRBY LPUSH RPUSH LSET
    LINSERT SADD SMOVE ZADD ZINCRBY XADD XACK XCLAIM INCR INCRBY DECR DECRBY APPEND COPY PERSIST PUBLISH
    JSON.SET EVALSHA FCALL""".split()
)
_MONGO_DESTROYS = (
    *("drop", "delete", "remove", "update", "replaceOne", "findOneAnd", "findAndModify", "bulkWrite"),
    *("renameCollection", "shutdown", "killOp", "revoke", "changeUserPassword", "stepDown", "reconfig"),
    *("convertToCapped", "emptycapped", "fsyncLock", "killAllSessions", "replSetStepDown", "replSetReconfig"),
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
    elif name == "CONFIG" and words[-1].lower() in ("requirepass", "masterauth"):
        call.add(Kind.SECRET, "the Redis password")
    elif name == "GRAPH.QUERY":
        _read_cypher(call, " ".join(words[2:]).strip("'\""))
    elif name == "EVAL":
        _redis_script(call, " ".join(words[1:]))


def _redis_script(call: Call, code: str) -> None:
    for name in re.findall(r"""redis\.p?call\s*\(\s*\\?["'](\w+)""", code):
        _redis_command(call, [name])


def redis(call: Call) -> None:
    options = Options(call.arguments, _REDIS_VALUE_OPTIONS, in_order=True)

    def lines(text: str) -> None:
        for line in text.splitlines():
            _redis_command(call, line.split(), options.value("-h"))

    call.affect(Kind.OVERWRITE, *(path for path in options.values("--rdb") if path != "-"))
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


def mongo(call: Call) -> None:
    value_options = "--eval -f --file --host --port -u --username -p --password --authenticationDatabase"
    options = Options(call.arguments, value_options)

    def read(code: str) -> None:
        if not _is_readable(call, code):
            return
        # A string that is one name may be a key or a method. Any other is data.
        bare = re.sub(
            _MONGO_STRING, lambda text: text[0] if text[0][1:-1].lstrip("$").isalnum() else "''", code
        )
        for name in map("".join, re.findall(_MONGO_VERB, bare)):
            if name.startswith((*_MONGO_DESTROYS, "$")) or "expireAfterSeconds:" in bare:
                call.add(Kind.DATABASE, show(" ".join(code.split()))[:120])
            elif name.startswith(("insert", "create", "save")):
                _adds(call, f"{call.name} {name}", *options.values("--host"))
        for path in re.findall(r"""\bload\(\s*["']([^"']+)""", code):
            call.script(path, read)

    for code in options.values("--eval"):
        read(call.contents(code))
    scripts = options.values("-f --file") + [word for word in options.operands if word.endswith(".js")]
    for path in scripts or ["-"] * (not options.has("--eval")):
        call.script(path, read)


def loads_documents(call: Call) -> None:
    options = Options(call.arguments, "-h --host --mode")
    if options.has("--dryRun --help --version"):
        return
    if options.has("--drop --upsert") or options.value("--mode", "insert") != "insert":
        call.add(Kind.DATABASE, show_command(call.argv))
    else:
        _adds(call, call.name, *options.values("-h --host"))


def _read_cypher(call: Call, code: str) -> None:
    """APOC's procedures take further statements as strings."""
    for text, words, strings in split_sql(code, "clickhouse") if _is_readable(call, code) else ():
        found = {*words, *" ".join(strings).upper().split()} if "APOC" in words else set(words)
        if words[:1] != ("EXPLAIN",) and (found & _CYPHER_DESTROYS or {"APOC", "ASSERT"} <= found):
            call.add(Kind.DATABASE, show(text))


def cypher(call: Call) -> None:
    value_options = "-a -u -p -d -f -P --address --username --password --database --file --host --port"
    options = Options(call.arguments, value_options)

    for code in options.operands:
        _read_cypher(call, call.contents(code))
    call.script(options.value("-f --file", "-"), lambda code: _read_cypher(call, code))


def influx(call: Call, *, program: Program) -> str | None:
    """Version 1 takes InfluxQL, and later ones have subcommands."""
    options = Options(call.arguments, "-execute --execute", bundles=False)
    for text in options.values("-execute --execute"):
        read_sql(call, text)
    if call.stdin and {"write", "query"}.isdisjoint(call.arguments):
        read_sql(call, call.contents(call.stdin))
    return None if options.has("-execute --execute") else program(call)


def sql_without_pipes(call: Call, rest: list[str]) -> None:
    sql_operands(call, [word for word in rest if "|>" not in word])
