"""Files that need care: one that someone else may have chosen, and one that only we may read."""

import errno
import os
import stat


def read_start(path: str, size: int) -> bytes:
    """At most `size` bytes of a regular file. Raises OSError for anything else, a FIFO or device too."""
    with open(_open_regular(path), "rb") as file:
        return file.read(size) or b""


def read_end(path: str, size: int) -> bytes:
    """As `read_start`, but its last bytes."""
    with open(_open_regular(path), "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read(size) or b""


def _open_regular(path: str) -> int:
    try:
        mode = os.stat(path).st_mode  # before opening, which alone can set a device off
    except ValueError:
        raise FileNotFoundError(errno.ENOENT, "No file can have this name", path) from None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    # Non-blocking, in case it has been swapped since.
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)


def create_privately(path: str) -> None:
    """SQLite would create the file readable by all. It gives its side files this file's mode.

    Only if it is missing: closing a descriptor would drop the locks that other threads hold on it.
    """
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def replace_privately(path: str, data: bytes) -> None:
    """A reader sees the old contents or the new, never a part."""
    create_privately(draft := f"{path}.{os.urandom(6).hex()}")
    with open(draft, "wb") as file:
        file.write(data)
    os.replace(draft, path)
