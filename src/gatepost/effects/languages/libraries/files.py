"""Functions that read, write, list and remove files."""

from __future__ import annotations

import posixpath
import re

from gatepost.core.action import Kind
from gatepost.effects.engine import file_operations
from gatepost.effects.engine.call import Call
from gatepost.effects.languages.libraries import secrets
from gatepost.effects.languages.libraries.packages import REMOTE_SCHEMES
from gatepost.effects.languages.use import Sink, Use
from gatepost.effects.languages.values import (
    NUMBER,
    File,
    Symbol,
    Value,
    as_text,
    combine,
    contents,
    either,
    literal,
    made_from,
    options,
    texts,
)
from gatepost.effects.shell.values import Origin, is_bounded, show, unknown

_PATH = "path file filename name src"
_DESTINATION = "dst target to"
_OUTPUT = "path path_or_buf excel_writer file filename fname f fp"
_NO_FILES = ("xml.", "multiprocessing.")  # their `unlink` frees memory


def deletes(use: Use) -> Value:
    if not (isinstance(owner := use.value(0), Symbol) and owner.name.startswith(_NO_FILES)):
        use.call.affect(Kind.DELETE, *use.texts(0, _PATH))
    return NUMBER


def deletes_each(use: Use) -> Value:
    use.call.affect(Kind.DELETE, *texts([each for each in use.arguments if not isinstance(each, dict)]))
    return NUMBER


def touches(use: Use) -> Value:
    """Makes a folder, removes an empty one, or changes a mode."""
    for path in use.texts(0, _PATH):
        if not use.method.lower().startswith(("mk", "make", "ensure")):
            use.call.affect(Kind.WRITE, path)
        elif not use.call.overlay.is_directory(use.call.path(path)):
            use.call.run(["mkdir", "--", path])
    return NUMBER


def runs_as(*command: str) -> Sink:
    """Does what this command does with the same operands."""

    def sink(use: Use) -> Value:
        use.call.run([*command, *texts([each for each in use.arguments if not isinstance(each, dict)])])
        return NUMBER

    return sink


def runs_with_home(program: str) -> Sink:
    """The same, for a library that expands `~` as a shell does."""
    return lambda use: use.call.run([program, *map(use.call.with_home, texts(use.arguments))])


def file_system(use: Use) -> Value:
    """`fsspec.filesystem(protocol)`, as the package that implements it."""
    protocol = literal(use.value(0, "protocol"))
    if protocol in REMOTE_SCHEMES:
        return Symbol("s3fs.S3FileSystem")
    return Symbol("fsspec.LocalFileSystem") if protocol in ("file", "local") else None


def with_home(sink: Sink) -> Sink:
    """For a function that expands `~` in its path."""

    def expanding(use: Use) -> Value:
        paths = either(map(use.call.with_home, use.texts(0, _PATH)))
        return sink(use.given([paths, *use.arguments[1:]]))

    return expanding


def _is_resolved(path: str) -> bool:
    """A script that edits whichever files it finds is ordinary work, so such a write counts as an edit."""
    return is_bounded(path) and not path.endswith("**/?*")


def write(call: Call, path: str, text: str, *, append: bool = False) -> None:
    if "://" in path and path.partition("://")[0] in REMOTE_SCHEMES:
        call.add(Kind.REMOTE_CHANGE, f"write {show(path)}")
    else:
        call.write(path, text, append=append or not _is_resolved(call.path(path)))


def writes(use: Use) -> Value:
    append = "append" in (use.method + as_text(use.value(2))).lower() or use.option("mode flag") == "a"
    for path in use.texts(0, _PATH):
        write(use.call, path, as_text(use.value(1, "data content")), append=append)
    return NUMBER


def saves(use: Use) -> Value:
    """A method that stores its owner, such as `frame.to_csv(path)`."""
    return writes(use.given([use.value(1, _OUTPUT), made_from(use.value(0))]))


def saves_with_home(use: Use) -> Value:
    """Data frames expand `~` themselves."""
    paths = either(map(use.call.with_home, use.texts(1, _OUTPUT)))
    return saves(use.given([use.value(0), paths])) if paths else None


def saves_if_named(use: Use) -> Value:
    """`save` is a method of much else, so its argument has to look like a file's name."""
    paths = [each for each in options(use.value(1, _OUTPUT)) if isinstance(each, str)]
    named = either(path for path in paths if "/" in path or posixpath.splitext(path)[1][1:].isalnum())
    return saves(use.given([use.value(0), named])) if named else None


def reads(use: Use) -> Value:
    paths = use.texts(0, _PATH)
    if any(path.startswith(("http://", "https://")) for path in paths):
        return unknown(paths[0], Origin.DOWNLOAD)
    return either(use.call.read("-" if path in ("0", "php://stdin") else path) for path in paths)


