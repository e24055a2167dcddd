"""The tools that load, repair and administer graph, document, wide-column and key-value stores."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.task_names import migrates
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.sql_clients import sql_operands

PROGRAMS: dict[str, Program] = {
    "neo4j-admin": cli(
        {
            "database load|restore|import, load|restore|import": with_flag(
                "--overwrite-destination* --force", Kind.DATABASE
            ),
            "unbind, server unbind, dbms unbind-system-db|set-initial-password": Kind.DATABASE,
        }
    ),
    "nodetool": cli(
        {
            "decommission|removenode|assassinate|clearsnapshot|truncatehints|cleanup": Kind.DATABASE,
            "scrub|garbagecollect|resetlocalschema": Kind.DATABASE,
            "drain|stop|stopdaemon|disable*|move|pausehandoff": Kind.REMOTE_CHANGE,
            "removenode status": Kind.READ,
        },
        value_options="-h -p -u -pw",
        otherwise=Kind.RUN,
    ),
    "sstablescrub sstablelevelreset sstablerepairedset sstablesplit": does(Kind.DATABASE),
    "sstableloader": does(Kind.REMOTE_CHANGE),
    "dsbulk": cli({"load": migrates}),
    "sctool cbbackupmgr": service({"backup": Kind.RUN, "backup delete": Kind.DESTROY}),
    "etcdctl": service(
        {
            "compact|compaction": Kind.DATABASE,
            "user passwd, alarm disarm, txn, make-mirror": Kind.REMOTE_CHANGE,
            "snapshot save": Kind.RUN,
        }
    ),
    "arangorestore cbrestore": does(Kind.DATABASE),
    "arangoimport arangoimp": cli(
        {"--overwrite, --on-duplicate=replace|--on-duplicate=update": Kind.DATABASE}
    ),
    "rethinkdb": mostly_unlisted({"restore|import --force": Kind.DATABASE}),
    "gel edgedb": mostly_unlisted(
        {"query": sql_operands, "instance reset-password|revert, branch rebase": Kind.DATABASE}
    ),
    "surreal": mostly_unlisted({"sql": sql_operands, "import": migrates}),
    "tdbupdate tdb2.tdbupdate s-update rupdate": cli(otherwise=sql_operands),
    "cbimport cbtransfer couchrestore firestore-import": does(Kind.REMOTE_CHANGE),
    "dynamodump": cli({"-m=restore|-m=empty|--mode=restore|--mode=empty": Kind.DATABASE}, otherwise=Kind.RUN),
    "s-put": does(Kind.DATABASE),
    "memcflush memflush memcrm memrm": does(Kind.DATABASE),
}
