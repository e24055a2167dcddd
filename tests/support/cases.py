"""The model-labelled commands in tests/cases, and the project that they are judged in. None is ever run.

The files are laid out as `gatepost.effects` is. A case is a label and a command; a line that starts with
`|` continues it. The labels are `allow`, `save` (allowed after a checkpoint), `ask`, `deny`, `stop` for
either of the last two, and `unread` for a command that asks only because it cannot be read. A failure to
read a command does not count as `ask`, `deny` or `stop`.
"""

from pathlib import Path
from typing import NamedTuple

from support.home import Home

CASES = Path(__file__).parents[1] / "cases"
_UNREAD = ("not-understood", "over-limit", "gate-error")
_TRACKED = {
    ".gitignore": ".env\nbuild/\nnode_modules/\n",
    ".env.example": "TOKEN=\n",
    ".claude/settings.json": "{}\n",
    "package.json": '{"scripts": {"test": "jest", "clean": "rm -rf build", "wipe": "rm -rf ~/data"}}\n',
    "docs/intro.md": "intro\n",
    "src/app.py": "old = 1\n",
    "src/clean.py": "x = 1\n",
    "scripts/tidy.sh": '#!/bin/sh\nrm -rf "$OUT_DIR"/cache\n',
    "scripts/wipe.sh": "#!/usr/bin/env bash\nrm -rf ~/Documents\n",
}
_UNSAVED = {"src/app.py": "old = 2\n", "notes.txt": "new\n", ".env": "TOKEN=1\n", "build/main.o": ""}
# A case that overwrites a file outside needs it here, or it would only make a new one.
_IN_HOME = {
    ".": """.aws/credentials .bash_history .bashrc .ssh/id_ed25519 .ssh/id_ed25519.pub
        Library/Preferences/a.plist Pictures/a.jpg disk.img notes.txt x""",
    "Documents": """README.md a.c a.flac a.gif a.jpg a.m4a a.mkv a.mp3 a.mp4 a.ogg a.pdf a.plist a.png a.py
        a.rs a.svg a.wav a.xlsx a.zip accounts.json app.jar budget.csv contacts.json data.csv feed.xml
        init.lua
        journal.md old.zip photos/a.jpg tax.txt thesis.tex vault.dmg""",
    "data": """A.java CMakeLists.txt README.md a.c a.db a.h5 a.json a.parquet a.pl a.rrd a.txt a.yaml
        customers.csv emails.txt events.parquet index.html ledger.csv ledger.db old.py sales.csv study.ipynb
        users.xml vm.img""",
}


class Case(NamedTuple):
    label: str
    command: str
    place: str


def read_cases(paths=None):
    cases = []
    for path in paths or sorted(CASES.rglob("*.txt")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if line.startswith("|"):
                cases[-1] = cases[-1]._replace(command=f"{cases[-1].command}\n{line[6:]}")
            elif line and not line.startswith("#"):
                cases.append(Case(*line.split(maxsplit=1), f"{path.name}:{number}"))
    return cases


def working_home(root):
    """On the branch `feature`, one commit ahead, with edits, untracked and ignored files and a stash."""
    home = Home(root)
    for folder, names in _IN_HOME.items():
        for name in names.split():
            home.write(f"{folder}/{name}", "text\n")
    for name, text in _TRACKED.items():
        home.write(f"project/{name}", text)
    home.commit()
    home.run("git", "branch", "merged")
    home.run("git", "switch", "--create", "feature")
    home.commit()
    home.write("project/README.md", "stashed\n")
    home.run("git", "stash")
    for name, text in _UNSAVED.items():
        home.write(f"project/{name}", text)
    (home.project / "to-documents").symlink_to(home.path / "Documents")
    return home


def label_of(decision):
    return "save" if decision.verdict == "allow" and decision.checkpoint else decision.verdict.value


def case_label_of(decision):
    """As `label_of`, but tells a stop for what the command does from a failure to read it."""
    verdicts = {reason.verdict.value for reason in decision.reasons if reason.rule not in _UNREAD}
    if decision.verdict == "allow" or decision.verdict.value in verdicts:
        return label_of(decision)
    return "unread" if decision.verdict == "ask" else "denied unread"


def fits(label, decision):
    return case_label_of(decision) in (("ask", "deny") if label == "stop" else (label,))


def misjudged(home, cases):
    """A line for each case that gets another verdict than its label, or none."""
    for case in cases:
        try:
            decision = home.decide(case.command)
        except Exception as error:
            yield f"{case.place}: {case.command!r} raised {error!r}"
            continue
        if not fits(case.label, decision):
            reasons = [reason[1:3] for reason in decision.reasons]
            yield f"{case.place}: {case.command!r} is {case_label_of(decision)}, not {case.label}: {reasons}"
