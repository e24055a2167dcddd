"""The supervisor: the command's parent, which answers the kernel while anything runs under the filter."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _socket
import errno
import os
import select

from gatepost.core import frames
from gatepost.supervisor import kernel, presence
from gatepost.supervisor.link import NO_JUDGE, TERMS, Link, NoJudge
from gatepost.supervisor.operations import STARTS, Thread
from gatepost.supervisor.terms import Terms

_MOST_ASKED = 16  # at once, or each side could block in sending while the other does


class Supervisor:
    """`front` leads to the process that the host started, which stands in for the command."""

    def __init__(
        self, command: int, listener: kernel.Listener, link: Link, terms: Terms, front: _socket.socket
    ) -> None:
        self._command, self._listener, self._terms = command, listener, terms
        self._link: Link | None = link
        self._front: _socket.socket | None = front
        self._has_started = False

    def run(self) -> None:
        ended, wake = os.pipe2(os.O_NONBLOCK)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.pthread_sigmask(_signal.SIG_UNBLOCK, {_signal.SIGCHLD})
        self._reap()
        while True:
            ready = self._wait(ended)
            if self._link and self._link.socket.fileno() in ready:
                self._hear_the_judge(self._link)
            if self._front and self._front.fileno() in ready:
                self._hear_the_front(self._front)
            if ended in ready:
                os.read(ended, 4096)
                self._reap()
            events = ready.get(self._listener.descriptor, 0)
            if events & select.POLLIN and (call := self._listener.receive()):
                self._hear_the_kernel(*call)
            elif events & select.POLLHUP:
                self._reap(flags=0)
                return

    def _wait(self, ended: int) -> dict[int, int]:
        poll, is_busy = select.poll(), self._link and len(self._link.open_questions) >= _MOST_ASKED
        poll.register(self._listener.descriptor, 0 if is_busy else select.POLLIN)
        for source in (ended, self._front, self._link.socket if self._link else None):
            if source is not None:
                poll.register(source, select.POLLIN)
        return dict(poll.poll())

    def _hear_the_kernel(self, call: int, thread: int, name: str, arguments: tuple[int, ...]) -> None:
        if not self._has_started and name in STARTS:  # the command itself, which has had its verdict
            self._has_started = True
            self._listener.answer(call)
            return
        question = self._read(thread, name, arguments)
        if question is None:
            self._listener.answer(call)
        elif question[0] == "change" and question[1][0][1] == presence.PROBE:  # type: ignore[index]
            self._listener.answer(call, presence.PRESENT)
        elif self._link:
            self._link.ask((call or -1, thread, *question))
        else:
            self._listener.answer(call, errno.EPERM)

    def _read(self, number: int, name: str, arguments: tuple[int, ...]) -> tuple[str, object] | None:
        """The question to ask, if there is one."""
        try:
            thread = Thread(number)
        except OSError as error:
            return ("unreadable", None) if isinstance(error, PermissionError) else None
        try:
            if name in STARTS:
                start = thread.start(name, arguments)
                return start and ("start", start)
            changes = thread.changes(name, arguments)
            return None if all(self._terms.is_free(*change) for change in changes) else ("change", changes)
        except OSError:  # a path that leads nowhere, which the kernel will find too
            return None
        finally:
            thread.close()

    def _hear_the_judge(self, link: Link) -> None:
        try:
            answer = link.receive()
        except NoJudge:
            self._link = None
            self._say(NO_JUDGE, 0)
            for call in link.open_questions:
                self._listener.answer(max(call, 0), errno.EPERM)
            return
        if answer and answer[0] == TERMS:
            self._terms = Terms(*answer[1:])
        elif answer and answer[0]:
            call, error, line, told = answer
            del link.open_questions[call]
            if line:
                self._say(line, told)
            self._listener.answer(max(call, 0), error)

    def _say(self, line: str, told: int) -> None:
        """On the standard error of the process `told`, or else of the command."""
        try:
            if told:
                descriptor = kernel.borrow_descriptor(told, 2)
                try:
                    if select.select([], [descriptor], [], 0)[1]:
                        os.write(descriptor, os.fsencode(f"{line}\n"))
                        return
                finally:
                    os.close(descriptor)
        except OSError:
            pass
        self._tell_the_front("say", line)

    def _hear_the_front(self, front: _socket.socket) -> None:
        try:
            numbers = front.recv(64)
        except OSError:
            numbers = b""
        if not numbers:  # it was killed, and so the command would have been
            self._front, numbers = None, bytes([_signal.SIGKILL])
        for number in numbers if self._command else ():
            # One that was sent to the whole group is pending here too, and the command has had it.
            if not _signal.sigtimedwait([number], 0):
                os.kill(self._command, number)

    def _reap(self, flags: int = os.WNOHANG) -> None:
        while self._command or flags:
            try:
                pid, status = os.waitpid(-1, flags)
            except ChildProcessError:
                return
            if not pid:
                return
            if pid == self._command:
                self._command = 0
                os.setsid()  # what it has left running must not lose us with the host's process group
                self._tell_the_front("ended", status)
                self._front = None

    def _tell_the_front(self, *message: object) -> None:
        try:
            if self._front:
                frames.send(self._front, message)
        except OSError:
            return
