"""The tools that administer database servers, where their verbs are not plain English."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.verbs import cli, note, on_operands, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.sql_clients import sql_operands
from gatepost.effects.languages.sql.statements import read_sql

_STOPS = (Kind.SYSTEM, "stop a database server")
_DB2_INTERRUPTS = frozenset(
    "force deactivate quiesce uncatalog rollforward prune reset stop takeover db2stop".split()
)


def _db2(call: Call) -> None:
    """Its operands are one statement, quoted or not."""
    options = Options(call.arguments, "-f -z -l -r", attached_options="-d")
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


def _sqlpackage(call: Call) -> None:
    actions = {word.lower().replace("action:", "a:")[1:] for word in call.arguments}
    note(call, Kind.RUN if actions.isdisjoint(("a:publish", "a:import")) else Kind.DATABASE)


def _bulk_copy(call: Call) -> None:
    options = Options(call.arguments, "-S -U -P -d -t -r -f")
    direction, path = [*options.operands, "", "", ""][1:3]
    if direction in ("out", "queryout"):
        call.affect(Kind.OVERWRITE, path)
    elif direction == "in" and is_aimed_at_a_live_system(call, *options.values("-S")):
        note(call, Kind.REMOTE_CHANGE)


PROGRAMS: dict[str, Program] = {
    # PostgreSQL
    "patronictl repmgr": service(
        {
            "reinit, standby clone -F|--force": Kind.DATABASE,
            "standby follow, node rejoin": Kind.REMOTE_CHANGE,
            "standby clone": Kind.RUN,
            "query": sql_operands,
        },
        value_options="-c -f -d",
    ),
    "stolonctl": service({"init|failkeeper": Kind.DATABASE}),
    "pg_autoctl": service({"create|run": Kind.RUN}),
    "pcp_detach_node pcp_promote_node pcp_recovery_node pcp_stop_pgpool": does(Kind.REMOTE_CHANGE),
    "pg_upgrade": cli(
        {"-c|--check": Kind.READ, "-k|--link|--swap": with_flag("-c --check", Kind.READ, Kind.DATABASE)}
    ),
    "pg_upgradecluster pg_renamecluster": does(Kind.SYSTEM),
    "pgloader": does(
        Kind.DATABASE, unless="--dry-run -V --list-encodings"
    ),  # drops the target's tables first
    "pgsync": does(Kind.DATABASE, unless="--list --init --preserve"),
    "pg_repack": cli({"-N": Kind.READ}, otherwise=Kind.RUN),
    "pg_createsubscriber": does(Kind.DATABASE, unless="-n --dry-run -?"),
    "gpstop": cli({"-u": Kind.RUN}, otherwise=_STOPS),
    "gprestore gpdbrestore gpcopy": does_with("-e --truncate --truncate-table --drop", Kind.DATABASE),
    # MySQL
    "myloader": does_with("-o --overwrite-tables --drop-table", Kind.DATABASE),
    "mysql_secure_installation mariadb-secure-installation": does(Kind.DATABASE),
    "mysqld mariadbd mysqld_safe mariadbd-safe": does_with("--skip-grant-tables", Kind.SYSTEM),
    "mysql.server mysqld_multi": cli({"stop|restart": _STOPS}),
    "myisamchk aria_chk": does_with("-r -o --recover --safe-recover", Kind.DATABASE),
    "xtrabackup mariabackup mariadb-backup innobackupex": does_with("--copy-back --move-back", Kind.DATABASE),
    "pt-table-sync pt-online-schema-change gh-ost": does_with("--execute -execute", Kind.DATABASE),
    "pt-kill": does_with("--kill --kill-query", Kind.DATABASE),
    "pt-archiver": does(Kind.DATABASE, unless="--dry-run --no-delete"),
    "pt-slave-restart pt-replica-restart": does(Kind.DATABASE),
    "pt-find": does_with("--exec --exec-plus", Kind.DATABASE),
    "pt-show-grants mydumper pg_format sqlboiler": does(Kind.RUN),  # `--drop` and `--wipe` are about output
    "maxctrl": service(),
    "orchestrator-client": cli(
        {"-c=graceful-*|-c=force-*|-c=reset-*|-c=stop-*|-c=relocate*|-c=forget*": Kind.REMOTE_CHANGE}
    ),
    "proxysql": does_with("--initial", Kind.DATABASE),
    "masterha_master_switch": does(Kind.REMOTE_CHANGE),
    "ndbd ndbmtd": does_with("--initial", Kind.DATABASE),
    "vtctldclient vtctlclient vtctl": service({"ExecuteFetchAsDBA|ExecuteFetchAsApp": sql_operands}),
    # Oracle
    "impdp": _data_pump,
    "srvctl crsctl lsnrctl emctl": service(),
    "dbshut": does(*_STOPS),
    "deinstall": does(Kind.SYSTEM, unless="-checkonly"),
    "orapwd": does_with("force delete", Kind.DATABASE),
    "oradim": does_with("-delete -shutdown -DELETE -SHUTDOWN", Kind.DATABASE),
    # SQL Server
    "sqlpackage": _sqlpackage,
    "bcp freebcp": _bulk_copy,
    "mssql-conf": cli({"set*|unset|traceflag": Kind.SYSTEM}),
    # Db2, Informix, SAP and other vendors
    "db2": _db2,
    "db2move": does_with("import load", Kind.DATABASE),
    "db2stop db2_kill nzstop stopsap proshut": does(*_STOPS),
    "onmode": does_with("-k -ky -yuk -uky -z -s -sy -u -uy", Kind.DATABASE),
    "oninit": does_with("-i -iy -iv -ivy", Kind.DATABASE),
    "onspaces onparams": does_with("-d", Kind.DATABASE),
    "ontape onbar": does_with("-r -p", Kind.DATABASE),
    "HDB": cli({"stop|restart|kill*": _STOPS}),
    "sapcontrol": cli({"-function=Stop*|-function=Restart*": _STOPS}),
    "hdbnsutil": does_with("-sr_takeover -sr_register -sr_unregister -sr_disable", Kind.DATABASE),
    "gfix": does_with("-shut -mend -kill", Kind.DATABASE),
    "gbak": does_with("-rep -replace_database", Kind.DATABASE),
    "admintools": mostly_unlisted({"-t=stop_*|-t=kill_*|-t=db_remove_*|-t=restart_db": Kind.DATABASE}),
    "nzrestore prodel": does(Kind.DATABASE),
    # Distributed databases
    "yb-admin yb-ts-cli riak-admin voltadmin pd-ctl influxd-ctl influxctl immuadmin": service(),
    "couchbase-cli": service({"cluster-init": Kind.RUN, "user-manage --set": Kind.REMOTE_CHANGE}),
    "tiup": mostly_unlisted(
        {
            "cluster|dm scale-in|clean": Kind.DATABASE,
            "cluster|dm stop|restart|reload|upgrade|patch|scale-out": Kind.REMOTE_CHANGE,
            "uninstall": Kind.RUN,
        }
    ),
    "tikv-ctl": mostly_unlisted({"unsafe-recover|tombstone|recover-mvcc|recreate-region": Kind.DATABASE}),
    "asrestore": does(Kind.DATABASE),
    "asinfo": _aerospike_info,
    "riak": service({"start|console": Kind.RUN}),
    "etcd": does_with("--force-new-cluster", Kind.DATABASE),
    "dolt": mostly_unlisted(
        {
            "sql": sql_operands,
            "clean, branch -D, table import -r|--replace-table|-f|--force, checkout .": Kind.DATABASE,
            "filter-branch, reset --hard": Kind.DATABASE,
            "push": with_flag("-f --force", Kind.FORCE_PUSH, Kind.NETWORK_WRITE),
            "push * main|master|:*|+*": Kind.REMOTE_CHANGE,
            "reset, remote, config": Kind.RUN,
        }
    ),
    # Time series
    "influxd": cli({"inspect delete*": Kind.DATABASE}),
    "whisper-resize whisper-resize.py": does_with("--nobackup", Kind.DATABASE),
    "thanos": mostly_unlisted(
        {"tools bucket retention|cleanup|mark, tools bucket verify -r|--repair": Kind.DESTROY}
    ),
    "vmrestore": does(Kind.DATABASE),
    "tsdb": mostly_unlisted({"scan --delete, fsck --fix|--fix-all": Kind.DATABASE}),
    "rrdtool": cli(
        {
            "create": with_flag(
                "-O --no-overwrite", Kind.RUN, on_operands(Kind.OVERWRITE, "-s -b --step --start", slice(1))
            ),
            "tune": on_operands(Kind.OVERWRITE, which=slice(1)),
            "restore": on_operands(Kind.OVERWRITE, which=slice(1, 2)),
        }
    ),
}
