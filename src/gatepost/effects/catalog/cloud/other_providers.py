"""The clients of clouds other than the big three, and of the services that reach into them."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.cloud.object_stores import COPY
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.platforms import over_ssh, platform
from gatepost.effects.handlers.builders.verbs import Subcommand, service, starts, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.languages.sql.statements import read_sql


def runs_sql(option: str = "", value_options: str = "", dialect: str = "") -> Subcommand:
    """The statement is the value of `option`, or else the operands, a file or the standard input."""

    def subcommand(call: Call, rest: list[str]) -> None:
        options = Options(rest, f"{option} {value_options} --file")
        statements = options.values(option) if option else options.operands
        texts = [*statements, *map(call.read, options.values("--file"))] or [call.stdin or ""]
        call.add(Kind.RUN, call.name)
        read_sql(call, call.contents(";\n".join(texts)), dialect)

    return subcommand


PROGRAMS: dict[str, Program] = {
    # Public clouds
    "doctl": platform(
        {
            "compute droplet-action power*|snapshot": Kind.REMOTE_CHANGE,
            "compute * d, databases|db|apps d, kubernetes|k8s cluster d": Kind.DESTROY,
            "compute * c, databases|db|d * c|a|u, apps c|u": Kind.REMOTE_CHANGE,
            "registry garbage-collection|gc start": Kind.DESTROY,
            "databases|db connection|conn, auth token, * * kubeconfig show": Kind.SECRET,
            "compute ssh": over_ssh("--ssh-user --ssh-key-path --ssh-port", line="--ssh-command"),
        },
        own="auth, * * kubeconfig, apps dev, serverless|sls install|upgrade|connect",
        value_options="-t -o --access-token --context --output",
    ),
    "hcloud": platform({"server ssh": over_ssh("-u -p --user --port")}, own="context|config"),
    "linode-cli linode": platform(
        {"obj get": Kind.RUN, "obj mb|setacl": Kind.REMOTE_CHANGE, "* creds-view": Kind.SECRET},
        own="configure|set-user|remove-user|register-plugin|remove-plugin, account transfer",
        switches="--text --pretty --markdown --suppress-warnings",
    ),
    "oci": platform(
        {
            "... action --action": Kind.REMOTE_CHANGE,
            "... schedule-deletion|schedule-secret-deletion": Kind.DESTROY,
            "secrets secret-bundle get*": Kind.SECRET,
            "raw-request --http-method=DELETE": Kind.DESTROY,
            "raw-request --http-method=POST|--http-method=PUT": Kind.REMOTE_CHANGE,
        },
        own="setup|session, ce cluster create-kubeconfig",
    ),
    "ibmcloud bx": platform(
        {"iam oauth-tokens": Kind.SECRET, "cr image-prune-untagged|retention-run": Kind.DESTROY},
        own="config|target|update|api, cr region-set",
    ),
    "scw": platform(
        {"instance server ssh": over_ssh(), "* * action": Kind.REMOTE_CHANGE},
        own="config|alias, k8s kubeconfig install|uninstall",
    ),
    "yc": platform({"lockbox payload get, iam create-token": Kind.SECRET}, own="config|components"),
    "civo": platform({"apikey show": Kind.SECRET}, own="apikey|apikeys|update, region use|current"),
    "aliyun tccli": platform(own="configure"),
    "exo": platform({"storage mb": Kind.REMOTE_CHANGE, "dbaas show --uri": Kind.SECRET}, own="config"),
    "vultr-cli vultr upctl ovhai ovhcloud ionosctl metal stackit nebius crusoe gscloud": platform(
        own="config|profile|context"
    ),
    "cmk cloudmonkey": platform(own="set|sync"),
    "slcli cntb twc cherryctl triton ucloud": platform(own="config|setup"),
    "custodian": mostly_unlisted({"run": Kind.REMOTE_CHANGE}),
    # Private clouds and bare metal
    "openstack": platform(
        {
            "token issue": Kind.SECRET,
            "secret get": with_flag("-p --payload -d --decrypt", Kind.SECRET, Kind.READ),
            "server ssh": over_ssh(),
            "baremetal node power|manage|provide|adopt": Kind.REMOTE_CHANGE,
        },
        value_options="--os-cloud --os-project-name --os-region-name",
    ),
    "nova neutron cinder glance manila magnum trove designate ironic baremetal": platform(),
    "nova-manage cinder-manage glance-manage keystone-manage heat-manage kolla-ansible": platform(),
    "onevm onehost oneimage onetemplate onevnet oneuser onegroup onedatastore onecluster oneflow": platform(
        {"hold|resched|offline|chown|chmod|passwd": Kind.REMOTE_CHANGE}
    ),
    "maas": platform(
        {"* machine commission|power-on|mark-broken": Kind.REMOTE_CHANGE, "apikey": Kind.SECRET}
    ),
    # Rented GPUs and data platforms
    "sky": platform({"autostop": Kind.REMOTE_CHANGE}, own="api|queue, local up"),
    "runpodctl vastai paperspace pspace brev": platform(own="config, set api-key"),
    "databricks": service(
        {"fs cp": COPY, "secrets get-secret, auth token": Kind.SECRET, "labs": Kind.RUN},
        value_options="-p -t -o --profile --target --output",
    ),
    "cbt": service({"set*|create*|add*": Kind.REMOTE_CHANGE}, value_options="-project -instance -creds"),
    # Business suites
    "sf sfdx": platform(
        {
            "project deploy validate|preview|report": Kind.READ,
            "force:source:deploy:report|force:mdapi:deploy:report": Kind.READ,
            "force:source:deploy|force:mdapi:deploy -c|--checkonly": Kind.READ,
            "force:package:version:delete": Kind.DESTROY,
            "force:package:version:promote": Kind.DEPLOY,
            "org display --verbose, force:org:display --verbose": Kind.SECRET,
        },
        own="config|config:*|alias|alias:*|force:config:*|force:alias:*|force:auth:*|update|force:project:*,"
        "apex run test",
    ),
    "pac": service({"auth|telemetry": Kind.RUN, "solution add-reference|create-settings": Kind.RUN}),
    "gam m365": service(),
    # Access to private networks
    "tailscale": service(
        {
            "ssh": over_ssh(),
            "funnel": Kind.REMOTE_CHANGE,
            "funnel|serve|lock status|log": Kind.READ,
        }
    ),
    "tsh": platform(
        {
            "ssh": over_ssh("--login --proxy --cluster --user"),
            "scp": COPY,
            "kubectl": starts("kubectl"),
            "aws": starts("aws"),
            "az": starts("az"),
            "gcloud": starts("gcloud"),
        },
        own="join|proxy, request create|new",
    ),
    "tctl headscale": platform(),
}
