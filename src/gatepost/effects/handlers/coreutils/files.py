"""`rm`, `cp`, `mv` and the other commands that make, copy, move and remove files."""

from __future__ import annotations

import posixpath
import re

from gatepost.core.action import Kind
from gatepost.core.paths import normal
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import LOCKS_OUT, Call, Program
from gatepost.effects.engine.file_operations import copy, move
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import affects
from gatepost.effects.handlers.git.reversal import apply_patch

_COPY_VALUE_OPTIONS = "-t -S --target-directory --suffix"
_KEEPS_THE_OLD = "-n --no-clobber -b --backup"
_REPLACES_LINKS = "--remove-destination -s --symbolic-link -l --link"
_COPIES_LINKS = "-a -d -P -r -R --archive --no-dereference --recursive"


def _rm(call: Call) -> None:
    options = Options(call.arguments)
    if not options.has("--help --version"):
        call.affect(Kind.DELETE, *options.operands)


def _mkdir(call: Call) -> None:
    for path in Options(call.arguments, "-m --mode").operands:
        if not (call.is_local and call.overlay.is_directory(call.path(path))):
            call.add(Kind.WRITE, call.overlay.followed(call.path(path)))
            call.overlay.directories.add(normal(call.path(path)))


def destinations(call: Call, options: Options) -> list[tuple[str, str]]:
    """Each source, with the path that it ends up at."""
    directory = options.value("-t --target-directory")
    *sources, last = [*options.operands, directory] if directory else options.operands or [""]
    is_directory = bool(directory) or len(sources) > 1 or last.endswith("/")
    if options.has("-T --no-target-directory") or not (
        is_directory or call.overlay.is_directory(call.path(last))
    ):
        return [(source, last) for source in sources]
    return [(source, posixpath.join(last, posixpath.basename(source.rstrip("/")))) for source in sources]


def _back_up(call: Call, options: Options, destination: str) -> None:
    """The backup replaces the one before it, and is then the only copy."""
    if options.has("-b --backup") and call.is_local and call.overlay.exists(call.path(destination)):
        backup = destination + options.value("-S --suffix", "~")
        call.affect(Kind.OVERWRITE, backup)
        call.overlay.moves[normal(call.path(backup))] = normal(call.path(destination))


def _cp(call: Call) -> None:
    options = Options(call.arguments, _COPY_VALUE_OPTIONS, long_options="--target-directory")
    for source, destination in destinations(call, options):
        _back_up(call, options, destination)
        is_link = options.has(_COPIES_LINKS) and call.facts.file_type(call.path(source)) == "link"
        if (is_link or options.has(_REPLACES_LINKS)) and not options.has(_KEEPS_THE_OLD):
            call.unlink(destination)
        copy(call, source, destination, keeps_the_old=options.has(_KEEPS_THE_OLD))
        if options.has("-s --symbolic-link -l --link"):
            call.overlay.links[normal(call.path(destination))] = call.path(source)


def _patch(call: Call) -> None:
    options = Options(call.arguments, "-p -i -o -d -r -F --input --output --directory")
    if not options.has("--dry-run"):
        named = options.values("-o --output") or options.operands[:1] or ["."]
        call.affect(Kind.WRITE, *(posixpath.join(options.value("-d --directory"), path) for path in named))
        if "git diffs" in call.overlay.notes and not options.has("-o --output"):
            files = options.values("-i --input") or options.operands[1:]
            apply_patch(call, files, backwards=options.has("-R --reverse"))


def _install(call: Call) -> None:
    options = Options(call.arguments, f"{_COPY_VALUE_OPTIONS} -m -o -g --mode --owner --group")
    if options.has("-d --directory"):
        call.affect(Kind.WRITE, *options.operands)
        return
    for source, destination in destinations(call, options):
        call.unlink(destination)
        copy(call, source, destination)


def _mv(call: Call) -> None:
    options = Options(call.arguments, _COPY_VALUE_OPTIONS, long_options="--target-directory")
    for source, destination in destinations(call, options):
        if destination == "/dev/null":
            call.add(Kind.SYSTEM, destination, "replace /dev/null with a file")
        _back_up(call, options, destination)
        move(call, source, destination, keeps_the_old=options.has(_KEEPS_THE_OLD))


def _ln(call: Call) -> None:
    options = Options(call.arguments, _COPY_VALUE_OPTIONS, long_options="--force --symbolic")
    if len(options.operands) == 1 and not options.has("-t --target-directory"):
        options.operands.append(".")
    if (
        options.has("-n -h --no-dereference")
        and call.facts.file_type(call.path(options.operands[-1])) == "link"
    ):
        options.given.append(("-T", None))
    for source, name in destinations(call, options):
        link = normal(call.path(name))
        call.affect(Kind.DELETE if options.has("-f --force") else Kind.MOVE, name)
        if options.has("-s --symbolic") and not options.has("-r --relative"):
            source = posixpath.join(posixpath.dirname(link), source)
        else:
            call.read(source)
            call.affect(Kind.WRITE, source)  # a hard link is a second way to change it
        call.overlay.links[link] = call.path(source)


