"""Copying and moving a path, whichever program or library does it."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.core.paths import expand, normal
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import Call
from gatepost.effects.shell.values import is_known

MOVE_AWAY = "move away"
SET_UP = "set up an environment in"  # of a run whose target is the folder that it makes


def copy(call: Call, source: str, destination: str, *, keeps_the_old: bool = False) -> None:
    text = call.read(source)
    if call.is_local and is_known(source) and call.overlay.is_directory(call.path(source)):
        # Trees are merged: only the files that both hold are lost.
        root = normal(call.path(source))
        exists = call.overlay.is_directory(call.path(destination))
        globs = ("/*", "/.*") if exists else ()
        names = [path[len(root) :] for glob in globs for path in expand(root + glob, call.facts)]
        names += [path[len(root) :] for path in call.overlay.texts.below(root) if exists]
        call.affect(Kind.WRITE if keeps_the_old else Kind.OVERWRITE, *(destination + name for name in names))
        call.affect(Kind.WRITE if exists else Kind.OVERWRITE, destination)
        call.overlay.directories.add(normal(call.path(destination)))
        for name in names or [""]:
            call.overlay.replace(call.path(destination + name), call.overlay.reference(root + name))
    else:
        call.write(destination, text, append=keeps_the_old)


def move(call: Call, source: str, destination: str, *, keeps_the_old: bool = False) -> None:
    old, new = normal(call.path(source)), normal(call.path(destination))
    stays = project_of(call.facts.real_path(call.overlay.followed(new)), call.facts) is not None
    text, was_directory = call.overlay.reference(old), call.overlay.is_directory(old)
    call.affect(Kind.MOVE if stays else Kind.DELETE, source, verb="" if stays else MOVE_AWAY)
    if not keeps_the_old:
        call.unlink(destination)
    call.write(destination, text, append=keeps_the_old)
    call.overlay.moves[new] = call.overlay.moves.take(old) or old
    if was_directory:
        call.overlay.directories.add(new)
