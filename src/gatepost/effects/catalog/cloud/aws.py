"""Amazon's cloud. An operation's name begins with its verb."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.cloud.object_stores import COPY, MOVE, SYNC
from gatepost.effects.catalog.cloud.other_providers import runs_sql
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, ROUTINE, kind_of, words_of
from gatepost.effects.handlers.builders.platforms import (
    if_named_a_secret,
    in_guest,
    platform,
    subcommand_words,
)
from gatepost.effects.handlers.builders.verbs import note, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.shell.values import is_known, show

_VALUE_OPTIONS = "--profile --region --output --query --endpoint-url --color --ca-bundle --cli-binary-format"
_SWITCHES = "--cli-auto-prompt --version"
_QUALIFIERS = ("batch", "admin", "transact")
_ALSO_READS = frozenset(
    """filter select receive test detect decode generate sample is evaluate calculate translate recognize
    classify predict suggest discover converse synthesize encrypt geocode render contains""".split()
)
# The ports of LocalStack and of DynamoDB Local. Any other may be a tunnel to the real thing.
_EMULATORS = tuple(f"//{host}:{port}" for host in ("localhost", "127.0.0.1") for port in (4566, 8000))


def _operation(call: Call, rest: list[str]) -> None:
    """Reads are few and regular, so any other verb is a change."""
    operation = "".join(subcommand_words(rest, _VALUE_OPTIONS, _SWITCHES)[1:2])
    parts = [part for part in words_of(operation) if part not in _QUALIFIERS]
    if rest[-1:] == ["help"] or any(word.startswith("--generate-cli-skeleton") for word in rest):
        return
    if not is_known(operation):
        call.not_understood("its subcommand is computed", show(operation))
    elif parts and KIND_OF_WORD.get(parts[0]) is not Kind.READ and parts[0] not in _ALSO_READS:
        kind = kind_of(parts)
        if kind and kind not in ROUTINE:
            note(call, kind)
        elif not Options(rest, _VALUE_OPTIONS).value("--endpoint-url").rstrip("/").endswith(_EMULATORS):
            note(call, Kind.REMOTE_CHANGE)


def _download(call: Call, rest: list[str]) -> None:
    """The file to write is the one operand."""
    for path in subcommand_words(rest, _VALUE_OPTIONS)[-1:]:
        call.write(path)


_AWS = service(
    {
        "s3 cp": COPY,
        "s3 mv": MOVE,
        "s3 sync": SYNC,
        "s3api get-object": _download,
        "s3 presign, * wait, logs start-query|stop-query|start-live-tail": Kind.READ,
        "configure|sso|login|logout|history|help": Kind.RUN,
        "eks update-kubeconfig, codeartifact login, cloudformation package, sts assume-role*": Kind.RUN,
        "cloudformation deploy --no-execute-changeset": Kind.RUN,
        "ec2-instance-connect ssh|open-tunnel": Kind.RUN,
        "ssm start-session": with_flag("command=*", Kind.REMOTE_CHANGE),
        "ecs execute-command": in_guest("--cluster --task --container", line="--command"),
        "elasticache test-failover|test-migration, apigateway test-invoke-method": Kind.REMOTE_CHANGE,
        "ses verify-email-*": Kind.MESSAGE,
        "athena start-query-execution": runs_sql("--query-string"),
        "rds-data|redshift-data execute-statement": runs_sql("--sql"),
        "dynamodb execute-statement": runs_sql("--statement"),
        "configure get": if_named_a_secret,
        "configure export-credentials, sso get-role-credentials": Kind.SECRET,
        "sts get-session-token|get-federation-token, kms decrypt, acm export-certificate": Kind.SECRET,
        "secretsmanager get-secret-value|batch-get-secret-value": Kind.SECRET,
        "ssm get-parameter*": with_flag("--with-decryption", Kind.SECRET, Kind.READ),
        "apigateway get-api-key*": with_flag("--include-value --include-values", Kind.SECRET, Kind.READ),
        "ec2 get-password-data, redshift get-cluster-credentials*": Kind.SECRET,
        "lightsail download-default-key-pair|get-instance-access-details": Kind.SECRET,
        "lightsail get-relational-database-master-user-password": Kind.SECRET,
    },
    value_options=_VALUE_OPTIONS,
    switches=_SWITCHES,
    otherwise=_operation,
)

PROGRAMS: dict[str, Program] = {
    "aws aws2": _AWS,
    # Amazon's other clients. `copilot` is also GitHub's agent.
    "copilot": mostly_unlisted(
        {
            "svc pause|resume, task|job run, app|env upgrade, secret init": Kind.REMOTE_CHANGE,
            "svc|task exec": in_guest("-a -e -n --app --env --name", skip=0, line="-c --command"),
        }
    ),
    "ecs-cli pcluster eksdemo ecs-deploy": platform(own="configure"),
    "ecspresso lambroll": service(),
}
