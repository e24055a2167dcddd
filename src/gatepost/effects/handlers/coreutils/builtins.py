"""`echo` and the shell's other builtins, and small commands such as `ls`, whose output can be predicted."""

from __future__ import annotations

import posixpath
import re

from gatepost.core.action import Kind
from gatepost.core.paths import is_glob, normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import inert, prints, prints_a
from gatepost.effects.shell.escapes import decode_escapes
from gatepost.effects.shell.values import Origin, is_known, unknown

_CONVERSION = r"%(?:%|[-+ #0]*[\d*]*(?:\.[\d*]*)?[a-zA-Z])"


def _echo(call: Call) -> str:
    words, letters = list(call.arguments), ""
    while words and len(words[0]) > 1 and words[0][0] == "-" and not words[0][1:].strip("neE"):
        letters += words.pop(0)
    text = " ".join(words)
    return (decode_escapes(text) if "e" in letters else text) + "\n" * ("n" not in letters)


def _printf(call: Call) -> str:
    template, *values = call.arguments[call.arguments[:1] == ("--",) :] or [""]
    template = decode_escapes(template)
    if "%" not in template:
        return template
    values.reverse()

    def convert(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        value = values.pop() if values else ""
        if match[0] in ("%s", "%b"):
            return decode_escapes(value) if match[0] == "%b" else value
        is_number = match[0][-1] in "diouxXfeg"
        return unknown(match[0], Origin.NAME) if is_number else call.unknown_output()

    rounds: list[str] = []
    while True:
        before = len(values)
        rounds.append(re.sub(_CONVERSION, convert, template))
        if len(values) in (0, before):
            return "".join(rounds)


def _mktemp(call: Call) -> str:
    options = Options(call.arguments, "-p --suffix")
    template = options.operands[-1] if options.operands else "tmp.XXXXXXXXXX"
    directory = options.value("-p --tmpdir")
    if not directory and (options.has("-t --tmpdir") or not options.operands):
        directory = call.state.get("TMPDIR") or "/tmp"
    path = call.path(posixpath.join(directory, template)) + options.value("--suffix")
    count = len(call.overlay.directories) + len(call.overlay.texts)
    path = path.replace("XXX", f"XX{count}", 1)  # two of them are two paths
    call.add(Kind.WRITE, path)
    if options.has("-d --directory"):
        call.overlay.directories.add(normal(path))
    else:
        call.overlay.replace(path, "")
    return path + "\n"


def _dirname(call: Call) -> str | None:
    paths = Options(call.arguments).operands
    if not paths or not is_known(posixpath.basename(paths[0])):
        return None
    return "".join((posixpath.dirname(path.rstrip("/") or "/") or ".") + "\n" for path in paths)


def _basename(call: Call) -> str:
    path, suffix, *_ = [*Options(call.arguments).operands, "", ""]
    name = posixpath.basename(path.rstrip("/"))
    if is_known(name + suffix) and not is_glob(name):
        return name.removesuffix(suffix) + "\n"
    return unknown("$(basename …)", Origin.NAME)


def _realpath(call: Call) -> str | None:
    options = Options(call.arguments)
    is_absolute = options.has("-f -e -m") if call.name == "readlink" else not options.has("--relative-to")
    paths = [call.overlay.followed(call.path(path)) for path in options.operands]
    if not is_absolute or not call.is_local or not all(map(is_known, paths)):
        return None
    return "".join(call.facts.real_path(path) + "\n" for path in paths)


def _ls(call: Call) -> str | None:
    """Prints globs that stand for the names."""
    options = Options(call.arguments, "-I -w -T")
    if options.has("-l -R -s -i -g -o -n -m"):
        return None
    listed = [
        "*"
        if not options.has("-d") and not is_glob(path) and call.overlay.is_directory(call.path(path))
        else path
        for path in options.operands or ["."]
    ]
    return "".join(path + "\n" for path in listed)


def which(call: Call) -> str:
    return "".join(posixpath.join("/usr/bin", name) + "\n" for name in Options(call.arguments).operands)


def _arch(call: Call) -> str | None:
    """On macOS it also runs a command as another processor's."""
    argv = Options(call.arguments, "-arch -d -e", in_order=True, bundles=False).operands
    return call.run(argv) if argv else prints_a(Origin.NAME)(call)


def _man(call: Call) -> None:
    for pager in Options(call.arguments, "-P --pager").values("-P --pager"):
        call.shell(pager)


def _history(call: Call) -> None:
    options = Options(call.arguments, "-d")
    if options.has("-w"):
        call.affect(Kind.OVERWRITE, *options.operands or [call.with_home("~/.bash_history")])


def _date(call: Call) -> str | None:
    options = Options(call.arguments, "-d --date -r --reference -f --file -s --set", attached_options="-I")
    is_a_time = any(word.replace(".", "").isdigit() for word in options.operands) and not options.has("-j")
    if options.has("-s --set") or is_a_time:
        call.add(Kind.SYSTEM, "the clock", "set the system's clock")
    formats = "".join(options.operands)
    return None if "/" in formats or not is_known(formats) else unknown("$(date)", Origin.NAME)


PROGRAMS: dict[str, Program] = {
    "echo": _echo,
    "printf": _printf,
    "pwd": lambda call: call.state.cwd + "\n",
    "mktemp": _mktemp,
    "dirname": _dirname,
    "basename": _basename,
    "realpath readlink": _realpath,
    "ls": _ls,
    "which": which,
    "arch": _arch,
    "man": _man,
    "date gdate": _date,
    "seq nproc uuidgen whoami id uname expr": prints_a(Origin.NAME),
    ": true false test [ sleep wait sync clear": prints(""),
    "cd pushd popd declare typeset local export readonly unset set shift read mapfile readarray": inert,
    "getopts let eval source . trap alias unalias exit break continue return logout": inert,
    "shopt umask ulimit hash type help dirs jobs fg bg disown times compgen complete": inert,
    "history": _history,
}
