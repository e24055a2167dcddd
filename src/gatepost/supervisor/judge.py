"""Answers one supervisor for as long as it lives: first whether to supervise, then each of its questions."""

from __future__ import annotations

import errno
import json
import os
import threading
import time
from _socket import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gatepost.core import frames
from gatepost.core.errors import GatepostError
from gatepost.core.paths import fixed_directory, is_within
from gatepost.core.text import visible
from gatepost.gate import allowances, snapshots
from gatepost.gate.allowances import Allowance
from gatepost.gate.context import GateContext
from gatepost.gate.messages import DOCTOR, FOR_THE_PERSON
from gatepost.policy.rules import guarded_by
from gatepost.policy.zones import SETTINGS_MARKS, Zone, Zones
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.guarded import has_receipt
from gatepost.storage.ledger.messages import leave_notice
from gatepost.storage.snapshots.checkpoints import new_id
from gatepost.storage.snapshots.choice import unheld_in
from gatepost.storage.workspace.layout import linked_work_trees
from gatepost.supervisor import processes
from gatepost.supervisor.asking import Desk, MustWait, Refused, View, has_approval
from gatepost.supervisor.files import Files
from gatepost.supervisor.launch import AGENT, REFUSE, RUN, SUPERVISE
from gatepost.supervisor.link import TERMS
from gatepost.supervisor.programs import gatepost_command, judge_start, rerun_unsupervised
from gatepost.supervisor.scope import Role, Scope

# How the variables begin that tell a program where to work.
_VARIABLES = (
    *(
        "HOME=",
        "TMPDIR=",
        "XDG_",
        "GATEPOST_HOME=",
        "GIT_DIR=",
        "GIT_WORK_TREE=",
        "KUBECONFIG=",
        "DOCKER_HOST=",
    ),
    *("DOCKER_CONTEXT=", "AWS_PROFILE=", "AWS_ENDPOINT_URL", "PGHOST=", "MYSQL_HOST=", "DATABASE_URL="),
)


def serve(
    connection: socket, greeting: tuple[Any, ...], front: int, start_service: Callable[[], None]
) -> None:
    """`front` is the process that asks. `start_service` does so from here, outside the filter."""
    _, (scope, argv, cwd, environment, obstacle), memory = greeting
    os.environb.clear()
    os.environb.update(environment)
    judge = Judge(connection, cwd, scope == AGENT, start_service)
    frames.send(connection, (0, *judge.begin(argv, front, obstacle, memory)))
    with suppress(OSError):
        judge.renew_terms()  # while the command starts
        while isinstance(question := frames.receive(connection), tuple):
            judge.answer(question)
    judge.end()


