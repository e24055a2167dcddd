"""Starts a command under supervision, as three processes.

the front           started by the host; passes signals on, and ends as the command does
  the supervisor    outlives it for as long as anything runs under the filter, and holds no stream
    the command     with the front's streams, terminal, process group and environment
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _socket
import errno
import os

from gatepost.core import frames
from gatepost.supervisor import presence
from gatepost.supervisor.link import NO_JUDGE, Link, NoJudge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import NoReturn

CALL, AGENT = "call", "agent"  # what is supervised: one call of an agent's, or a whole agent
SUPERVISE, RUN, REFUSE = "supervise", "run", "refuse"  # what the judge says to a start
REFUSED = 126
_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM")
_LOST = "gatepost: the supervisor was killed, so the command was ended. Nothing that it refused has happened."


def launch(scope: str, argv: list[str], connect: Callable[[], _socket.socket]) -> NoReturn:
    """`connect` gives a line to a new judge."""
    environment, order, line = _environment(), RUN, ""
    try:
        if not presence.is_supervised():
            order, line = _start(scope, argv, environment, connect)
    except NoJudge:
        order, line = REFUSE, NO_JUDGE
    _say(line)
    if order == REFUSE:
        os._exit(REFUSED)
    _become(argv, environment)


def _start(
    scope: str, argv: list[str], environment: dict[bytes, bytes], connect: Callable[[], _socket.socket]
) -> tuple[str, str]:
    """It returns only if the command is not to be supervised: with the judge's order, and what to say."""
    obstacle = presence.obstacle()
    start = (scope, argv, _directory(), dict(os.environb), obstacle)
    link = Link(connect, (0, start, None))
    if not obstacle:
        import gatepost.supervisor.loop  # noqa: F401  # while the judge is at work
    order, line, terms, kept = link.wait(0)
    if order != SUPERVISE:
        return order, line
    _say(line)
    link.greeting = (0, start, kept)
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
    ours, theirs = _socket.socketpair()
    if os.fork() == 0:
        try:
            ours.close()
            _supervise(argv, environment, mask, link, terms, theirs)
        finally:
            os._exit(0)
    theirs.close()
    match _next_message(ours):
        case ("began", int(command)):
            link.socket.close()
            _stand_in(command, ours, mask)
        case ("obstacle", str(obstacle)):
            _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
            link.ask((1, 0, "obstacle", obstacle))
            order, line = link.wait(1)
            return order, line
    return REFUSE, _LOST


def _supervise(
    argv: list[str],
    environment: dict[bytes, bytes],
    mask: Iterable[int],
    link: Link,
    terms: tuple[dict[str, bool], tuple[str, ...]],
    front: _socket.socket,
) -> None:
    from gatepost.supervisor import kernel, loop
    from gatepost.supervisor.terms import Terms

    kernel.adopt_orphans()
    ours, theirs = _socket.socketpair()
    inherited = _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    if (command := os.fork()) == 0:
        ours.close()
        _signal.signal(_signal.SIGCHLD, inherited)
        _enter_the_filter(theirs)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        _become(argv, environment)
    theirs.close()
    obstacle, passed, _, _ = ours.recvmsg(1024, _socket.CMSG_SPACE(4), _socket.MSG_CMSG_CLOEXEC)
    ours.close()
    frames.send(front, ("began", command) if passed else ("obstacle", obstacle.decode()))
    if passed:
        listener = kernel.Listener(int.from_bytes(passed[0][2], "little"))
        _let_go_of_all_but({listener.descriptor, front.fileno(), link.socket.fileno()})
        loop.Supervisor(command, listener, link, Terms(*terms), front).run()


def _enter_the_filter(supervisor: _socket.socket) -> None:
    """Hands over the listener. Failing that it says why, and ends this process."""
    from gatepost.supervisor import kernel

    try:
        listener = kernel.install_filter()
    except OSError as error:
        is_taken = error.errno == errno.EBUSY
        why = "another program supervises this one already" if is_taken else f"seccomp says: {error.strerror}"
        supervisor.send(why.encode())
        os._exit(REFUSED)
    supervisor.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener.to_bytes(4, "little"))])
    os.close(listener)


def _let_go_of_all_but(kept: set[int]) -> None:
    """A host waits until its pipes are closed, and a disk cannot be unmounted while we stand on it."""
    os.chdir("/")
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in {int(name) for name in os.listdir("/proc/self/fd")} - kept - {nothing}:
        os.dup2(nothing, descriptor) if descriptor <= 2 else os.closerange(descriptor, descriptor + 1)


def _stand_in(command: int, supervisor: _socket.socket, mask: Iterable[int]) -> NoReturn:
    def forward(number: int, _: object) -> None:
        try:
            supervisor.send(bytes([number]))
        except OSError:
            return

    for name in _FORWARDED:
        _signal.signal(getattr(_signal, name), forward)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
    while True:
        match _next_message(supervisor):
            case ("say", str(line)):
                _say(line)
            case ("ended", int(status)):
                _end_as(os.waitstatus_to_exitcode(status))
            case _:
                _say(_LOST)
                try:
                    os.kill(command, _signal.SIGKILL)
                finally:
                    _end_as(-_signal.SIGKILL)


def _next_message(supervisor: _socket.socket) -> object:
    try:
        return frames.receive(supervisor)
    except OSError:
        return None


def _end_as(code: int) -> NoReturn:
    if code < 0:
        from gatepost.supervisor import kernel

        kernel.dump_no_core()
        if -code != _signal.SIGKILL:
            _signal.signal(-code, _signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code if code >= 0 else 128 - code)


def _become(argv: list[str], environment: dict[bytes, bytes]) -> NoReturn:
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python has set them to be ignored
        _signal.signal(number, _signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, environment)
    except OSError as error:
        _say(f"gatepost: cannot run {argv[0]!r}: {error.strerror}")
        os._exit(127 if isinstance(error, FileNotFoundError) else REFUSED)


def _environment() -> dict[bytes, bytes]:
    """As we were given it. Under the C locale, Python has since added LC_CTYPE."""
    try:
        with open("/proc/self/environ", "rb") as file:
            pairs = (each.partition(b"=") for each in file.read().split(b"\0"))
            return {name: value for name, _, value in pairs if name}
    except OSError:
        return dict(os.environb)


def _directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # a shell starts all the same
        return os.environ.get("PWD", "/")


def _say(line: str) -> None:
    try:
        os.write(2, os.fsencode(f"{line}\n") if line else b"")
    except OSError:
        return
