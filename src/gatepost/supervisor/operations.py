"""Reads a trapped system call, through /proc, as a program to start or as changes to real paths."""

from __future__ import annotations

import errno
import os
from struct import unpack

from gatepost.supervisor import kernel

WRITE, OVERWRITE, CREATE, CHANGE_MODE = "write", "overwrite", "create", "change the mode of"
DELETE, REMOVE_FOLDER, RENAME, REPLACE = "delete", "remove the folder", "rename", "replace"
STARTS = ("execve", "execveat")

Change = tuple[str, str]  # one of those verbs, and a path with no symlink above it
Start = tuple[str, list[str], str, list[str]]  # the file, its arguments, directory and variables

# What a call does, which argument is its folder's descriptor, and which its path.
_CHANGES: dict[str, tuple[str, int | None, int | None]] = {
    "creat": (OVERWRITE, None, 0),
    "truncate": (OVERWRITE, None, 0),
    "unlink": (DELETE, None, 0),
    "unlinkat": (DELETE, 0, 1),
    "rmdir": (REMOVE_FOLDER, None, 0),
    "mkdir": (CREATE, None, 0),
    "mkdirat": (CREATE, 0, 1),
    "mknod": (CREATE, None, 0),
    "mknodat": (CREATE, 0, 1),
    "link": (CREATE, None, 1),
    "linkat": (CREATE, 2, 3),
    "symlink": (CREATE, None, 1),
    "symlinkat": (CREATE, 1, 2),
    **dict.fromkeys(("chmod", "chown", "lchown"), (CHANGE_MODE, None, 0)),
    **dict.fromkeys(("fchmodat", "fchmodat2", "fchownat"), (CHANGE_MODE, 0, 1)),
    **dict.fromkeys(("fchmod", "fchown"), (CHANGE_MODE, 0, None)),
}
_AT_FLAGS = {"unlinkat": 2, "fchmodat2": 3, "fchownat": 4, "renameat2": 4}
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_REMOVEDIR = 2**32 - 100, 0x100, 0x200
_RENAME_NOREPLACE, _RENAME_EXCHANGE = 1, 2
_OPEN_ALREADY = ("/dev/stdout", "/dev/stderr", "/dev/stdin", "/dev/fd/", "/proc/self/fd/")
_PAGE, _MOST_LINKS = 4096, 40


