"""Commands that run on another machine or in a container, where our files and zones do not apply."""

from __future__ import annotations

from typing import NamedTuple

from gatepost.core.action import PATH_KINDS, Effect, Kind
from gatepost.core.paths import is_within, normal
from gatepost.effects.shell.values import is_bounded, show

_LOSSES = (Kind.DELETE, Kind.REVERT, Kind.CLEAN, Kind.CLEAN_IGNORED, Kind.PERMISSIONS)
_MACHINE_KINDS = (Kind.PRIVILEGE, Kind.KILL, Kind.SYSTEM, Kind.UNTRUSTED_CODE, Kind.NOT_UNDERSTOOD)
_FLOOR_KINDS = (Kind.WIPE_DEVICE, Kind.FORK_BOMB)
_SCRATCH = ("/tmp", "/var/tmp", "/var/cache", "/var/lib/apt/lists", "/data/local/tmp")
_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd")


class Place(NamedTuple):
    name: str  # completes "... on": "the host db1", "the container web"
    is_container: bool = False  # its files may be written, though not deleted
    is_disposable: bool = False  # made for this command, so that only its mounts can be harmed
    mounts: tuple[tuple[str, str], ...] = ()  # a path there, and our path or a volume's name
    home: str = ""  # what stands for `~` there, which is no scratch even where ours is under /tmp
    hides_home: bool = False  # the command never spells that stand-in, so people are shown `~`

    def seen_from_here(self, effect: Effect) -> Effect | None:
        if effect.kind in PATH_KINDS:
            return self._on_files(effect._replace(target=normal(effect.target)))
        if self.is_disposable and effect.kind in _MACHINE_KINDS:
            return None
        if effect.kind in _FLOOR_KINDS:
            return Effect(Kind.DESTROY, self.name, f"wreck {self.name}")
        if effect.kind is Kind.SYSTEM:
            detail = f"{effect.detail}, on {self.name}" if effect.detail else ""
            return effect._replace(detail=detail or f"change {self.name}: {show(effect.target)}")
        return effect._replace(target=self.name) if effect.kind is Kind.LOSE_WORK else effect

    def _on_files(self, effect: Effect) -> Effect | None:
        path, is_lasting = effect.target, not self.is_disposable
        for inside, source in sorted(self.mounts, reverse=True):
            holds_it = effect.kind in _LOSSES and is_within(inside, path.removesuffix("*"))
            if is_within(path, inside) or holds_it:
                if source.startswith("/"):
                    return effect._replace(target=source + ("/**" if holds_it else path[len(inside) :]))
                is_lasting = True
        if effect.kind in (Kind.READ, Kind.SEND):
            return None if self.is_container else effect
        is_scratch = is_bounded(path) and any(is_within(path, root) for root in _SCRATCH + _STREAMS)
        is_home = bool(self.home) and is_within(path, self.home)
        if (is_scratch and not is_home) or not is_lasting:
            return None
        path = "~" + path[len(self.home) :] if is_home and self.hides_home else path
        target = f"{show(path)} on {self.name}"
        if effect.kind in _LOSSES:
            return Effect(Kind.DESTROY, target)
        is_mild = self.is_container and effect.kind is not Kind.OVERWRITE
        return None if is_mild else Effect(Kind.REMOTE_CHANGE, target, f"change {target}")
