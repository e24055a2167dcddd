"""Making a checkpoint."""

from __future__ import annotations

import os
import stat
import time
from contextlib import suppress

from gatepost.policy.settings import MEGABYTE, Checkpoints
from gatepost.storage.checkpoints.model import Checkpoint, Contents
from gatepost.storage.checkpoints.store import Store
from gatepost.storage.workspace.layout import work_trees_of


def save(
    store: Store, contents: Contents, limits: Checkpoints, *, project: str, action: str, session: str = ""
) -> Checkpoint:
    parents = {os.path.dirname(file.path) for file in contents}
    trees = work_trees_of(file.path for file in contents)
    now = time.time()
    # Random, so that no call can name a checkpoint that did not exist when it was judged.
    name, expires = os.urandom(5).hex(), now + limits.keep_days * 86_400
    checkpoint = Checkpoint(name, now, expires, session, action, project, trees, _modes_above(parents))
    store.add(checkpoint, contents, limits.store_megabytes * MEGABYTE)
    return checkpoint


def _modes_above(folders: set[str]) -> dict[str, int]:
    modes: dict[str, int] = {}
    for folder in folders:
        while folder != "/" and folder not in modes:
            with suppress(OSError):  # the folder of a file that is only staged may be gone
                modes[folder] = stat.S_IMODE(os.lstat(folder).st_mode)
            folder = os.path.dirname(folder)
    return modes
