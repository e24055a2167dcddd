"""Tools that load and transform warehouses and lakes, and the schedulers that run them."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.languages.sql.statements import read_sql

_SPARK_SQL = r"""(?s)\.sql\(\s*[sf]?("+|'+)(.*?)\1"""
_HADOOP_DELETES = (
    "-rm -rmr -rmdir -expunge -truncate -delete -deleteSnapshot -format -formatZK -kill -kill-task"
)
_HADOOP_CHANGES = """-put -copyFromLocal -moveFromLocal -moveToLocal -mv -cp -chmod -chown -chgrp -setrep
    -setfacl -appendToFile -overwrite -move -failover -transitionToActive -transitionToStandby -rollback
    -finalizeUpgrade -recover -bootstrapStandby -initializeSharedEdits -shutdownDatanode -refreshNodes
    -setQuota -setSpaceQuota -disallowSnapshot -fail-task"""


def hadoop(call: Call, rest: list[str]) -> None:
    """Its verbs are spelled as options: `hdfs dfs -rm`."""
    options = Options(rest, "-safemode", bundles=False)
    if options.has(_HADOOP_DELETES):
        note(call, Kind.DESTROY)
    elif options.has(_HADOOP_CHANGES) or options.value("-safemode", "get") not in ("get", "wait"):
        note(call, Kind.REMOTE_CHANGE)


def spark_shell(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    for _, text in re.findall(_SPARK_SQL, call.contents(call.stdin or "")):
        read_sql(call, text)
