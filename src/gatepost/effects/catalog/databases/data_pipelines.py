"""Tools that load and transform warehouses and lakes, and the schedulers that run them."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.framework_consoles import first_is_a_task
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.runners import manager
from gatepost.effects.handlers.builders.verbs import cli, note, service, with_flag
from gatepost.effects.handlers.general.task_names import migrates
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.languages.sql.statements import read_sql

_SPARK_SQL = r"""(?s)\.sql\(\s*[sf]?("+|'+)(.*?)\1"""
_HADOOP_DELETES = (
    "-rm -rmr -rmdir -expunge -truncate -delete -deleteSnapshot -format -formatZK -kill -kill-task"
)
_HADOOP_CHANGES = """-put -copyFromLocal -moveFromLocal -moveToLocal -mv -cp -chmod -chown -chgrp -setrep
    -setfacl -appendToFile -overwrite -move -failover -transitionToActive -transitionToStandby -rollback
    -finalizeUpgrade -recover -bootstrapStandby -initializeSharedEdits -shutdownDatanode -refreshNodes
    -setQuota -setSpaceQuota -disallowSnapshot -fail-task"""


def _hadoop(call: Call, rest: list[str]) -> None:
    """Its verbs are spelled as options: `hdfs dfs -rm`."""
    options = Options(rest, "-safemode", bundles=False)
    if options.has(_HADOOP_DELETES):
        note(call, Kind.DESTROY)
    elif options.has(_HADOOP_CHANGES) or options.value("-safemode", "get") not in ("get", "wait"):
        note(call, Kind.REMOTE_CHANGE)


def _spark_shell(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    for _, text in re.findall(_SPARK_SQL, call.contents(call.stdin or "")):
        read_sql(call, text)


PROGRAMS: dict[str, Program] = {
    # Transforming
    "dbt": manager(
        {
            "run|build|seed|clone": with_flag("--full-refresh -f", Kind.DATABASE, migrates),
            "snapshot|retry": migrates,
            "run-operation": first_is_a_task,
        }
    ),
    "sqlmesh": mostly_unlisted(
        {"janitor, plan -r|--restate-model, state import": Kind.DATABASE, "run": migrates}
    ),
    "bruin": mostly_unlisted({"run -r|--full-refresh": Kind.DATABASE}),
    "dataform": mostly_unlisted({"run": with_flag("--full-refresh", Kind.DESTROY)}),
    "dbt-cloud flink": service(),
    "kedro": mostly_unlisted({"pipeline delete": Kind.RUN}),
    "superset": mostly_unlisted({"db downgrade, re-encrypt-secrets": Kind.DATABASE}),
    # Loading
    "sling": mostly_unlisted(
        {"run --mode=full-refresh|--mode=truncate": with_flag("--stdout", Kind.READ, Kind.DATABASE)}
    ),
    "ingestr": mostly_unlisted(
        {"--full-refresh|--incremental-strategy=replace|--incremental-strategy=delete*": Kind.DATABASE}
    ),
    "airbyte fivetran": service(),
    "meltano": mostly_unlisted({"remove": Kind.RUN, "run|el|elt --full-refresh": Kind.DATABASE}),
    "dlt": cli(),  # its name is no abbreviation of "delete"
    "sqoop": mostly_unlisted({"export, --hive-overwrite": Kind.DATABASE}),
    "csvsql": mostly_unlisted({"--db --overwrite": Kind.DATABASE}),
    # Scheduling
    "airflow": service(
        {
            "db init|migrate|upgrade": Kind.RUN,
            "connections export": Kind.SECRET,
            "dags backfill --reset-dagruns, backfill --reset_dagruns": Kind.DESTROY,
        }
    ),
    "temporal": service({"server|env|config": Kind.RUN, "* signal": Kind.REMOTE_CHANGE}),
    "prefect": mostly_unlisted(
        {
            "profile|profiles|config": Kind.RUN,
            "deployment run, variable unset, ... schedule pause": Kind.REMOTE_CHANGE,
            "work-pool|work-queue pause|update": Kind.REMOTE_CHANGE,
        }
    ),
    "dagster": mostly_unlisted(
        {
            "run wipe|delete": Kind.DESTROY,
            "schedule|sensor stop, sensor cursor --set|--delete": Kind.REMOTE_CHANGE,
        }
    ),
    "dagster-cloud flytectl": service(),
    "kestra": mostly_unlisted({"flow|template|namespace ... update": Kind.REMOTE_CHANGE}),
    "n8n": mostly_unlisted(
        {"import:*|update:workflow": Kind.DATABASE, "export:credentials --decrypted": Kind.SECRET}
    ),
    "wmill": service({"sync pull, workspace|init, * generate-metadata|bootstrap": Kind.RUN}),
    "cadence zbctl pachctl nifi": service({"config": Kind.RUN, "squash": Kind.DESTROY}),
    "oozie": does_with("-kill -suspend -rerun -change -purge", Kind.REMOTE_CHANGE),
    "nextflow": mostly_unlisted({"drop, clean -n": Kind.RUN}),  # `drop` forgets a downloaded pipeline
    "snakemake": mostly_unlisted({}, dry_run="-n -np"),
    "pmcmd": cli({"abort*, stop*, unschedule*": Kind.REMOTE_CHANGE}),
    "dsjob": does_with("-stop", Kind.REMOTE_CHANGE),
    # Hadoop and the lakes
    "spark-shell pyspark": _spark_shell,
    "hdfs hadoop mapred": service({"dfs|fs|namenode|dfsadmin|haadmin|zkfc|fsck|distcp|job": _hadoop}),
    "stop-dfs.sh stop-yarn.sh stop-hbase.sh": does(Kind.SYSTEM, "stop a cluster"),
    "schematool": does_with("-initSchema -upgradeSchema -dropAllDatabases", Kind.DATABASE),
    "alluxio": service({"format*, journal|init format": Kind.DESTROY}),
    "ozone kudu pyiceberg pinot-admin.sh": service(),
    "lakefs": cli({"gc": Kind.DESTROY}),
    "nessie": service({"branch|tag -d|--delete|-f|--force": Kind.DESTROY, "config": Kind.RUN}),
    "nessie-gc": cli({"gc|sweep|deferred-deletes": Kind.DESTROY}),
}
