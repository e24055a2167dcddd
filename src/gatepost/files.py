"""Reading a file that someone else may have chosen, without hanging or filling memory."""

import errno
import os
import stat


def read_start(path: str, size: int) -> bytes:
    """At most `size` bytes of a regular file. Raises OSError for anything else, a FIFO or device too."""
    try:
        mode = os.stat(path).st_mode  # before opening, which alone can set a device off
    except ValueError:
        raise FileNotFoundError(errno.ENOENT, "No file can have this name", path) from None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    # Non-blocking, in case it has been swapped since.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb") as file:
        return file.read(size) or b""
