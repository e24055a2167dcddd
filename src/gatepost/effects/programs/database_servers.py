"""The tools that administer database servers, where their verbs are not plain English."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import does, does_with
from gatepost.effects.programs.verbs import cli, note, service
from gatepost.effects.sql import read_sql

_DB2_INTERRUPTS = frozenset("force deactivate quiesce uncatalog rollforward prune stop db2stop".split())


def _db2(call: Call) -> None:
    """Its operands are one statement, quoted or not."""
    options = Options(call.arguments, "-f -z -l -r", attaches="-d")
    text = " ".join(options.operands) or call.contents(call.read(*options.values("-f") or ["-"]))
    words = text.lower().split()
    if _DB2_INTERRUPTS.intersection(words[:1]) or (
        words[:1] in (["load"], ["import"]) and "replace" in words
    ):
        note(call, Kind.DATABASE)
    elif options.operands or options.has("-f") or call.stdin:
        read_sql(call, text)


def _data_pump(call: Call) -> None:
    replaces = {"table_exists_action=replace", "table_exists_action=truncate"}
    note(call, Kind.RUN if replaces.isdisjoint(map(str.lower, call.arguments)) else Kind.DATABASE)


def _aerospike_info(call: Call) -> None:
    if Options(call.arguments, "-v").value("-v").startswith(("truncate", "set-config", "sindex-delete")):
        note(call, Kind.DATABASE)


PROGRAMS: dict[str, Program] = {
    "db2": _db2,
    "db2stop db2_kill": does(Kind.SYSTEM, "stop a database server"),
    "impdp": _data_pump,
    "srvctl crsctl lsnrctl vtctldclient vtctlclient yb-admin riak-admin couchbase-cli": service(),
    "onmode": does_with("-k -ky -yuk -uky -z -s -sy -u -uy", Kind.DATABASE),
    "oninit": does_with("-i -iy -iv -ivy", Kind.DATABASE),
    "onspaces onparams": does_with("-d", Kind.DATABASE),
    "ndbd ndbmtd": does_with("--initial", Kind.DATABASE),
    "gfix": does_with("-shut -mend -kill", Kind.DATABASE),
    "gbak": does_with("-rep -replace_database", Kind.DATABASE),
    "myloader": does_with("-o --overwrite-tables --drop-table", Kind.DATABASE),
    "pt-table-sync pt-online-schema-change gh-ost": does_with("--execute -execute", Kind.DATABASE),
    "pt-kill": does_with("--kill --kill-query", Kind.DATABASE),
    "pt-archiver": does(Kind.DATABASE, unless="--dry-run --no-delete"),
    "pscale": service({"deploy-request diff|show|list": Kind.READ, "connect|shell": Kind.RUN}),
    "influxd": cli({"inspect delete*": Kind.DATABASE}),
    "asinfo": _aerospike_info,
    "whisper-resize whisper-resize.py": does_with("--nobackup", Kind.DATABASE),
}
