"""The runs of `supervise --resume-for`, and the sessions that each has. A folder each, while it lasts.

A run hands its name down in a variable, so only what it started can join it. Its lock says that it is alive.
"""

from __future__ import annotations

import fcntl
import json
import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gatepost.core.locations import Locations, locate

VARIABLE = "GATEPOST_RUN"
_NAME = re.compile(r"[0-9a-f]{32}")


class Member(NamedTuple):
    session: str
    host: str = ""  # empty unless a hook told of it
    directory: str = ""


class Run:
    def __init__(self, folder: Path) -> None:
        self.name, self._folder = folder.name, folder

    def members(self) -> list[Member]:
        """In the order in which they joined."""
        try:
            *lines, _unfinished = (self._folder / "sessions").read_text().split("\n")
            return [Member(*json.loads(line)) for line in lines]
        except FileNotFoundError:
            return []

    def add(self, member: Member) -> None:
        if all(member.session != each.session for each in self.members()):
            with (self._folder / "sessions").open("a") as file:
                file.write(json.dumps(member) + "\n")

    def is_alive(self) -> bool:
        with self.lock("alive", fcntl.LOCK_SH | fcntl.LOCK_NB) as is_free:
            return not is_free

    @contextmanager
    def lock(self, name: str, how: int) -> Iterator[bool]:
        """Yields whether it was had."""
        with (self._folder / name).open("a") as file:
            try:
                fcntl.flock(file, how)
            except BlockingIOError:
                is_had = False
            else:
                is_had = True
            yield is_had

    @contextmanager
    def between_answers(self) -> Iterator[bool]:
        """Yields False while a person is still giving one. Otherwise none begins until the block ends."""
        with self.lock("answering", fcntl.LOCK_EX | fcntl.LOCK_NB) as is_had:
            yield is_had

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def start(locations: Locations) -> Iterator[Run]:
    for earlier in _all(locations):
        with suppress(OSError):  # it has just ended
            if earlier.members() and not earlier.is_alive():  # one with no members may be about to lock
                earlier.remove()
    folder = Path(locations.runs, os.urandom(16).hex())
    for each in (locations.state, locations.runs, folder):
        os.makedirs(each, mode=0o700, exist_ok=True)
    run = Run(folder)
    try:
        with run.lock("alive", fcntl.LOCK_EX):
            yield run
    finally:
        run.remove()


def join(environ: Mapping[str, str], member: Member) -> None:
    """Adds a session to the run that this environment comes from, if any. No call fails over that."""
    if member.session and _NAME.fullmatch(name := environ.get(VARIABLE, "")):
        with suppress(OSError):
            Run(Path(locate(environ).runs, name)).add(member)


def waiting_for(locations: Locations, sessions: Collection[str]) -> list[Run]:
    found = []
    for run in _all(locations):
        with suppress(OSError):  # it has just ended
            if any(member.session in sessions for member in run.members()) and run.is_alive():
                found.append(run)
    return found


@contextmanager
def answering(locations: Locations, sessions: Collection[str]) -> Iterator[None]:
    """Keeps their runs waiting through an answer that takes time, as when a person runs the call."""
    with ExitStack() as locks:
        for run in waiting_for(locations, sessions):
            with suppress(OSError):
                locks.enter_context(run.lock("answering", fcntl.LOCK_SH))
        yield


def _all(locations: Locations) -> list[Run]:
    return [Run(folder) for folder in Path(locations.runs).glob("*")]