class Judge:
    def __init__(
        self, connection: socket, cwd: str, is_whole: bool, start_service: Callable[[], None]
    ) -> None:
        self._connection, self._cwd, self._is_whole, self._start_service = (
            connection,
            cwd,
            is_whole,
            start_service,
        )
        self._desk = Desk(dict(os.environ), os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
        self._sending = threading.Lock()
        self._view: View | None = None
        self._terms: object = None

    def begin(
        self, argv: list[str], front: int, obstacle: str, memory: Any
    ) -> tuple[str, str, object, object]:
        """The order, a line to say, the terms, and what a successor must remember."""
        call, began = (
            (Allowance.load(json.loads(memory[0])), memory[1])
            if memory
            else (self._find_call(argv), time.time())
        )
        self._call, self._front = call, memory[2] if memory else front
        self._scope = Scope(Role.HOST if self._is_whole else Role.CALL, call, self._front)
        self._files = Files(self._scope, began, os.path.basename(argv[0]))
        context, line = self._context, ""
        if not memory:
            if context.known_policy().supervision.mode == "off":
                return RUN, "", None, None
            if why := self._why_unsupervised():
                self._record(receipts.Unsupervised(call.action, why))
                return RUN, "", None, None
            if self._is_whole:
                self._start_service()
                line = snapshots.before_an_agent(argv, context)
            if obstacle:
                is_required, said = self._cannot_start(obstacle)
                return REFUSE if is_required else RUN, said, None, None
        return SUPERVISE, line, ({}, (), _VARIABLES), (json.dumps(call), began, self._front)

    def end(self) -> None:
        if self._is_whole:
            snapshots.catch_up(self._context, is_stopping=True)
        self._desk.close()

    @property
    def _context(self) -> GateContext:
        return self._desk.view(self._call.session).context

    def _find_call(self, argv: list[str]) -> Allowance:
        session = os.environ.get("CLAUDE_CODE_SESSION_ID") or os.environ.get("GATEPOST_SESSION", "")
        with suppress(LedgerError):
            if not self._is_whole and (call := allowances.take(self._desk.ledger, argv, self._cwd, session)):
                return call
        return Allowance(
            session or f"supervised-{os.urandom(4).hex()}",
            os.urandom(4).hex(),
            self._cwd,
            checkpoint=new_id(),
        )

    def _why_unsupervised(self) -> str:
        call = self._call
        if (
            call.length
            and not call.unsupervised
            and has_approval(self._context, (rerun := rerun_unsupervised(call)).digest())
        ):
            with suppress(Refused):
                desk = self._desk.for_waiting()
                desk.ask(rerun, desk.decide(rerun), call._replace(action=""))
                return "a person approved that"
        return call.unsupervised

    def _cannot_start(self, obstacle: str) -> tuple[bool, str]:
        """Whether that refuses the command, and what to say."""
        context, session = self._context, self._call.session
        if context.known_policy().supervision.mode == "required":
            self._record(receipts.Unsupervised(self._call.action, obstacle, is_refused=True))
            return (
                True,
                f"gatepost: refused, because the policy requires supervision, and {obstacle}. {DOCTOR}",
            )
        line = f"gatepost: commands run unsupervised here, because {obstacle}."
        with suppress(LedgerError):
            if has_receipt(context.ledger, "", "unsupervised", obstacle):
                return False, ""
            context.ledger.record("", receipts.Unsupervised("", obstacle))
            if self._call.length and not self._call.call_id.startswith("run-"):
                leave_notice(context.ledger, [session], FOR_THE_PERSON, line)
                return False, ""
        return False, line

    def answer(self, question: tuple[Any, ...], desk: Desk | None = None) -> None:
        number, thread, kind, details = question
        error, line = 0, ""
        try:
            if kind == "start":
                self._before_a_start(details[1])
                judge_start(thread, details, self._scope, desk or self._desk)
            elif kind == "change":
                self._files.judge(thread, details, desk or self._desk)
            elif kind == "obstacle":
                error, line = self._cannot_start(details)
        except MustWait:
            threading.Thread(
                target=self.answer, args=[question, self._desk.for_waiting()], daemon=True
            ).start()
            return
        except Refused as refusal:
            error, line = errno.EPERM, str(refusal)
        except Exception as failure:
            cause = str(failure) if isinstance(failure, GatepostError) else repr(failure)
            error, line = (
                errno.EPERM,
                visible(f"gatepost: refused, because the gate failed: {cause}. {DOCTOR}"),
            )
        told = self._pass_on(line, thread, desk or self._desk) if line and kind != "obstacle" else 0
        if not desk:
            self.renew_terms()
        self._send(number, error, line, told)
        if desk:
            desk.close()

    def _send(self, *message: object) -> None:
        with self._sending:
            frames.send(self._connection, message)

    def _before_a_start(self, argv: list[str]) -> None:
        if self._is_whole and gatepost_command(argv) == "hook":
            self._start_service()

    def _pass_on(self, line: str, thread: int, desk: Desk) -> int:
        """The process on whose standard error the model will read it, or 0 for the command's."""
        if not self._is_whole and processes.command_line(self._front):
            return 0
        with suppress(LedgerError):  # a job in the background, or a program whose errors nobody reads
            call = self._scope.standing(thread).call
            if call.length:
                leave_notice(desk.view(call.session).context.ledger, [call.session], "", line)
        return processes.process_of(thread).id

    def _record(self, receipt: receipts.TypedReceipt) -> None:
        with suppress(LedgerError):
            self._context.ledger.record(self._call.session, receipt)

    def renew_terms(self) -> None:
        """Until the first are sent, every change is asked about."""
        if (view := self._desk.view(self._call.session)) is self._view:
            return
        self._view, context = view, view.context
        self._files.unheld = unheld_in(context.store, context.project)
        refused = [fixed_directory(target) for _, target in view.refused if target.startswith("/")]
        terms = (_places(context, [*self._files.unheld, *refused]), SETTINGS_MARKS, _VARIABLES)
        if terms != self._terms:
            self._terms = terms
            self._send(TERMS, *terms)


def _places(context: GateContext, guarded: list[str]) -> dict[str, bool]:
    """As `Terms` takes them."""
    facts = context.facts()
    zones = Zones(facts, context.own_files)
    roots = dict(zones.roots)
    if (
        zones.project
        and roots.get(zones.project) is Zone.PROJECT
        and (repository := facts.repository(zones.project))
    ):
        trees = [tree for tree in linked_work_trees(repository) if zones.locate(tree)[0] is Zone.PROJECT]
        roots |= dict.fromkeys(trees, Zone.PROJECT)
        guarded = [*guarded, repository.common_dir]
    by_rules = [guarded_by(rule, facts) for rule in context.known_policy().rules if rule.path]
    places = {
        f"{root.rstrip('/')}/": zone is not Zone.OUTSIDE
        and not any(is_within(root, each) for each in by_rules if each)
        for root, zone in roots.items()
    }
    for path in filter(None, (*guarded, *by_rules, *zones.records, *zones.settings)):
        places[path] = places[f"{path.rstrip('/')}/"] = False
    return places | {root: False for root in roots if root != "/"}
