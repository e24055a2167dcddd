"""Checks the gate's SQLite files, and advises on recovery. No advice deletes a file."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from shlex import quote

from gatepost.core.errors import GatepostError
from gatepost.core.locations import Locations
from gatepost.hosts.doctor.results import CheckResult, failure
from gatepost.storage import health
from gatepost.storage.ledger import LedgerError
from gatepost.storage.snapshots import baselines, checkpoints
from gatepost.storage.snapshots.store import Store

_LEAST_FREE_BYTES = 256 << 10  # a new ledger and its journal


def write_problem(check: str, path: Path) -> CheckResult | None:
    """What keeps a sound file from being written."""
    folder = next(each for each in path.parents if os.path.exists(each))
    cannot = f"{path} cannot be written"
    if not folder.is_dir():
        return failure(check, f"{cannot}: {folder} is not a folder.", set_aside(folder))
    disk = os.statvfs(folder)
    if disk.f_flag & os.ST_RDONLY:
        fix = (
            f"Make it writable, or set GATEPOST_HOME elsewhere. To see the disk, run: df {quote(str(folder))}"
        )
        return failure(check, f"{cannot}: its disk is read-only.", fix)
    ours = [each for each in (folder, path, Path(f"{path}-wal"), Path(f"{path}-shm")) if os.path.exists(each)]
    if barred := " ".join(quote(str(each)) for each in ours if not os.access(each, os.R_OK | os.W_OK)):
        fix = f"Run: chmod u+rwX {barred}"
        if any(each.stat().st_uid != os.geteuid() for each in ours):
            fix = f"Run: sudo chown {os.geteuid()} {barred} && chmod u+rwX {barred}"
        return failure(check, f"{cannot}: you lack the permission.", fix)
    is_out_of_inodes = disk.f_files and not disk.f_favail
    if is_out_of_inodes or (disk.f_blocks and shutil.disk_usage(folder).free < _LEAST_FREE_BYTES):
        return failure(check, f"{cannot}: its disk is full.", _make_room(folder))
    return None


def recovery_advice(path: Path, error: LedgerError) -> str:
    """Only a damaged file is set aside."""
    if error.code in ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL"):
        return f"End the process that holds the lock. To find it, run: lsof {quote(str(path))}"
    if error.code in ("SQLITE_FULL", "SQLITE_IOERR"):
        return _make_room(path.parent)
    if "newer" in str(error.args[1]):
        return "Upgrade Gatepost, and leave the file as it is."
    return set_aside(path)


def set_aside(path: Path) -> str:
    """With its journals, which SQLite would otherwise apply to the next file of that name."""
    aside = quote(str(path.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{path.name}")))
    files = quote(str(path)) + ("*" if path.suffix == ".db" else "")
    command = f"mkdir {aside} && mv {files} {aside}"
    return f"Stop your agents. To keep it as evidence and start afresh, run: {command}"


def _make_room(folder: Path) -> str:
    return f"Free some space on that disk, or raise your quota. To see it, run: df -h {quote(str(folder))}"


def check_side_stores(locations: Locations) -> Iterator[CheckResult]:
    for check, name, read, meanwhile in (
        (
            "undo",
            locations.checkpoints,
            lambda path: checkpoints.listed(Store(path)),
            "No snapshot is taken, test changes are not reviewed, and a call that needs a checkpoint asks.",
        ),
        (
            "tests",
            locations.baselines,
            baselines.check_old_file,
            "Sessions that began before Gatepost was upgraded have no baseline. New ones get theirs.",
        ),
    ):
        if os.path.exists(name) and (found := write_problem(check, Path(name)) or _damage(check, name, read)):
            yield found._replace(message=f"{found.message} {meanwhile}")


def _damage(check: str, path: str, read: Callable[[str], object]) -> CheckResult | None:
    try:
        health.check_side_store(path)
        read(path)
    except GatepostError as error:
        cause = error.args[1] if isinstance(error, LedgerError) else error.__cause__ or error
        advice = recovery_advice(Path(path), LedgerError(path, cause))
        return failure(check, f"Cannot use {path}: {cause}.", advice)
    return None
