"""Answers one supervisor for as long as it lives: first whether to supervise, then each of its questions."""

from __future__ import annotations

import errno
import json
import os
import threading
import time
from _socket import socket
from collections.abc import Callable
from contextlib import chdir, suppress
from typing import Any, NamedTuple

from gatepost.core import frames
from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.gate import snapshots
from gatepost.gate.allowances import Allowance
from gatepost.gate.messages import DOCTOR
from gatepost.policy.zones import SETTINGS_MARKS, Zones
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.messages import leave_notice
from gatepost.storage.snapshots.choice import covered_projects, unheld_in
from gatepost.supervisor import orders, processes
from gatepost.supervisor.asking import Decider, MustWait, Refused, View
from gatepost.supervisor.files import Files
from gatepost.supervisor.launch import AGENT, RUN, SUPERVISE
from gatepost.supervisor.link import TERMS
from gatepost.supervisor.programs import gatepost_command, judge_start
from gatepost.supervisor.scope import Role, Scope


class Subject(NamedTuple):
    """What is supervised. The supervisor keeps it, for a judge that takes over from one that died."""

    call: Allowance
    is_whole: bool  # an agent, and not one call of it
    program: str
    front: int
    began: float


def serve(
    connection: socket, greeting: tuple[Any, ...], front: int, start_service: Callable[[], None]
) -> None:
    """`front` is the process that asks. `start_service` does so from here, outside the filter."""
    _, (scope, argv, cwd, environment, obstacle), kept = greeting
    decider = Decider(_adopt(environment, cwd), os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    if kept:
        call, *rest = json.loads(kept)
        subject, order, line = Subject(Allowance.load(call), *rest), SUPERVISE, ""
    else:
        call = orders.find_call([] if scope == AGENT else argv, cwd, decider)
        subject = Subject(call, scope == AGENT, os.path.basename(argv[0]), front, time.time())
        order, line = _begin(subject, argv, obstacle, decider, start_service)
    with suppress(OSError):
        frames.send(connection, (0, order, line, ({}, ()), json.dumps(subject)))
        if order == SUPERVISE:
            Judge(connection, subject, decider, start_service).run()


def _adopt(environment: dict[bytes, bytes], cwd: str) -> dict[str, str]:
    os.environb.clear()
    os.environb.update(environment)
    if os.environ.get("GATEPOST_HOME"):
        with suppress(OSError), chdir(cwd):  # it may be relative
            os.environ["GATEPOST_HOME"] = locate(os.environ).state
    return dict(os.environ)


def _begin(
    subject: Subject, argv: list[str], obstacle: str, decider: Decider, start_service: Callable[[], None]
) -> tuple[str, str]:
    """The order, and what to say."""
    order, lines = SUPERVISE, []
    if subject.is_whole:
        start_service()
        lines.append(
            snapshots.before_an_agent(
                argv, decider.view(subject.call.session).context, subject.call.checkpoint
            )
        )
    if orders.runs_unsupervised(subject.call, decider):
        order = RUN
    elif obstacle:
        order, line = orders.despite(obstacle, subject.call, decider)
        lines.append(line)
    return order, "\n".join(filter(None, lines))


class Judge:
    def __init__(
        self, connection: socket, subject: Subject, decider: Decider, start_service: Callable[[], None]
    ) -> None:
        self._connection, self._subject, self._decider = connection, subject, decider
        self._start_service = start_service
        self._scope = Scope(Role.HOST if subject.is_whole else Role.CALL, subject.call, subject.front)
        self._files = Files(self._scope, subject.began, subject.program)
        self._sending = threading.Lock()
        self._view: View | None = None
        self._places: dict[str, bool] = {}
        self._unreadable: set[str] = set()

    def run(self) -> None:
        self._renew_terms()  # while the command starts
        while isinstance(question := frames.receive(self._connection), tuple):
            if question[2] == "obstacle":
                self._send(question[0], *orders.despite(question[3], self._subject.call, self._decider))
                continue
            try:
                answer = self._answer(question, self._decider)
            except MustWait:
                threading.Thread(target=self._wait, args=[question], daemon=True).start()
                continue
            self._renew_terms()
            self._send(*answer)
        if self._subject.is_whole:
            snapshots.catch_up(self._decider.view(self._subject.call.session).context, is_stopping=True)

    def _wait(self, question: tuple[Any, ...]) -> None:
        decider = self._decider.for_waiting()
        with suppress(OSError):
            self._send(*self._answer(question, decider))
        decider.close()

    def _answer(self, question: tuple[Any, ...], decider: Decider) -> tuple[int, int, str, int]:
        """Its number; the error, if any; a line for the model; and the process to tell that, or 0."""
        number, thread, kind, details = question
        try:
            if kind == "start":
                if self._subject.is_whole and gatepost_command(details[1]) == "hook":
                    self._start_service()
                judge_start(thread, details, self._scope, decider)
            elif kind == "change":
                self._files.judge(thread, details, decider)
            else:
                self._note_unreadable(thread, decider)
        except MustWait:
            raise
        except Refused as refusal:
            line = str(refusal)
        except Exception as failure:
            cause = str(failure) if isinstance(failure, GatepostError) else repr(failure)
            line = visible(f"gatepost: refused, because the gate failed: {cause}. {DOCTOR}")
        else:
            return number, 0, "", 0
        return number, errno.EPERM, line, self._pass_on(line, thread, decider) if line else 0

    def _note_unreadable(self, thread: int, decider: Decider) -> None:
        """Such as a key agent, which hides its memory. To refuse would break it, and tell nobody why."""
        name = "".join(processes.command_line(thread)[:1])
        if name not in self._unreadable:
            self._unreadable.add(name)
            session = self._scope.standing(thread).call.session
            orders.record(
                decider, session, receipts.Unsupervised(name, "it lets no other process read its memory")
            )

    def _pass_on(self, line: str, thread: int, decider: Decider) -> int:
        """The process on whose standard error the model will read it, or 0 for the command's."""
        if not self._subject.is_whole and processes.command_line(self._subject.front):
            return 0
        call = self._scope.standing(thread).call
        if call.length:  # nobody may be reading a job in the background
            with suppress(LedgerError):
                leave_notice(decider.ledger, [call.session], "", line)
        return processes.process_of(thread).id

    def _renew_terms(self) -> None:
        """Until the first are sent, every change is asked about."""
        if (view := self._decider.view(self._subject.call.session)) is self._view:
            return
        self._view = view
        context = view.context
        covered = covered_projects(context.store, context.session) if context.other_projects.named else set()
        context.use_projects(covered)
        view = view._replace(zones=Zones(context.facts(), context.own_files))
        self._files.unheld = [path for each in view.zones.projects for path in unheld_in(context.store, each)]
        if (places := orders.places(view, self._files.unheld, covered)) != self._places:
            self._places = places
            self._send(TERMS, places, SETTINGS_MARKS)

    def _send(self, *message: object) -> None:
        with self._sending:
            frames.send(self._connection, message)
