"""Monitoring, incidents and feature flags."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.live_services import console
from gatepost.effects.handlers.builders.verbs import cli, note, service, starts
from gatepost.effects.handlers.http.payloads import kind_of_graphql, kind_of_statements


def _nerdgraph(call: Call, rest: list[str]) -> None:
    note(call, kind_of_graphql(" ".join(rest), is_local=False))


def _search(call: Call, rest: list[str]) -> None:
    note(call, Kind.DATABASE if Kind.DATABASE in map(kind_of_statements, rest) else Kind.READ)


PROGRAMS: dict[str, Program] = {
    # Prometheus and Grafana
    "amtool": service(
        {"silence, config|template": Kind.READ, "silence add|expire|import|update": Kind.REMOTE_CHANGE}
    ),
    "promtool": service({"check|test|query": Kind.READ, "tsdb create-blocks-from": Kind.RUN}),
    "mimirtool cortextool lokitool": service({"rules|alertmanager load, backfill": Kind.REMOTE_CHANGE}),
    "grafana-cli": service({"plugins": Kind.RUN}),
    "grafana": cli({"cli": starts("grafana-cli")}),
    "grafanactl grr gdg": service({"config|contexts|serve": Kind.RUN}),
    "logcli": service({"delete list": Kind.READ}),
    # Hosted monitoring
    "dog dogshell": service(
        {"monitor|downtime|event|dashboard|timeboard|screenboard post": Kind.REMOTE_CHANGE}
    ),
    "newrelic": service(
        {
            "profile|config": Kind.RUN,
            "nerdgraph query": _nerdgraph,
            "nrql query": _search,
            "install": Kind.SYSTEM,
        }
    ),
    "sentry-cli": service(
        {"releases new|finalize, deploys new": Kind.REMOTE_CHANGE, "deploys list": Kind.READ}
    ),
    "splunk": service({"search|rtsearch": _search, "offline": Kind.REMOTE_CHANGE, "btool": Kind.READ}),
    "datadog-ci pup checkly honeycomb dynatrace dtctl monaco axiom sloctl": service(),
    "cronitor uptimerobot statuspage": service(),
    # Monitoring servers and agents
    "sensuctl": service({"config|configure": Kind.RUN}),
    "zabbix-cli": console("-C --command", service()),
    "zabbix_sender send_nsca": does(Kind.REMOTE_CHANGE, unless="-h -V"),
    "zabbix_server zabbix_proxy": does_with("-R --runtime-control", Kind.REMOTE_CHANGE),
    "omd icinga2 icingacli datadog-agent elastic-agent netdatacli": service(),
    "filebeat metricbeat heartbeat auditbeat packetbeat": cli({"setup": Kind.REMOTE_CHANGE}),
    "lnms wazuh-control ossec-control": service(),
    "manage_agents": does_with("-r -a -f", Kind.REMOTE_CHANGE),
    "kapacitor": service({"define*": Kind.REMOTE_CHANGE}),
    # Incidents
    "pd pagerduty": service(
        {
            "auth": Kind.RUN,
            "rest post, incident escalate|priority, schedule override add": Kind.REMOTE_CHANGE,
        }
    ),
    "opsgenie rootly firehydrant": service(),
    "pd-send": does(Kind.MESSAGE),
    # Feature flags
    "ldcli launchdarkly flipt unleash flagsmith growthbook configcat statsig siggy reflag dvc-cli": service(
        {"dev-server|config": Kind.RUN}
    ),
}
