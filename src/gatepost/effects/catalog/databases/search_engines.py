"""The tools that load, secure and administer search engines and HTTP caches."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.verbs import cli, note, service


def _elasticdump(call: Call, rest: list[str]) -> None:
    output = Options(rest, "--output").value("--output")
    if "://" not in output:
        call.affect(Kind.WRITE, *[output] * (output != "$"))
    elif not is_loopback(split_url(output)[0]):
        note(call, Kind.REMOTE_CHANGE)


PROGRAMS: dict[str, Program] = {
    "elasticdump multielasticdump": cli({"--delete": Kind.DATABASE}, otherwise=_elasticdump),
    "elasticsearch-users": cli({"useradd|userdel|passwd, roles -a|-r": Kind.SYSTEM}),
    "elasticsearch-setup-passwords": does(Kind.SYSTEM, "replace the passwords of the built-in users"),
    "elasticsearch-keystore opensearch-keystore logstash-keystore kibana-keystore": cli(
        {"show": Kind.SECRET, "passwd, add|add-file -f|--force": Kind.SYSTEM}
    ),
    "elasticsearch-node elasticsearch-shard opensearch-node opensearch-shard": does(Kind.DATABASE),
    "securityadmin.sh": does_with("-cd -f -dci --configdir --delete-config-index", Kind.REMOTE_CHANGE),
    # A benchmark deletes and refills its indices on the cluster that it is given.
    "esrally opensearch-benchmark": does_with("--target-hosts --target-host", Kind.DATABASE),
    "curator": does(Kind.DESTROY, unless="--dry-run --help"),
    "algolia": service({"profile": Kind.RUN}),
    "meilisearch meili typesense opensearch-cli curator_cli ecctl esctl escli vespa": service(),
    "solr": service({"start|stop|restart": Kind.RUN}),
    "quickwit": service({"run": Kind.RUN}),
    "searchd": does_with("--stop --stopwait", Kind.SYSTEM),
    "traffic_ctl": service(),
}
