"""Object stores, and the programs that keep folders in step with them."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.transfers import has_host, transfer
from gatepost.effects.handlers.builders.verbs import Subcommand, cli, service, with_flag

_COPY_VALUE_OPTIONS = """-x -j -z -a -s -h --exclude --include --filter --exclude-from --include-from
    --filter-from --files-from --acl --profile --region --endpoint-url --storage-class --sse
    --sse-kms-key-id --metadata --content-type --cache-control --content-encoding --expires --grants
    --source-region --request-payer --project --config --transfers --checkers --bwlimit --log-file
    --log-level --max-age --min-age --max-size --min-size --backup-dir --stats --retries --older-than
    --newer-than --include-pattern --exclude-pattern"""
_MIRRORING = "-d --delete --delete-removed --delete-unmatched-destination-objects --remove"


def copies(
    *, merges: bool = False, mirrors: bool = False, moves: bool = False, aliases: bool = False
) -> Subcommand:
    """A store's `cp`, `sync` or `mv`. With `aliases`, a remote path is written `alias/bucket`."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        options = Options(rest, _COPY_VALUE_OPTIONS)
        by_azcopy = options.value("--delete-destination", "false") != "false"
        call.add(Kind.RUN, call.name)
        return transfer(
            call,
            options.operands,
            is_remote=_has_alias(call) if aliases else has_host,
            merges=merges,
            mirrors=mirrors or by_azcopy or (merges and options.has(_MIRRORING)),
            moves=moves,
            keeps_the_old=options.has("-n --no-clobber --ignore-existing --skip-existing"),
        )

    return subcommand


def _has_alias(call: Call) -> Callable[[str], bool]:
    def is_remote(word: str) -> bool:
        first, slash, _ = word.partition("/")
        return bool(slash) and first not in ("", ".", "..") and not call.overlay.exists(call.path(first))

    return is_remote


def _gsutil_transfer(meaning: Subcommand) -> Subcommand:
    """`-n` is a dry run of `rsync` only: to `cp` it means "do not overwrite"."""
    return with_flag("-n", Kind.READ, meaning)


COPY, SYNC, MOVE = copies(), copies(merges=True), copies(moves=True)

PROGRAMS: dict[str, Program] = {
    "gsutil": service(
        {
            "cp": COPY,
            "mv": MOVE,
            "rsync": _gsutil_transfer(SYNC),
            "du|hash|signurl|config": Kind.READ,
            "mb|setmeta|rewrite|compose": Kind.REMOTE_CHANGE,
            "* ch|on|off": Kind.REMOTE_CHANGE,
        },
        value_options="-o -h -u -i",
        switches="-m -D",
    ),
    "s3cmd s4cmd s5cmd ossutil coscli obsutil": service(
        {
            "cp|get|put": COPY,
            "mv": MOVE,
            "sync|dsync": SYNC,
            "mb|set*|pipe|cfcreate|cfmodify|cfinval": Kind.REMOTE_CHANGE,
            "del*|abortmp": Kind.DESTROY,
            "du|la": Kind.READ,
        },
        switches="-r",
        dry_run="-n",
    ),
    "azcopy": service(
        {"copy|cp": COPY, "sync": SYNC, "make": Kind.REMOTE_CHANGE, "jobs clean|remove|rm": Kind.RUN}
    ),
    "rclone": service(
        {
            "copy": SYNC,
            "copyto": COPY,
            "sync|bisync": copies(merges=True, mirrors=True),
            "move": copies(merges=True, moves=True),
            "moveto": MOVE,
            "rmdirs|cleanup|dedupe": Kind.DESTROY,
            "rcat|settier|touch|mkdir|copyurl|link|convmv": Kind.REMOTE_CHANGE,
            "dedupe list, dedupe --dedupe-mode=list": Kind.READ,
            "config show|dump": Kind.SECRET,
            "config create|update|reconnect": Kind.RUN,
            "ls*|size|tree|about|ncdu|md5sum|sha1sum|hashsum": Kind.READ,
        },
        switches="-P --progress -i",
        dry_run="-n",
    ),
    "mc mcli": service(
        {
            "cp|get|put": copies(aliases=True),
            "mv": copies(moves=True, aliases=True),
            "mirror": copies(merges=True, aliases=True),
            "mb|pipe|od, admin heal, admin service freeze, replicate resync": Kind.REMOTE_CHANGE,
            "alias, config host, admin decommission|rebalance status, replicate resync status": Kind.RUN,
            "alias export": Kind.SECRET,
            "du|tree": Kind.READ,
        },
        dry_run="--fake",
    ),
    "b2": service(
        {
            "sync": SYNC,
            "file hide, hide-file|hide_file": Kind.REMOTE_CHANGE,
            "account clear|authorize, clear-account": Kind.RUN,
            "account get, get-account-info": Kind.SECRET,
        }
    ),
    "uplink dbfs": service({"cp": COPY, "mv": MOVE, "mb|mkdirs|share": Kind.REMOTE_CHANGE}),
    "lakectl dbxcli gdrive coscmd tosutil bcecmd rucio": service(),
    "qshell": service({"fput|rput|qupload*|batchmove|batchrename|batchexpire": Kind.REMOTE_CHANGE}),
    "globus": service({"session|bookmark": Kind.RUN}),
    "xrdcp gfal-copy": cli(otherwise=COPY),
    "iadmin": service({"rm*": Kind.DESTROY}),
    "iput mega-put mega-mv mega-cp megaput": does(Kind.REMOTE_CHANGE),
    "megarm irmtrash itrim s3qlrm": does(Kind.DESTROY),
}
