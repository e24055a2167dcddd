"""Databases that a vendor runs, where any change asks."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.verbs import service
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.sql_clients import sql_operands

PROGRAMS: dict[str, Program] = {
    "pscale": service(
        {
            "deploy-request diff|show|list": Kind.READ,
            "deploy-request skip-revert": Kind.REMOTE_CHANGE,
            "connect": Kind.RUN,
            "shell": sql_operands,
        }
    ),
    "turso": service(
        {"db shell": sql_operands, "db|group tokens create, auth token": Kind.SECRET, "config|dev": Kind.RUN}
    ),
    "neonctl": service({"set-context|auth": Kind.RUN}),
    "avn": service({"service cli": sql_operands, "user login|logout, project switch": Kind.RUN}),
    "fauna": service({"query|eval|shell": sql_operands, "local": Kind.RUN}),
    "ydb": service({"sql|yql, table query, scripting yql": sql_operands, "config": Kind.RUN}),
    "mongocli ccloud ticloud ybm upstash xata clickhousectl zilliz momento rockset meroxa decodable": service(
        {"config|profile": Kind.RUN}
    ),
    "sdb-admin memsqlctl stardog-admin weaviate-cli milvus_cli pinecone": service(),
    "tb": mostly_unlisted({"push, datasource replace, pipe populate --truncate": Kind.REMOTE_CHANGE}),
    "spacetime": mostly_unlisted({"sql": sql_operands}),
}
