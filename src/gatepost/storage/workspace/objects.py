"""Reads many of git's blobs at once, as the repository holds them: no filter is run."""

from __future__ import annotations

import io
from collections.abc import Collection, Mapping

from gatepost.storage.workspace.git import Git


def blob_sizes(git: Git, root: str, names: Collection[str]) -> dict[str, int]:
    """Those that the repository no longer holds are left out."""
    headers = map(bytes.split, _cat_file(git, root, "--batch-check", names).splitlines())
    return {header[0].decode(): int(header[2]) for header in headers if header[1] == b"blob"}


def read_blobs(git: Git, root: str, sizes: Mapping[str, int]) -> dict[str, bytes]:
    stream, blobs = io.BytesIO(_cat_file(git, root, "--batch", sizes)), {}
    for name, size in sizes.items():
        stream.readline()
        blobs[name] = stream.read(size + 1)[:-1]
    return blobs


def _cat_file(git: Git, root: str, mode: str, names: Collection[str]) -> bytes:
    return git.data(root, "cat-file", mode, feed="\n".join([*names, ""]).encode()) if names else b""
