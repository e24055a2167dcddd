"""Takes the terminal, proves the cell from the inside, and then becomes the command.

It is a script because `preexec_fn` can deadlock in a process with threads, such as an xdist worker.
It tells its parent what went wrong on a socket that a successful exec closes, so silence is the proof.
"""

import fcntl
import marshal
import os
import signal
import sys
import termios

# Python ignores the first two, and `nohup` or `&` on the test runner would pass on the others as ignored.
_SIGNALS = "SIGPIPE SIGXFSZ SIGHUP SIGINT SIGQUIT SIGTERM SIGTSTP SIGTTIN SIGTTOU".split()


def has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
    except OSError:
        return False
    return True


def prove(terminal: bool, stdin: bool, stdout: bool) -> None:
    checks = {
        "/dev/tty opens": (has_terminal(), terminal),
        "isatty(0)": (os.isatty(0), stdin),
        "isatty(1)": (os.isatty(1), stdout),
        # Only one's own controlling terminal answers this, so /dev/tty is the terminal that the test holds.
        "in the foreground": (os.isatty(2) and os.tcgetpgrp(2) == os.getpid(), terminal),
    }
    if wrong := [f"{name} is {seen}" for name, (seen, wanted) in checks.items() if seen != wanted]:
        raise RuntimeError(", ".join(wrong))


def main(parent: int) -> None:
    os.set_inheritable(parent, False)
    try:
        with open(parent, "rb", closefd=False) as request:
            argv, environment, (terminal, stdin, stdout) = marshal.load(request)
        if terminal:
            fcntl.ioctl(2, termios.TIOCSCTTY, 0)
        prove(terminal, stdin, stdout)
        for name in _SIGNALS:
            signal.signal(getattr(signal, name), signal.SIG_DFL)
        os.execvpe(argv[0], argv, environment)
    except Exception as error:
        os.write(parent, f"{type(error).__name__}: {error}".encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
