"""find and fd. What they select is written as globs, which are never narrower than the truth."""

from __future__ import annotations

import posixpath

from gatepost.core.action import Kind
from gatepost.core.paths import EVERYTHING, SOME_FILES
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import ids_under

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_WRITES = ("-fprint", "-fprint0", "-fprintf", "-fls")
_PRINTS = ("-print", "-print0")
_NARROWS = frozenset(
    """-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -regex -iregex
    -links -inum -samefile -lname -uid -gid""".split()
)
_FD_VALUE_OPTIONS = (
    "-e -t -d -E -S -j -c --extension --type --max-depth --exclude --size --changed-within --changed-before"
)


class _Selection:
    """The files that an expression has picked so far."""

    def __init__(self, roots: list[str]) -> None:
        self.roots = roots
        self.alternatives = [EVERYTHING]
        self.is_shallow = self.is_empty = False

    def narrow(self, pattern: str) -> None:
        if self.alternatives[-1] in (EVERYTHING, SOME_FILES):
            self.alternatives[-1] = pattern

    def globs(self) -> list[str]:
        patterns = self.alternatives
        if self.is_shallow:
            patterns = [pattern.replace("**/", "").replace("**", "*") for pattern in patterns]
            patterns += [".[!.]*" for pattern in patterns if pattern in ("*", "?*")]
        return [posixpath.join(root, pattern) for root in self.roots for pattern in dict.fromkeys(patterns)]


def _find(call: Call) -> str | None:
    words = list(call.arguments)
    while words[:1] and words[0] in ("-H", "-L", "-P", "-E", "-x", "-s", "--"):
        del words[0]
    count = next((n for n, word in enumerate(words) if word[:1] in "-(!"), len(words))
    selection, rest = _Selection(words[:count] or ["."]), words[count:][::-1]
    printed: list[str] = []
    while rest:
        word = rest.pop()
        if word in _RUNS:
            printed.append(_run(call, _take_command(rest), selection.globs()))
        elif word == "-delete":
            call.affect(Kind.WRITE if selection.is_empty else Kind.DELETE, *selection.globs())
        elif word in _WRITES and rest:
            call.write(rest.pop())
        elif word in ("-printf", "-ls"):
            printed.append(call.unknown_output())
        elif word in _PRINTS:
            printed.append(_lines(selection.globs()))
        else:
            _test(selection, word, rest)
    return ("".join(printed) if printed else _lines(selection.globs())) + ids_under(call, selection.roots)


def _test(selection: _Selection, word: str, rest: list[str]) -> None:
    if word in ("!", "-not"):
        _skip_negated(rest)
        selection.narrow(SOME_FILES)
    elif word in ("-o", "-or", ","):
        selection.alternatives.append(EVERYTHING)
        selection.is_empty = False
    elif word == "-prune" and rest[-1:] in (["-o"], ["-or"]):
        selection.alternatives = [SOME_FILES]
        rest.pop()
    elif word in ("-name", "-iname") and rest:
        name = rest.pop()
        selection.narrow(
            EVERYTHING if name == "*" else "**/" + (_any_case(name) if word == "-iname" else name)
        )
    elif word in ("-path", "-ipath", "-wholename") and rest:
        path = rest.pop()
        is_folder = path.startswith("*/") and path.endswith("/*") and "*" not in path[2:-2]
        selection.narrow(f"*{path}" if is_folder else SOME_FILES)
    elif word == "-maxdepth" and rest:
        selection.is_shallow = rest.pop() == "1"
    elif word == "-empty":
        selection.is_empty = len(selection.alternatives) == 1
        selection.narrow(SOME_FILES)
    elif word in _NARROWS:
        del rest[-1:]
        selection.narrow(SOME_FILES)


def _skip_negated(rest: list[str]) -> None:
    depth = 0
    while rest:
        word = rest.pop()
        depth += (word == "(") - (word == ")")
        if depth <= 0:
            break
    if rest and rest[-1][:1] not in "-()!":
        rest.pop()


def _any_case(name: str) -> str:
    return "*" if "[" in name else "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in name)


def _take_command(rest: list[str]) -> list[str]:
    argv: list[str] = []
    while rest and (word := rest.pop()) != ";" and not (word == "+" and argv[-1:] == ["{}"]):
        argv.append(word)
    return argv


def _run(call: Call, argv: list[str], globs: list[str]) -> str:
    return "".join(call.run([word.replace("{}", found) for word in argv]) for found in globs)


def _lines(globs: list[str]) -> str:
    return "".join(found + "\n" for found in globs)


def _fd(call: Call) -> str:
    words = call.arguments
    cut = next(
        (n for n, word in enumerate(words) if word in ("-x", "-X", "--exec", "--exec-batch")), len(words)
    )
    options = Options(words[:cut], _FD_VALUE_OPTIONS)
    names = [f"**/*.{extension}" for extension in options.values("-e --extension")]
    if options.has("-g --glob") and options.operands:
        names = ["**/" + options.operands[0]]
    globs = [
        posixpath.join(root, name) for root in options.operands[1:] or ["."] for name in names or [SOME_FILES]
    ]
    argv = [word for word in words[cut + 1 :] if word != ";"]
    if not argv:
        return _lines(globs)
    return _run(call, argv if any("{}" in word for word in argv) else [*argv, "{}"], globs)


PROGRAMS: dict[str, Program] = {"find gfind bfs": _find, "fd fdfind": _fd}
