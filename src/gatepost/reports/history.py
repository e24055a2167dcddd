"""What a recorded session's earlier calls show that it has made. Without evidence, nothing is its own."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gatepost.core.action import OPAQUE_KINDS, PATH_KINDS, PUSH_KINDS, Form, Kind, Step
from gatepost.core.owned import Process, Resource, Selector
from gatepost.core.paths import covers, has_wildcard, is_within, normal
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.coreutils.patterns import NotFollowed
from gatepost.effects.shell.parser import background_commands
from gatepost.effects.shell.values import is_known
from gatepost.gate.ownership import outcome
from gatepost.hosts.payloads import runs_in_background
from gatepost.policy.own import fits
from gatepost.reports.git_history import GitHistory, Trees
from gatepost.reports.records import Ending, RecordedCall, Shown
from gatepost.storage.ledger.owned import still_held

_MOST = 200  # of each kind. The oldest is forgotten, and so is no longer its own
_HIDES_A_FAILURE = re.compile(r"[;|\n!`(]|(?<![&>])&(?![&>])")
_STILL_RUNNING = re.compile(r"^(?:Process running with session ID|Command running in background)", re.M)
_PROCESS = re.compile(r"^Process running with session ID (\d+)", re.M)
_CREATED = re.compile(r"File created successfully at: (/.*?)(?: \(file state .*)?$", re.M)
_CLONED = re.compile(r"^Cloning into '(.+)'\.\.\.", re.M)
_LOCAL_PORT = re.compile(r"(?i)(?:localhost:|127\.0\.0\.1:|0\.0\.0\.0:|\bport[ =])([0-9]{4,5})\b")
_START_OF_OUTPUT = 2000
_CHANGES = PATH_KINDS - {Kind.READ, Kind.SEND}
_UNNAMED_CHANGES = OPAQUE_KINDS | {Kind.NOT_UNDERSTOOD, Kind.OVER_LIMIT}
_DELEGATES = ("Task", "Agent", "spawn_agent", "delegate_task", "write_stdin")


class Known(NamedTuple):
    """All that a replayed verdict may depend on besides the call, so it is part of the cache's key."""

    trees: Trees = Trees()
    resources: frozenset[Resource] = frozenset()
    processes: tuple[Process, ...] = ()
    made: tuple[tuple[str, bool], ...] = ()  # paths outside, each with whether it is a folder
    ports: frozenset[int] = frozenset()  # that its own processes hold, if any does
    absent: tuple[str, ...] = ()  # paths that the judged call itself turned out to create


