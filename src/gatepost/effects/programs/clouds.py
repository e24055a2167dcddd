"""Cloud providers' own programs. Each of the big three has a fixed place for its verb."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.general import read_verb
from gatepost.effects.programs.remote import on_host
from gatepost.effects.programs.storage import COPY, MOVE, SYNC
from gatepost.effects.programs.subcommands import subcommand_places
from gatepost.effects.programs.verbs import Subcommand, note, service, starts, with_flag
from gatepost.effects.vocabulary import KIND_OF_WORD, ROUTINE, kind_of, words_of
from gatepost.shell.values import is_known, show

_AWS_TAKES = "--profile --region --output --query --endpoint-url --color --ca-bundle --cli-binary-format"
_AWS_SWITCHES = "--cli-auto-prompt --version"
_AWS_ALSO_READS = frozenset("filter select receive test detect decode generate sample is verify".split())
_AZ_ALSO_READS = frozenset(
    """exists browse url logs log what if show list get query check validate download wait export tail test
    name usage version find""".split()
)


def _words(arguments: Sequence[str], takes: str = "") -> list[str]:
    return [arguments[place] for place in subcommand_places(arguments, takes, _AWS_SWITCHES)]


def _judge_verb(call: Call, verb: str, also_reads: frozenset[str]) -> None:
    """Reads are few and regular, so any other verb is a change."""
    parts = words_of(verb)
    kind = kind_of(parts)
    if not is_known(verb):
        call.not_understood("its subcommand is computed", show(verb))
    elif parts and kind is not Kind.READ and parts[0] not in also_reads:
        note(call, kind if kind and kind not in ROUTINE else Kind.REMOTE_CHANGE)


def _aws_operation(call: Call, rest: list[str]) -> None:
    for operation in _words(rest, _AWS_TAKES)[1:2]:
        if rest[-1] != "help" and not any(word.startswith("--generate-cli-skeleton") for word in rest):
            _judge_verb(call, operation, _AWS_ALSO_READS)


def _aws_setting(call: Call, rest: list[str]) -> None:
    if any("secret" in word or "token" in word for word in rest):
        note(call, Kind.SECRET)


def _gcloud_command(call: Call, rest: list[str]) -> None:
    """The first word names a product, even if that is `run` or `deploy`."""
    _note_change(call, read_verb(_words(rest)[1:], rest))


def _note_change(call: Call, kind: Kind | None) -> None:
    note(call, Kind.REMOTE_CHANGE if kind is Kind.NETWORK_WRITE else kind or Kind.RUN)


def _gcloud_ssh(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, "--command --zone --project --ssh-flag --ssh-key-file")
    after_dashes = options.operands[options.dashes :] if options.dashes is not None else []
    words = options.values("--command") or Options(after_dashes, "-L -R -D -o -p", in_order=True).operands
    return on_host(call, "".join(options.operands[:1]), words)


def _az_command(call: Call, rest: list[str]) -> None:
    """It takes no operands, so the verb is the last word before the options."""
    words = _words(rest)
    first = rest.index(words[0]) if words else 0
    end = next((n for n, word in enumerate(rest) if n > first and word[:1] == "-"), len(rest))
    *groups, verb = rest[first:end] if words else [""]
    if not groups:
        return
    if verb not in KIND_OF_WORD and "-" not in verb and (earlier := read_verb(groups[1:])):
        _note_change(call, earlier)
    elif _az_reveals(groups[-1], verb):
        note(call, Kind.SECRET)
    else:
        _judge_verb(call, verb, _AZ_ALSO_READS)


def _az_reveals(group: str, verb: str) -> bool:
    by_group = (group, verb) in {
        ("secret", "show"),
        ("secret", "download"),
        ("keys", "list"),
        ("credential", "show"),
        ("admin-key", "show"),
    }
    return by_group or verb in ("get-access-token", "list-keys", "show-connection-string")


def _az_rest(call: Call, rest: list[str]) -> None:
    method = Options(rest, "-m --method").value("-m --method", "get").lower()
    if method not in ("get", "head", "options"):
        note(call, Kind.DESTROY if method == "delete" else Kind.REMOTE_CHANGE)


def runs_sql(option: str = "", takes: str = "", dialect: str = "") -> Subcommand:
    """The statement is the value of `option`, or else the operands, a file or the standard input."""

    def subcommand(call: Call, rest: list[str]) -> None:
        from gatepost.effects.sql import read_sql

        options = Options(rest, f"{option} {takes} --file")
        statements = options.values(option) if option else options.operands
        texts = [*statements, *map(call.read, options.values("--file"))] or [call.stdin or ""]
        call.add(Kind.RUN, call.name)
        read_sql(call, call.contents(";\n".join(texts)), dialect)

    return subcommand


_AWS = service(
    {
        "s3 cp": COPY,
        "s3 mv": MOVE,
        "s3 sync": SYNC,
        "s3 presign": Kind.READ,
        "configure|sso|login|logout|history|help": Kind.RUN,
        "configure get": _aws_setting,
        "configure export-credentials": Kind.SECRET,
        "* wait": Kind.READ,
        "eks update-kubeconfig": Kind.RUN,
        "codeartifact login": Kind.RUN,
        "cloudformation package": Kind.RUN,
        "logs start-query|stop-query|start-live-tail": Kind.READ,
        "sts assume-role*": Kind.RUN,
        "ssm start-session": Kind.RUN,
        "athena start-query-execution": runs_sql("--query-string"),
        "rds-data|redshift-data execute-statement": runs_sql("--sql"),
        "secretsmanager get-secret-value|batch-get-secret-value": Kind.SECRET,
        "ssm get-parameter*": with_flag("--with-decryption", Kind.SECRET, Kind.READ),
        "kms decrypt": Kind.SECRET,
    },
    takes=_AWS_TAKES,
    switches=_AWS_SWITCHES,
    otherwise=_aws_operation,
)
_GCLOUD = service(
    {
        "alpha|beta|preview": starts(),
        "storage cp": COPY,
        "storage mv": MOVE,
        "storage rsync": SYNC,
        "compute ssh": _gcloud_ssh,
        "compute scp": COPY,
        "compute start-iap-tunnel|config-ssh": Kind.RUN,
        "config|components|topic|emulators|auth|init|info": Kind.RUN,
        "auth revoke": Kind.DESTROY,
        "auth print-*": Kind.SECRET,
        "auth application-default print-*": Kind.SECRET,
        "secrets versions access": Kind.SECRET,
        "kms decrypt": Kind.SECRET,
        "functions call": Kind.REMOTE_CHANGE,
    },
    takes="--project --account --configuration --format --verbosity --region --zone",
    otherwise=_gcloud_command,
)
_AZ = service(
    {
        "login|logout|config|configure|extension|bicep|upgrade|find|version": Kind.RUN,
        "account set|clear": Kind.RUN,
        "acr login": Kind.RUN,
        "aks install-cli": Kind.RUN,
        "rest": _az_rest,
    },
    otherwise=_az_command,
)
_BQ = service(
    {
        "query": with_flag(
            "--replace",
            Kind.DATABASE,
            runs_sql(takes="--format --project_id --location -n", dialect="bigquery"),
        ),
        "mk|load": Kind.REMOTE_CHANGE,
    },
    dry_run="--dry_run",
)
_POWER = {"* * power-off|power-cycle|poweroff": Kind.REMOTE_CHANGE}

PROGRAMS: dict[str, Program] = {
    "aws": _AWS,
    "gcloud": _GCLOUD,
    "az": _AZ,
    "bq": _BQ,
    "doctl": service({**_POWER, "auth": Kind.RUN, "* * kubeconfig": Kind.RUN}),
    "oci ibmcloud aliyun tccli hcloud linode-cli linode vultr-cli vultr scw civo exo upctl ovhai": service(),
    "openstack nova neutron cinder glance yc ionosctl metal cmk govc pvesh qm pct maas": service(),
    "pvesm": service({"free": Kind.DESTROY}),
    "databricks cbt gam m365 pac sf sfdx runpodctl vastai sky tailscale tsh tctl": service(),
}
