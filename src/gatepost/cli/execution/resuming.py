"""`supervise --resume-for`: runs an agent, waits for its requests, and resumes it with the answers.

This process stays outside the supervisor, and starts a new one for each of the agent's turns.
"""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import click

from gatepost.cli.execution.child import Children, Stopped
from gatepost.cli.person import open_ledger
from gatepost.core.formatting import count, moment
from gatepost.core.text import visible
from gatepost.gate.approval.asking import store_for
from gatepost.gate.approval.store import queue_of
from gatepost.gate.context import GateContext
from gatepost.hosts.resuming.command_line import CannotResume, Launch, with_variable
from gatepost.hosts.resuming.hints import how_to_resume_all
from gatepost.hosts.resuming.standing import Answer, Standing, Step, look, message_for, next_step
from gatepost.hosts.service.protocol import own_command
from gatepost.storage import runs
from gatepost.storage.ledger import LedgerError
from gatepost.supervisor import presence
from gatepost.supervisor.launch import AGENT

OUT_OF_TIME = 124  # as `timeout` has it
_SECONDS_BETWEEN_LOOKS = 1


class Resumer:
    def __init__(
        self, launch: Launch, run: runs.Run, context: GateContext, environ: Mapping[str, str]
    ) -> None:
        self._launch, self._run, self._context = launch, run, context
        self._environ = {**environ, runs.VARIABLE: run.name}
        self._children = Children()
        self._told: set[Answer] = set()
        self._said = ""
        self._is_in_trouble = False  # a team's server cannot be reached

    def see_through(self, argv: Sequence[str], seconds: float) -> int:
        """The status to end with, which is negative for a signal."""
        try:
            status = self._start(argv, has_input=True)
            if not (agent := self._agent()):
                self._say(
                    f"no hook of {self._launch.host} called, so it cannot be resumed. Run `gatepost doctor`."
                )
                return status
            deadline = time.time() + seconds  # by the wall clock, which goes on while a laptop sleeps
            while True:
                step, standing = self._wait(deadline)
                if step is Step.END:
                    return status
                if step is Step.GIVE_UP:
                    self._say(f"time ran out, with {_named(standing)} unanswered.")
                    return OUT_OF_TIME
                status = self._resume(agent, standing)
        except Stopped as stopped:
            return stopped.status

    def _agent(self) -> runs.Member | None:
        """The first session is the agent's. Later ones are of what it started, and it hears their answers."""
        return next((member for member in self._run.members() if member.host == self._launch.host), None)

    def _start(self, argv: Sequence[str], cwd: str | None = None, *, has_input: bool) -> int:
        argv = with_variable(argv, f"{runs.VARIABLE}={self._run.name}")
        command, environ = own_command("supervised", AGENT, *argv), dict(self._environ)
        if self._launch.host == "hermes":  # its plugin starts a supervisor, which one above would refuse
            command = argv
            environ.pop(presence.MARKER, None)
        return self._children.run(command, environ, cwd, has_input=has_input)

    def _resume(self, agent: runs.Member, standing: Standing) -> int:
        argv = self._launch.resuming(agent.session, message_for(standing))
        cwd = agent.directory if self._launch.moves else None
        if cwd and not os.path.isdir(cwd):
            raise CannotResume(f"session {agent.session} cannot be resumed, because {cwd} no longer exists")
        self._told.update(standing.answers)  # or a host that fails to start would be started for ever
        self._say(f"resuming session {agent.session} with {count(len(standing.answers), 'answer')}.")
        return self._start([_anchored(argv[0]), *argv[1:]], cwd, has_input=False)

    def _wait(self, deadline: float) -> tuple[Step, Standing]:
        while True:
            try:
                standing = self._look()
                step = next_step(standing, time.time(), deadline) if standing else Step.WAIT
                if standing and step is not Step.WAIT:
                    return step, standing
                self._listen(standing, deadline)
            except LedgerError as error:  # a night's wait outlasts a locked file or a full disk
                if time.time() >= deadline:
                    raise
                self._say(str(error))
                time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _look(self) -> Standing | None:
        """None while a person is in the middle of an answer."""
        sessions = [member.session for member in self._run.members()]
        with self._run.between_answers() as is_settled:
            return look(self._context.ledger, sessions, self._told) if is_settled else None

    def _listen(self, standing: Standing | None, deadline: float) -> None:
        if not standing:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            return
        first = standing.pending[0]
        store = store_for(self._context, first)
        if not standing.answers and not self._is_in_trouble:
            self._say(f"waiting until {moment(deadline)} for {_named(standing)}. See `gatepost pending`.")
        store.wait(first.id, _SECONDS_BETWEEN_LOOKS)  # a team's store fetches every answer meanwhile
        if store.trouble and not self._is_in_trouble:
            self._say(f"{store.trouble}. Still trying.")
        self._is_in_trouble = bool(store.trouble)

    def _say(self, line: str) -> None:
        if line != self._said:
            with suppress(OSError):  # whoever read our output may have left
                click.echo(f"gatepost: {visible(line)}", err=True)
        self._said = line


def show_how_to_resume(*request_ids: str) -> None:
    """After a person's answers: one hint for each session."""
    with open_ledger() as ledger:
        hints = how_to_resume_all(map(queue_of(ledger).get, request_ids), ledger, os.environ)
    for hint in hints:
        click.echo(f"{hint.words}\n  {hint.command}".rstrip())


def _named(standing: Standing) -> str:
    return f"{count(len(standing.pending), 'request')} ({', '.join(each.id for each in standing.pending)})"


def _anchored(program: str) -> str:
    """So that it is found from another directory too."""
    return os.path.abspath(program) if "/" in program else program