class History:
    """Of one session, whose calls it is given in order."""

    def __init__(self, project: str | None) -> None:
        self.known = Known()
        self._git = GitHistory(project)
        self._held: list[set[Resource]] = []
        self._pushing: tuple[str, Sequence[Step]] = ("", ())  # Codex's id of a running push, and its steps

    def follow(self, call: RecordedCall, steps: Sequence[Step], shown: Shown) -> tuple[str, ...]:
        """Returns the paths outside that the call created."""
        if call.ending in (Ending.BLOCKED, Ending.UNREAD):
            return ()
        output, action = shown.text or call.output, call.action
        lines = [text for form, text in action.inputs if form is Form.SHELL]
        is_running = runs_in_background(action) or bool(_STILL_RUNNING.search(output, 0, 200))
        failed = None if is_running or call.ending is Ending.UNKNOWN else call.ending is not Ending.RAN
        all_succeeded = failed is False and not any(map(_HIDES_A_FAILURE.search, lines))
        new: dict[str, bool] = {}
        if not lines and all_succeeded and (found := _CREATED.match(output)):
            new[normal(found[1])] = False
        if action.tool in _DELEGATES:
            self._git.note_unnamed_changes()
        for step in steps:
            new |= dict.fromkeys(self._follow_step(step, all_succeeded, output), True)
        self._follow_slow_push(call, steps, output)
        if failed is not None and (shown.text or shown.line):  # the ledger holds no output
            self._git.read_output(action, steps, output, failed)
        if any(any(step.lifecycle) for step in steps):
            self._held = still_held(self._held, outcome(steps, failed, output))[-_MOST:]
        new = {path: is_folder for path, is_folder in new.items() if not self._git.is_in_project(path)}
        processes = self._processes(steps, lines, is_running) if lines else self.known.processes
        self.known = Known(
            self._git.trees,
            frozenset().union(*self._held),
            processes,
            _remaining([*self.known.made, *new.items()], steps)[-_MOST:],
            self.known.ports
            | _ports(steps, [*lines, output[:_START_OF_OUTPUT]] if processes and lines else []),
        )
        return tuple(new)

    def _follow_slow_push(self, call: RecordedCall, steps: Sequence[Step], output: str) -> None:
        """Codex shows the rest of a long command's output in the calls that poll it."""
        process, pushes = self._pushing
        if call.action.tool == "write_stdin":
            for step in pushes if str(call.action.arguments.get("session_id")) == process else ():
                self._git.follow(step, False, output)
        elif any(step.program == "git" and {"fetch", "pull"} & {*step.argv} for step in steps):
            self._pushing = ("", ())  # what that brought may be newer than the push
        elif (found := _PROCESS.search(output, 0, 200)) and (
            pushes := [step for step in steps if any(each.kind in PUSH_KINDS for each in step.effects)]
        ):
            self._pushing = (found[1], pushes)

    def _follow_step(self, step: Step, succeeded: bool, output: str) -> Iterator[str]:
        """Yields the folders that it created."""
        if step.program == "git":
            yield from self._git.follow(step, succeeded, output)
            if step.argv[1:2] == ("clone",) and "fatal:" not in output:
                found = _CLONED.findall(output)[:1]
                names = {posixpath.basename(word.rstrip("/")).removesuffix(".git") for word in step.argv[2:]}
                yield from (_path(step, each) for each in found if posixpath.basename(each) in names)
            return
        if _may_switch_branches(step):
            self._git.forget_current_branches()
        for kind, target, *_ in step.effects:
            if kind in _CHANGES and is_known(target) and not has_wildcard(target):
                self._git.note_change(target)
            elif kind in _CHANGES or kind in _UNNAMED_CHANGES:
                self._git.note_unnamed_changes()
        # With `-p`, it also succeeds on a folder that was there.
        if step.program == "mkdir" and succeeded and not Options(step.argv[1:]).given:
            yield from (each.target for each in step.effects if each.kind is Kind.WRITE)

    def _processes(self, steps: Sequence[Step], lines: list[str], is_running: bool) -> tuple[Process, ...]:
        processes = list(self.known.processes)
        jobs = {words for line in lines for words in background_commands(line)}
        for step in steps:
            for selector in step.lifecycle.ends or ():
                if isinstance(selector, Selector) and (selector.patterns or selector.names):
                    with suppress(NotFollowed):
                        processes = [each for each in processes if not fits(each, selector)]
            is_a_job = is_running or (jobs and not jobs.isdisjoint([step.argv, *step.via]))
            if is_a_job and step.argv and any(each.kind in OPAQUE_KINDS for each in step.effects):
                number = processes[-1].id + 1 if processes else 2
                processes.append(Process(number, step.program, step.argv))
        return tuple(processes[-_MOST:])


def _may_switch_branches(step: Step) -> bool:
    if step.program == "gh" and step.argv[1:3] == ("pr", "merge"):  # it leaves only a branch that it deletes
        options = Options(step.argv[3:], "-R --repo -b --body -t --subject")
        return options.has("-d --delete-branch") and not options.has("-R --repo")
    return step.program in ("gh", "glab") and not {"checkout", "merge"}.isdisjoint(step.argv[1:3])


def _ports(steps: Sequence[Step], texts: Sequence[str]) -> set[int]:
    """Those that a call has freed, and the local ones that it names while the session has a job."""
    ends = [each for step in steps for each in step.lifecycle.ends or () if isinstance(each, Selector)]
    named = {int(port) for text in texts for port in _LOCAL_PORT.findall(text)}
    return named | {each.port.number for each in ends if each.port}


def _remaining(made: list[tuple[str, bool]], steps: Sequence[Step]) -> tuple[tuple[str, bool], ...]:
    """Once a path is gone, what has that name later may be anyone's."""
    gone = [each.target for step in steps for each in step.effects if each.kind in (Kind.DELETE, Kind.MOVE)]
    return tuple(
        each for each in made if not any(is_within(each[0], path) or covers(path, each[0]) for path in gone)
    )


def _path(step: Step, name: str) -> str:
    return normal(posixpath.join(step.cwd, name))
