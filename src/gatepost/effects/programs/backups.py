"""Backup tools. Taking a backup is routine; thinning them out, or restoring over what is there, is not."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import does, does_with
from gatepost.effects.programs.verbs import cli, note, service, with_flag

_LOSES_BACKUPS = (Kind.DESTROY, "delete backups for good")
_RESTIC_TAKES = "-r -p -o --repo --repository-file --password-file --option --cache-dir"


def _restic_restore(call: Call, rest: list[str]) -> None:
    """What a snapshot holds is not known, so any file under the target may be replaced."""
    target = Options(rest, "-t --target").value("-t --target", ".")
    if target == "/":
        note(call, Kind.SYSTEM)
    else:
        call.affect(Kind.OVERWRITE, target)


def _borg_extract(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-e --exclude --strip-components")
    if not options.has("--stdout"):
        call.affect(Kind.OVERWRITE, *options.operands[1:] or ["."])


PROGRAMS: dict[str, Program] = {
    "restic rustic resticprofile autorestic": cli(
        {
            "forget|prune|rewrite": _LOSES_BACKUPS,
            "unlock": with_flag("--remove-all", Kind.DESTROY),
            "restore": _restic_restore,
            "backup|snapshots|stats|mount|cache": Kind.RUN,
        },
        takes=_RESTIC_TAKES,
        dry_run="-n",
    ),
    "borg": cli(
        {
            "delete|prune|compact|recreate": _LOSES_BACKUPS,
            "check": with_flag("--repair", _LOSES_BACKUPS, Kind.READ),
            "break-lock": Kind.REMOTE_CHANGE,
            "extract": _borg_extract,
            "key export": Kind.SECRET,
        },
        takes="-r --repo",
        dry_run="-n",
    ),
    "velero": service({"install": Kind.DEPLOY, "backup create": Kind.RUN, "* logs": Kind.READ}),
    "kopia": service({"snapshot create": Kind.RUN, "repository connect|disconnect": Kind.RUN}),
    "duplicity duplicacy borgmatic bupstash bup rdiff-backup": cli({"cleanup|compact|gc": _LOSES_BACKUPS}),
    "bpexpdate": does(*_LOSES_BACKUPS),
    "nsrmm": does_with("-d", *_LOSES_BACKUPS),
    "urbackupsrv": cli({"cleanup": _LOSES_BACKUPS}),
    "snapper": cli({"undochange": Kind.SYSTEM}),
    "timeshift": cli(otherwise=with_flag("--restore --delete --delete-all", Kind.SYSTEM)),
    "tarsnap": cli(otherwise=with_flag("-d --nuke", _LOSES_BACKUPS)),
    "pgbackrest barman wal-g litestream pbm medusa proxmox-backup-client": cli(
        {"recover|backup-fetch": Kind.DATABASE}
    ),
}