def _permissions(call: Call) -> None:
    # chmod's `-x` and `-rwx` are modes, not options.
    words = [word for word in call.arguments if word[:1] != "-" or not word[1:].strip("rwxXst")]
    options = Options([word for word in call.arguments if word not in words], long_options="--recursive")
    only_adds = bool(words) and words[0].lstrip("ug").startswith("+") and "," not in words[0]
    for path in words[not options.has("--reference") :]:
        is_ours = project_of(normal(call.path(path)), call.facts) is not None
        is_mild = not options.has("-R --recursive") or (only_adds and is_ours)
        mode = words[0] if call.name == "chmod" and not options.has("--reference") else ""
        # What `find` picks is mostly files, which can be read without `x`.
        locks = call.name != "chgrp" and _may_take(mode, "r" if "**" in path else "rx")
        call.affect(Kind.WRITE if is_mild else Kind.PERMISSIONS, path, verb=LOCKS_OUT * locks)


def _may_take(mode: str, rights: str) -> bool:
    """Whether the owner may lose one of `rights`. What is no mode of chmod's may do anything."""
    if re.fullmatch("[0-7]+", mode):
        return any(not int(mode, 8) & {"r": 0o400, "x": 0o100}[right] for right in rights)
    lost: set[str] = set()
    for clause in mode.replace("X", "x").split(","):
        if not (parts := re.fullmatch("([ugoa]*)([-+=][-+=rwxstugo]*)", clause)):
            return True
        is_for_the_owner = not parts[1] or parts[1].strip("go")
        for sign, named in re.findall(r"([-+=])(\w*)", parts[2]) if is_for_the_owner else ():
            if sign == "-":
                lost |= set(named if set(named).isdisjoint("ugo") else rights)
            else:
                lost = (lost if sign == "+" else set(rights)) - set(named)
    return not lost.isdisjoint(rights)


def _rename(call: Call) -> None:
    """Perl's takes one expression, and util-linux's two words."""
    options = Options(call.arguments, "-e -E")
    if options.operands and not options.has("-n --no-act --nono --dry-run"):
        is_expression = options.operands[0][:2] in ("s/", "s|", "s#", "y/", "tr")
        call.affect(Kind.DELETE, *options.operands[0 if options.has("-e -E") else 2 - is_expression :])


def _truncate(call: Call) -> None:
    options = Options(call.arguments, "-s -r --size --reference")
    for path in options.operands:
        call.write(path, "", append=options.value("-s --size").startswith(("+", ">")))


def _shred(call: Call) -> None:
    options = Options(call.arguments, "-n -s --iterations --size --random-source")
    call.affect(Kind.OVERWRITE, *options.operands)
    if options.has("-u --remove"):
        call.affect(Kind.DELETE, *options.operands)


def _dd(call: Call) -> str | None:
    settings = dict(word.partition("=")[::2] for word in call.arguments)
    text = call.read(call.with_home(settings.get("if", "-")))
    if "of" not in settings:
        return text
    call.write(call.with_home(settings["of"]), text)
    return ""


def _split(call: Call) -> None:
    options = Options(call.arguments, "-a -b -C -l -n -t -f --lines --bytes --number --filter")
    source, prefix, *_ = [*options.operands, "", ""]
    for line in options.values("--filter"):
        call.shell(line, state=call.with_variables({"FILE": (prefix or "x") + "aa"}))
    call.read(source or "-")
    call.affect(Kind.WRITE, (prefix if call.name == "split" and prefix else "x") + "aa")


def _chattr(call: Call) -> None:
    call.affect(Kind.WRITE, *(word for word in call.arguments if word[:1] not in "+-="))


PROGRAMS: dict[str, Program] = {
    "rm grm unlink gunlink srm wipe rimraf del-cli trash-put rmtrash safe-rm": _rm,
    "rmdir grmdir": affects(Kind.WRITE),  # only what is empty
    "mkdir": _mkdir,
    "touch mkfifo": affects(Kind.WRITE, "-d -r -t --date --reference"),
    "cp gcp ditto xcp": _cp,
    "install ginstall": _install,
    "patch gpatch": _patch,
    "setfacl": affects(Kind.WRITE, "-m -x -M -X --set"),
    "mv gmv": _mv,
    "ln gln link": _ln,
    "chmod chown chgrp": _permissions,
    "chattr": _chattr,
    "chflags": affects(Kind.WRITE, skip=1),
    "rename prename perl-rename file-rename rename.ul": _rename,
    "truncate gtruncate": _truncate,
    "mkfile": affects(Kind.OVERWRITE, skip=1),
    "fallocate": affects(Kind.OVERWRITE, "-l -o --length --offset"),
    "shred gshred": _shred,
    "dd gdd dcfldd dc3dd": _dd,
    "split csplit": _split,
}
