"""Copying between this machine and somewhere else, whichever program does it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.file_operations import copy
from gatepost.effects.engine.places import Place
from gatepost.effects.shell.values import Origin, show, unknown


def has_host(word: str) -> bool:
    """`host:path`, `remote:path` or `s3://bucket`. A colon after a slash is part of a file's name."""
    return ":" in word.partition("/")[0]


def transfer(
    call: Call,
    operands: Sequence[str],
    *,
    is_remote: Callable[[str], bool] = has_host,
    merges: bool = False,
    mirrors: bool = False,
    moves: bool = False,
    keeps_the_old: bool = False,
) -> str | None:
    """Copies to the last operand, which is "-" for the standard output.

    `merges` copies a folder's contents, not the folder. `mirrors` also deletes what the source lacks.
    """
    *sources, last = operands or [""]
    if last == "-":
        return "".join(_fetch(call, source) for source in sources)
    for source in sources:
        if not is_remote(last):
            source_path = source.partition(":")[2] if has_host(source) else source
            destination = _landing(call, "" if merges else source_path, last, is_one=len(sources) == 1)
            if mirrors:
                call.affect(Kind.DELETE, posixpath.join(destination, "**"))
            if is_remote(source):
                # We cannot list a remote folder, so nothing in ours is known to be replaced.
                is_a_folder = call.overlay.is_directory(call.path(destination))
                call.write(destination, _fetch(call, source), append=keeps_the_old or is_a_folder)
            else:
                copy(call, source, destination, keeps_the_old=keeps_the_old)
        else:
            _upload(call, None if is_remote(source) else source, last, mirrors=mirrors)
        if moves and is_remote(source):
            call.add(Kind.DESTROY, source)
        elif moves:
            call.affect(Kind.DELETE, source)
    return None


def _landing(call: Call, source: str, last: str, *, is_one: bool) -> str:
    is_into = not is_one or last.endswith("/") or call.overlay.is_directory(call.path(last))
    return posixpath.join(last, posixpath.basename(source)) if is_into else last


def _upload(call: Call, source: str | None, target: str, *, mirrors: bool) -> None:
    if source == "-":
        call.send(call.input())
    elif source:
        call.affect(Kind.SEND, source)
        call.send(call.overlay.reference(call.path(source)))
    if mirrors:
        call.add(Kind.DESTROY, target, f"delete whatever {show(target)} holds that the source does not")
    else:
        call.add(Kind.REMOTE_CHANGE, target, f"write to {show(target)}, replacing what is there")


def _fetch(call: Call, source: str) -> str:
    host, _, path = source.partition(":")
    if path and not path.startswith("//"):  # another machine's keys are secrets too
        path = posixpath.join(call.facts.home, call.with_home(path))
        call.elsewhere(Place(f"the host {show(host)}"), lambda state: call.read(path))
    return unknown(source, Origin.DOWNLOAD)
