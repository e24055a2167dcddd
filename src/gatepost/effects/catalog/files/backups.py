"""Backup tools. Taking a backup is routine; thinning them out, or restoring over what is there, is not."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.transfers import has_host
from gatepost.effects.handlers.builders.verbs import (
    Subcommand,
    cli,
    note,
    on_operands,
    on_values,
    service,
    with_flag,
)
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_LOSES_BACKUPS = (Kind.DESTROY, "delete backups for good")
_CHANGES_THE_KEY = (Kind.DESTROY, "replace the key that opens the backups")
_RESTORE_VALUE_OPTIONS = "-t -r --time --at --restore-as-of --path-to-restore --file-to-restore --encrypt-key"
_RESTIC_VALUE_OPTIONS = "-r -p -o --repo --repository-file --password-file --option --cache-dir"


def _restores(options: str = "", *, default: str = "/") -> Subcommand:
    """Into the folder that one of the `options` names, or without any into the operand after the source.

    What a snapshot holds is not known, so any file under the target may be replaced.
    """

    def subcommand(call: Call, rest: list[str]) -> None:
        given = Options(rest, f"{options} {_RESTORE_VALUE_OPTIONS}")
        targets = (given.values(options) if options else given.operands[1:]) or [default]
        if "/" in targets or any(map(has_host, targets)):
            note(call, Kind.SYSTEM)
        else:
            call.affect(Kind.OVERWRITE, *targets)

    return subcommand


def _borg_extract(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-e --exclude --strip-components")
    if not options.has("--stdout"):
        call.affect(Kind.OVERWRITE, *options.operands[1:] or ["."])


PROGRAMS: dict[str, Program] = {
    "restic rustic resticprofile autorestic": cli(
        {
            "forget|prune|rewrite": _LOSES_BACKUPS,
            "unlock": with_flag("--remove-all", Kind.DESTROY),
            "restore": _restores("-t --target --to", default="."),
            "repair snapshots --forget, repair packs": _LOSES_BACKUPS,
            "key passwd": _CHANGES_THE_KEY,
            "cat masterkey": Kind.SECRET,
            "backup|snapshots|stats|mount|cache|tag": Kind.RUN,
        },
        value_options=_RESTIC_VALUE_OPTIONS,
        dry_run="-n",
    ),
    "borg": cli(
        {
            "key change-passphrase|import": _CHANGES_THE_KEY,
            "delete|prune|compact|recreate": _LOSES_BACKUPS,
            "check": with_flag("--repair", _LOSES_BACKUPS, Kind.READ),
            "break-lock": Kind.REMOTE_CHANGE,
            "extract": _borg_extract,
            "key export": Kind.SECRET,
        },
        value_options="-r --repo",
        dry_run="-n",
    ),
    "velero": service({"install": Kind.DEPLOY, "backup create": Kind.RUN, "* logs": Kind.READ}),
    "kopia": service(
        {
            "snapshot create, repository connect|disconnect, repository create filesystem, cache": Kind.RUN,
            "restore, snapshot restore": _restores(),
            "snapshot fix --commit": _LOSES_BACKUPS,
            "snapshot expire": with_flag("--delete", _LOSES_BACKUPS, Kind.READ),
        }
    ),
    "duplicity": cli(
        {"cleanup|remove-*": with_flag("--force", _LOSES_BACKUPS, Kind.READ), "restore": _restores()},
        otherwise=with_flag("--force", _restores()),  # without a verb, a URL before a folder restores
    ),
    "duplicacy": cli({"prune -d": Kind.READ, "password": _CHANGES_THE_KEY}),
    "duplicati-cli": cli({"compact|repair|purge*": _LOSES_BACKUPS}),
    "borgmatic": cli(
        {
            "compact|recreate, check --repair": _LOSES_BACKUPS,
            "extract": _restores("--destination", default="."),
            "key export": Kind.SECRET,
        },
        dry_run="-n",
    ),
    "bup": cli(
        {"gc": _LOSES_BACKUPS, "restore": _restores("-C --outdir", default=".")}, value_options="-d --bup-dir"
    ),
    "bupstash plakar zbackup": cli({"gc|maintenance": _LOSES_BACKUPS}),
    "rdiff-backup": cli({"restore, -r|--restore-as-of": _restores(), "regress": _LOSES_BACKUPS}),
    "rotate-backups prunef": does(*_LOSES_BACKUPS, unless="-n --dry-run"),
    # Tape libraries and backup servers
    "bpexpdate": does(*_LOSES_BACKUPS),
    "bpimage": does_with("-cleanup -deletecopy", *_LOSES_BACKUPS),
    "bplabel bprestore": does(Kind.DESTROY),
    "nsrmm": does_with("-d -o -E", *_LOSES_BACKUPS),
    "nsrjb": does_with("-L -R -E", *_LOSES_BACKUPS),
    "burp": cli({"-a=d*|-a=D*": _LOSES_BACKUPS, "-a=r* -f": _restores("-d")}),
    "dbcheck": does_with("-f", *_LOSES_BACKUPS),
    "btape": does(Kind.DESTROY),
    "amlabel": does_with("-f", *_LOSES_BACKUPS),
    "dsmserv": cli({"format|loadformat": _LOSES_BACKUPS}),
    "omnidb": does_with("-purge -change_protection -strip", *_LOSES_BACKUPS),
    "proxmox-backup-manager": service(),
    # Whole machines and file systems
    "btrbk": cli({"clean|prune": _LOSES_BACKUPS}, value_options="-c", switches="-n", dry_run="-n"),
    "sanoid": cli(
        {"--cron|--prune-snapshots|--force-prune": with_flag("--readonly", Kind.READ, _LOSES_BACKUPS)}
    ),
    "deja-dup": does_with("--restore", Kind.SYSTEM),
    "rear": cli({"recover|format|restoreonly|layoutonly": Kind.SYSTEM}, switches="-d -D", dry_run="-s"),
    "xfsrestore": cli(
        {"-t|-I": Kind.READ}, otherwise=on_operands(Kind.OVERWRITE, "-f -s -L -S -v", slice(-1, None))
    ),
    "qmrestore": does(Kind.DESTROY),
    "urbackupsrv": cli({"cleanup": _LOSES_BACKUPS}),
    "snapper": cli({"undochange": Kind.SYSTEM, "cleanup": _LOSES_BACKUPS}),
    "timeshift": cli(otherwise=with_flag("--restore --delete --delete-all", Kind.SYSTEM)),
    "tarsnap": cli({"-d|--nuke": _LOSES_BACKUPS, "-x": _restores("-C", default=".")}, otherwise=Kind.RUN),
    # Databases
    "pgbackrest barman wal-g pbm medusa proxmox-backup-client": cli(
        {
            "recover|backup-fetch": Kind.DATABASE,
            "cleanup|garbage-collect": _LOSES_BACKUPS,
            "stop": Kind.SYSTEM,
        },
        switches="--delta",
    ),
    "litestream": cli({"restore -o": with_flag("-force", on_values(Kind.OVERWRITE, "-o"))}),
    "barman-cloud-restore ghe-restore": does(Kind.DATABASE),
    "clickhouse-backup": mostly_unlisted({"clean*": _LOSES_BACKUPS}),
}
