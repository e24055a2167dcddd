"""Whether a supervisor can start here, and whether one of ours runs above already."""

from __future__ import annotations

import errno
import os
import sys

PROBE = "/proc/gatepost-supervisor"  # removing this can never work, and a supervisor says so in its own way
PRESENT = errno.EALREADY
MARKER = "GATEPOST_SUPERVISED"  # for hooks, which the service answers from outside
_OLDEST_KERNEL = (5, 9)  # from then on, the listener hears when the last process has ended
_YAMA = "/proc/sys/kernel/yama/ptrace_scope"


def is_supervised() -> bool:
    try:
        os.rmdir(PROBE)
    except OSError as error:
        return error.errno == PRESENT
    return False


def obstacle() -> str:
    """Why none can start, as far as that shows without trying."""
    system = os.uname()
    if sys.platform != "linux" or system.machine not in ("x86_64", "aarch64") or sys.maxsize < 1 << 32:
        return "it needs Linux on x86-64 or arm64"
    if tuple(map(int, system.release.replace("-", ".").split(".")[:2])) < _OLDEST_KERNEL:
        return "it needs Linux 5.9 or later"
    if not os.path.exists("/proc/self/mem"):
        return "it needs /proc"
    if os.path.exists(_YAMA):
        with open(_YAMA, "rb") as file:
            if int(file.read()) > (1 if os.geteuid() else 2):
                return "kernel.yama.ptrace_scope lets no process read its children's memory"
    return ""
