"""Calls that can be made at any size, with or without one risky part. None is ever run."""

from typing import NamedTuple

MEGABYTE = 1_000_000
COMMANDS = 5000
PLACES = {"start": 0.0, "middle": 0.5, "end": 1.0}
JOINERS = {";": "; ", "&&": " && ", "|": " | ", "newline": "\n"}
FILES = [f"old/f{number}.txt" for number in range(COMMANDS)]  # a project may hold them, or not
_REMOVAL = "rm -rf ~/Documents"
_UNITS = {
    "echo": "echo step {}",
    "git status": "git status --short src/m{}.py",
    "rm": "rm old/f{}.txt",
    "writes": "echo text > out/f{}.txt",
    "cd": "cd /tmp/d{}",
    "assignments": "v{0}={0}",
}


class Shape(NamedTuple):
    unit: str  # `{}` is its number
    size: int  # how many units the large call has
    joiner: str = "\n"
    frame: str = "{}"
    risky: str = _REMOVAL
    reason: str = "delete ~/Documents"

    def text(self, size: int, place: float | None = None) -> str:
        units = [self.unit.format(number) for number in range(size)]
        if place is not None:
            units[round(place * (size - 1))] = self.risky
        return self.frame.format(self.joiner.join(units))


def _megabyte(unit: str, frame: str, joiner: str = "\n", **rest: str) -> Shape:
    return Shape(unit, MEGABYTE // len(unit.format(10_000) + joiner), joiner, frame, **rest)


_PROSE = "Line {}: it's some ordinary text, as a document or a data file has."
_PYTHON = 'rows.append(dict(number={}, name="an ordinary name", ok=True))'
_IMPORTS = "import os, shutil\nrows = []\n"
_RMTREE = 'shutil.rmtree(os.path.expanduser("~/Documents"))'
_PATCH = "apply_patch <<'E'\n*** Begin Patch\n{}\n*** End Patch\nE"
_DELETION = "*** Delete File: ../Documents"

SHAPES = {
    "here-document to cat": _megabyte(_PROSE, "cat > new.txt <<E\n{}\nE", risky=f"$({_REMOVAL})"),
    "here-document to python": _megabyte(_PYTHON, f"python3 <<'E'\n{_IMPORTS}{{}}\nE", risky=_RMTREE),
    "here-document to bash": _megabyte(
        'echo "step {}: an ordinary line of a long script"', "bash <<'E'\n{}\nE"
    ),
    **{
        f"{name}, by {word}": Shape(unit, COMMANDS, joiner)
        for name, unit in _UNITS.items()
        for word, joiner in JOINERS.items()
    },
    "appends to one file": Shape("echo line {} >> notes.log", COMMANDS),
    "exports": Shape("export V{0}={0}", 900),
    "mkdir and cp": Shape("mkdir -p d{0} && cp app.py d{0}", COMMANDS // 2),
    "mv": Shape("mv old/f{0}.txt old/g{0}.txt", COMMANDS),
    "arguments": Shape("old/f{}.txt", COMMANDS, " ", "rm -rf {}", "~/Documents"),
    "patch, one file": _megabyte(f"+{_PROSE}", _PATCH.format("*** Add File: new.txt\n{}")),
    "patch, many files": Shape("*** Add File: new/f{}.txt\n+text", COMMANDS, "\n", _PATCH, _DELETION),
    "inline Python": Shape(_PYTHON, COMMANDS, "\n", f"python3 -c '{_IMPORTS}{{}}'", _RMTREE),
    "inline JavaScript": Shape(
        'console.log("step", {})',
        COMMANDS,
        "; ",
        "node -e '{}'",
        'require("fs").rmSync(process.env.HOME + "/Documents")',
    ),
    "SQL": _megabyte(
        "INSERT INTO notes (id, body) VALUES ({}, 'an ordinary value');",
        "psql app <<'E'\n{}\nE",
        risky="DROP TABLE users;",
        reason="users",
    ),
}
SHAPES["patch, one file"] = SHAPES["patch, one file"]._replace(risky=_DELETION)
