"""Seccomp user notification: the filter, and the listener that hears from it. See seccomp_unotify(2)."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
from struct import pack, unpack_from

# Each call's number on x86-64 and on arm64, which has only the newer forms.
_NUMBERS = {
    "execve": (59, 221),
    "execveat": (322, 281),
    "open": (2, None),
    "openat": (257, 56),
    "openat2": (437, 437),  # also to read, since a filter cannot see its flags
    "creat": (85, None),
    "truncate": (76, 45),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rmdir": (84, None),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "link": (86, None),
    "linkat": (265, 37),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
}
_ARCHITECTURES = {
    "x86_64": (0, 0xC000003E, 317),
    "aarch64": (1, 0xC00000B7, 277),
}  # column, audit id, seccomp
_IO_URING_SETUP = 425  # it would hide changes from the filter. Programs fall back when it is absent
_FLAGS_ARE_ARGUMENT = {"open": 1, "openat": 2}
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_X32 = 0x40000000
_PIDFD_OPEN, _OPENAT2, _PIDFD_GETFD = 434, 437, 438
RESOLVE_IN_ROOT = 0x10

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in `seccomp_data`
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000

_SET_MODE_FILTER = 1
_SPEC_ALLOW = 4  # or older kernels slow the command down with mitigations that it did not have
_NEW_LISTENER, _WAIT_KILLABLE_RECV = 8, 32
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_CONTINUE = _SYNC_WAKE_UP = 1
_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 4, 36, 38

_libc = ctypes.CDLL(None, use_errno=True)


def trapped_calls(machine: str) -> dict[int, str]:
    column = _ARCHITECTURES[machine][0]
    return {number: name for name, numbers in _NUMBERS.items() if (number := numbers[column]) is not None}


def filter_for(machine: str) -> bytes:
    """A BPF program. A jump's two numbers say how many steps to skip if it holds, and if not."""
    allow, notify, absent = ((_RETURN, 0, 0, each) for each in (_ALLOW, _NOTIFY, _FAIL | errno.ENOSYS))
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, _ARCHITECTURES[machine][1]), allow]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_ANY_BIT, 0, 1, _X32), absent]
    steps += [(_IF_EQUAL, 0, 1, _IO_URING_SETUP), absent]
    for number, name in trapped_calls(machine).items():
        then = [notify]
        if name in _FLAGS_ARE_ARGUMENT:
            flags = _ARGUMENTS + 8 * _FLAGS_ARE_ARGUMENT[name]
            then = [(_LOAD, 0, 0, flags), (_IF_ANY_BIT, 0, 1, WRITES), notify, allow]
        steps += [(_IF_EQUAL, 0, len(then), number), *then]
    return b"".join(pack("HBBI", *step) for step in (*steps, allow))


def install_filter() -> int:
    """On this process and all that it starts, for good. Returns the listener. Raises OSError."""
    machine = os.uname().machine
    code = ctypes.create_string_buffer(filter_for(machine))
    program = pack("HP", len(code) // 8, ctypes.addressof(code))
    seccomp, flags = _ARCHITECTURES[machine][2], _NEW_LISTENER | _SPEC_ALLOW
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    try:  # so that no signal interrupts a call that is being judged
        return _call("syscall", seccomp, _SET_MODE_FILTER, flags | _WAIT_KILLABLE_RECV, program)
    except OSError:  # before Linux 5.19
        return _call("syscall", seccomp, _SET_MODE_FILTER, flags, program)


def adopt_orphans() -> None:
    """Under Yama only an ancestor may read a process's memory, so daemons must stay our descendants."""
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def dump_no_core() -> None:
    _call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)


def borrow_descriptor(pid: int, number: int) -> int:
    """A copy of another process's. Raises OSError."""
    process = _call("syscall", _PIDFD_OPEN, pid, 0)  # some builds of Python have no `os.pidfd_open`
    try:
        return _call("syscall", _PIDFD_GETFD, process, number, 0)
    finally:
        os.close(process)


def open_in_root(root: str, path: str) -> int:
    """An O_PATH descriptor, found as if `root` were the root folder. Raises OSError."""
    folder, how = os.open(root, os.O_PATH), pack("3Q", os.O_PATH | os.O_CLOEXEC, 0, RESOLVE_IN_ROOT)
    try:
        return _call("syscall", _OPENAT2, folder, os.fsencode(path), how, len(how))
    finally:
        os.close(folder)


class Listener:
    """Once it is closed, every trapped call fails."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor, self._names = descriptor, trapped_calls(os.uname().machine)
        try:
            fcntl.ioctl(descriptor, _SET_FLAGS, _SYNC_WAKE_UP)
        except OSError:  # before Linux 6.6, which only makes the round trip cheaper
            return

    def receive(self) -> tuple[int, int, str, tuple[int, ...]] | None:
        """A call's id, thread, name and arguments. None if its caller has given up."""
        try:
            data = fcntl.ioctl(self.descriptor, _RECEIVE, bytes(80))
        except (FileNotFoundError, InterruptedError):
            return None
        call, thread, _, number, _, _, *arguments = unpack_from("QIIiIQ6Q", data)
        return call, thread, self._names[number], tuple(arguments)

    def answer(self, call: int, error: int = 0) -> None:
        """With no error, the call goes ahead."""
        try:
            fcntl.ioctl(self.descriptor, _SEND, pack("QqiI", call, 0, -error, 0 if error else _CONTINUE))
        except FileNotFoundError:  # its caller has been killed or interrupted
            return


def _call(function: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := int(getattr(_libc, function)(*words))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
