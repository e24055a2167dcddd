"""Object stores, and the programs that keep folders in step with them."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.transfers import has_host, transfer
from gatepost.effects.handlers.builders.verbs import Subcommand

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