class Thread:
    """One that waits in a system call. Every failure is an OSError."""

    def __init__(self, number: int) -> None:
        self._folder = f"/proc/{number}"
        self._memory = os.open(f"{self._folder}/mem", os.O_RDONLY)
        self._pages: dict[int, bytes] = {}

    def close(self) -> None:
        os.close(self._memory)

    def start(self, name: str, arguments: tuple[int, ...]) -> Start | None:
        """None if there is no such file, as for most folders of PATH."""
        folder, path, argv, environment = (_AT_FDCWD, *arguments[:3]) if name == "execve" else arguments[:4]
        file = self._resolve(folder, self._text(path), follows=False)
        if not os.path.exists(file):
            return None
        return file, self._texts(argv), os.readlink(f"{self._folder}/cwd"), self._texts(environment)

    def changes(self, name: str, arguments: tuple[int, ...]) -> list[Change]:
        flags = arguments[_AT_FLAGS[name]] if name in _AT_FLAGS else 0
        if name.startswith("rename"):
            return self._rename(name, arguments, flags)
        if name.startswith("open"):
            return self._open(name, arguments)
        verb, at, place = _CHANGES[name]
        path = "" if place is None else self._text(arguments[place])
        follows = verb in (OVERWRITE, CHANGE_MODE) and name != "lchown"
        if verb == DELETE and flags & _AT_REMOVEDIR:
            verb = REMOVE_FOLDER
        folder = _AT_FDCWD if at is None else arguments[at]
        return [(verb, self._resolve(folder, path, follows and not flags & _AT_SYMLINK_NOFOLLOW))]

    def _open(self, name: str, arguments: tuple[int, ...]) -> list[Change]:
        folder, address, mode = (_AT_FDCWD, *arguments[:2]) if name == "open" else arguments[:3]
        is_in_root = False
        if name == "openat2":  # its third argument points to an `open_how`
            mode, _, resolve = unpack("3Q", self._bytes(mode, 24))
            is_in_root = bool(resolve & kernel.RESOLVE_IN_ROOT)
        if not mode & kernel.WRITES or mode & os.O_TMPFILE == os.O_TMPFILE:
            return []
        path, follows = self._text(address), not mode & (os.O_NOFOLLOW | os.O_EXCL)
        verb = CREATE if mode & os.O_EXCL and mode & os.O_CREAT else OVERWRITE if mode & os.O_TRUNC else WRITE
        if is_in_root:
            return [(verb, _resolve_in_root(self._base(folder), path, follows))]
        if path in ("/dev/null", "/dev/tty") or _is_open_already(path):
            return []
        return [(verb, self._resolve(folder, path, follows))]

    def _rename(self, name: str, arguments: tuple[int, ...], flags: int) -> list[Change]:
        if name == "rename":
            arguments = (_AT_FDCWD, arguments[0], _AT_FDCWD, arguments[1])
        old, new = (self._resolve(arguments[at], self._text(arguments[at + 1]), False) for at in (0, 2))
        if flags & _RENAME_EXCHANGE:
            return [(REPLACE, old), (REPLACE, new)]
        return [(RENAME, old), (CREATE if flags & _RENAME_NOREPLACE else REPLACE, new)]

    def _resolve(self, folder: int, path: str, follows: bool) -> str:
        """The kernel does it, from the thread's own root, directory or descriptor."""
        if path.startswith(("/proc/self/", "/proc/thread-self/")):
            path = f"{self._folder}/{path.split('/', 3)[3]}"
        elif path.startswith("/"):
            path = f"{self._folder}/root{path}"
        else:
            base = self._base(folder)
            if not path:
                return os.readlink(base)
            path = f"{base}/{path}"
        parent, _, name = path.rstrip("/").rpartition("/")
        if name in (".", "..") or (path.endswith("/") and os.path.islink(path.rstrip("/"))):
            return _real(path)
        real = f"{_real(parent).rstrip('/')}/{name}"
        return os.path.realpath(real) if follows and os.path.islink(real) else real

    def _base(self, folder: int) -> str:
        folder &= 0xFFFFFFFF
        return f"{self._folder}/{'cwd' if folder == _AT_FDCWD else f'fd/{folder}'}"

    def _bytes(self, address: int, size: int) -> bytes:
        data = self._from(address)
        return (data if len(data) >= size else data + self._from(address + len(data)))[:size]

    def _text(self, address: int) -> str:
        data = self._from(address)
        while (end := data.find(0)) < 0:
            data += self._from(address + len(data))
        return os.fsdecode(data[:end])

    def _texts(self, address: int) -> list[str]:
        texts: list[str] = []
        while address:
            data = self._from(address)
            data += self._from(address + len(data))[: -len(data) % 8] if len(data) % 8 else b""
            for pointer in memoryview(data).cast("Q"):
                if not pointer:
                    return texts
                texts.append(self._text(pointer))
            address += len(data)
        return texts

    def _from(self, address: int) -> bytes:
        """To the end of its page, since the next one may not be mapped."""
        page, offset = divmod(address & (1 << 56) - 1, _PAGE)  # arm64 may tag the top byte
        if page not in self._pages:
            self._pages[page] = os.pread(self._memory, _PAGE, page * _PAGE)
        if not self._pages[page]:
            raise ProcessLookupError
        return self._pages[page][offset:]


def _is_open_already(path: str) -> bool:
    return path.rstrip("0123456789") in _OPEN_ALREADY


def _resolve_in_root(root: str, path: str, follows: bool) -> str:
    """Neither a leading slash, nor `..`, nor a symlink leads out of `root`."""
    for _ in range(_MOST_LINKS):
        parent, name = os.path.split(path)
        real = os.path.join(_path_of(kernel.open_in_root(root, parent or ".")), name)
        if not follows or not os.path.islink(real):
            return real
        path = os.path.join(parent, os.readlink(real))
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _real(path: str) -> str:
    return _path_of(os.open(path, os.O_PATH))


def _path_of(descriptor: int) -> str:
    """It closes the descriptor."""
    try:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)