def opens(use: Use) -> Value:
    modes = use.texts(1, "mode flags") or ["r"]
    return either(open_file(use.call, path, mode) for path in use.texts(0, _PATH) for mode in modes)


def open_file(call: Call, path: str, mode: str) -> File:
    if re.fullmatch(r"[bt]?w[bt+]*([:|]\w*)?", mode):
        write(call, path, "")
    elif re.fullmatch(r"[bt]?([axc][bt+x]*|r[bt]?\+[bt]?)", mode):
        call.affect(Kind.WRITE, path)
    else:
        return File(path, call.read(path))
    return File(path, call.overlay.reference(call.path(path)))


def read_handle(use: Use) -> Value:
    """`file.read()`, and `parser.read(path)`."""
    owner = use.value(0)
    if isinstance(owner, File):
        return owner.contents
    if isinstance(owner, Symbol):
        return reads(use.given(use.arguments[1:])) if isinstance(use.value(1), str | list) else None
    return owner


def write_handle(use: Use) -> Value:
    for owner in options(use.value(0)):
        if isinstance(owner, File):
            use.call.overlay.append(use.call.path(owner.path), as_text(use.value(1)))
        elif isinstance(owner, Symbol) and owner.name.startswith("socket."):
            use.call.send(contents(use.arguments[1:]))
        else:
            secrets.note_printed(use, use.arguments[1:])
            use.evaluator.printed.append(contents(use.arguments[1:]))
    return NUMBER


def truncates(use: Use) -> Value:
    for path in use.texts(0, _PATH):
        write(use.call, path, "")
    return NUMBER


def _pairs(use: Use) -> list[tuple[str, str]]:
    def inside(source: str, destination: str) -> str:
        is_into = use.method not in ("copytree", "cpSync", "rename", "renameSync", "replace")
        if is_into and use.call.overlay.is_directory(use.call.path(destination)):
            return posixpath.join(destination, posixpath.basename(source.rstrip("/")))
        return destination

    destinations = use.texts(1, _DESTINATION)
    return [(source, inside(source, each)) for source in use.texts(0, _PATH) for each in destinations]


def copies(use: Use) -> Value:
    for source, destination in _pairs(use):
        file_operations.copy(use.call, source, destination, keeps_the_old=not _is_resolved(destination))
    return use.value(1, _DESTINATION)


def moves(use: Use) -> Value:
    for source, destination in _pairs(use):
        if _is_resolved(source):
            file_operations.move(use.call, source, destination, keeps_the_old=not _is_resolved(destination))
        else:
            use.call.affect(Kind.WRITE, source)
            write(use.call, destination, made_from(source))
    return use.value(1, _DESTINATION)


def links(use: Use) -> Value:
    """The target comes first, except in a method of the link's path."""
    target, link = (1, 0) if use.method.endswith("_to") else (0, 1)
    use.call.run(["ln", "-s", "--", as_text(use.value(target)), as_text(use.value(link))])
    return NUMBER


def unpacks(use: Use) -> Value:
    use.call.affect(Kind.UNPACK, *filter(is_bounded, use.texts(1, "path extract_dir") or ["."]))
    return NUMBER


def changes_directory(use: Use) -> Value:
    use.call.state = use.call.moved_to(as_text(use.value(0, _PATH)))
    use.evaluator.invoke(use.value(1), [])
    return NUMBER


# A listing is a list that holds one glob.


def globs(use: Use) -> Value:
    folder = use.option("root_dir cwd")
    return [each if folder is None else f"{as_text(folder)}/{each}" for each in use.texts(0, "pathname")]


def globs_under(prefix: str = "") -> Sink:
    def under(folder: str, pattern: str) -> str:
        return posixpath.join(folder, prefix + pattern if pattern != "*" or not prefix else "**/?*")

    return lambda use: [combine(under, use.value(0) or ".", use.value(1, "pattern") or "*")]


def lists_names(use: Use) -> Value:
    return ["*"]


def walks(use: Use) -> Value:
    return [[combine(lambda top: posixpath.join(top, "**"), use.value(0, "top")), ["?*"], ["?*"]]]


def temporary_directory(use: Use) -> str:
    return literal(use.call.state.get("TMPDIR")).rstrip("/") or "/tmp"


def temporary(use: Use) -> File:
    folder = use.option("dir") or temporary_directory(use)
    name = unknown(f"XXXX{use.evaluator.steps}", Origin.NAME)
    return File(f"{as_text(folder)}/tmp{name}{literal(use.option('suffix'))}")
