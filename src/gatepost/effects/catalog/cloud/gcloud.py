"""Google's cloud. A command names a product, then groups, then its verb."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.cloud.object_stores import COPY, MOVE, SYNC
from gatepost.effects.catalog.cloud.other_providers import runs_sql
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.platforms import kind_on_platform, over_ssh, subcommand_words
from gatepost.effects.handlers.builders.verbs import note, service, starts, with_flag

_VALUE_OPTIONS = "--project --account --configuration --format --verbosity --region --zone"
_SWITCHES = "--log-http --user-output-enabled --async"
_SSH = over_ssh(f"{_VALUE_OPTIONS} --ssh-flag --ssh-key-file --worker", line="--command")


def _command(call: Call, rest: list[str]) -> None:
    """The first word names a product, even if that is `run` or `deploy`."""
    note(call, kind_on_platform(subcommand_words(rest, _VALUE_OPTIONS, _SWITCHES)[1:], rest))


_GCLOUD = service(
    {
        "alpha|beta|preview": starts(),
        "storage cp, compute scp": COPY,
        "storage mv": MOVE,
        "storage rsync": SYNC,
        "compute ssh, compute tpus tpu-vm ssh, cloud-shell|workstations ssh": _SSH,
        "compute start-iap-tunnel|config-ssh, workstations start-tcp-tunnel, source repos clone": Kind.RUN,
        "config|components|topic|emulators|auth|init|info": Kind.RUN,
        "auth print-*, auth application-default print-*, iam service-accounts sign-*": Kind.SECRET,
        "secrets versions access, kms decrypt|asymmetric-decrypt|raw-decrypt": Kind.SECRET,
        "services api-keys get-key-string, redis instances get-auth-string": Kind.SECRET,
        "functions call, domains registrations configure": Kind.REMOTE_CHANGE,
        "compute disks snapshot, compute instances simulate-*|perform-*": Kind.REMOTE_CHANGE,
        "compute project-info add-*|set-*|remove-*": Kind.REMOTE_CHANGE,
        "container clusters|node-pools complete-*, deploy rollouts advance": Kind.REMOTE_CHANGE,
        "pubsub subscriptions pull --auto-ack": (Kind.DESTROY, "take messages off a subscription for good"),
        "spanner databases execute-sql": runs_sql("--sql"),
    },
    value_options=_VALUE_OPTIONS,
    switches=_SWITCHES,
    otherwise=_command,
)
_BQ = service(
    {
        "query": with_flag(
            "--replace --destination_table --schedule",
            Kind.DATABASE,
            runs_sql(value_options="--format --project_id --location -n", dialect="bigquery"),
        ),
        "mk|load|partition": Kind.REMOTE_CHANGE,
    },
    switches="--headless --nosync --synchronous_mode",
    dry_run="--dry_run",
)

PROGRAMS: dict[str, Program] = {"gcloud": _GCLOUD, "bq": _BQ}
