"""Search engines, clusters and workflow services."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Program
from gatepost.effects.programs.entries import does
from gatepost.effects.programs.verbs import cli, service

PROGRAMS: dict[str, Program] = {
    # Search
    "curator": does(Kind.DESTROY, unless="--dry-run --help"),
    "elasticsearch-node elasticsearch-shard": does(Kind.DATABASE),
    "algolia": service({"profile": Kind.RUN}),
    "meilisearch meili typesense opensearch-cli curator_cli ecctl esctl escli vespa": service(),
    "solr": service({"start|stop|restart": Kind.RUN}),
    # Servers and their clusters
    "pcs crm drbdadm sidekiqctl scontrol sacctmgr hammer cobbler": service(),
    "lakefs": cli({"gc": Kind.DESTROY}),
    # Workflows and data platforms
    "airflow": service({"db init|migrate|upgrade": Kind.RUN}),
    "temporal": service({"server|env|config": Kind.RUN, "* signal": Kind.REMOTE_CHANGE}),
    "flink dagster-cloud airbyte fivetran": service(),
}
