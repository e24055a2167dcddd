"""One run of a database's command-line client: its SQL, the files that it reads and its shell escapes."""

from __future__ import annotations

import re

from gatepost.core.action import Effect, Kind
from gatepost.core.paths import is_within
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import Call
from gatepost.effects.languages.sql.splitter import Statement, split_sql
from gatepost.effects.languages.sql.statements import effect_of, without_rolled_back
from gatepost.effects.shell.values import Origin, is_known, label_of, replace_unknown

_COMMAND = r"(?s)(\\[!.]|:?!!|@@?|[\\.:!]?[A-Za-z_]+|!)?\s*(.*)"
_SHELLS = r"\! ! !! :!! .shell .system .sh .sy system host pager !system".split()
_SOURCES = r"\i \ir \include \include_relative \. .read source :r !source !load @ @@".split()
_OUTPUTS = r"\o \out \g \gx \w .output .once .backup .save .clone .log :out !spool".split()
_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp", "/private/var/folders")


class Session:
    """With a server. On a live one, adding data asks too."""

    def __init__(self, call: Call, dialect: str = "", *, is_live: bool = False) -> None:
        self._call, self._dialect, self._is_live = call, dialect, is_live

    def feed(self, text: str) -> None:
        if self._call.distrusts(text):
            return
        text = replace_unknown(self._call.contents(text), self._unless_missing)
        statements = list(split_sql(text, self._dialect))
        for statement in without_rolled_back(statements) if self._dialect == "postgres" else statements:
            if statement.words:
                self._statement(statement)
            else:
                self._command(statement.text)

    def feed_file(self, path: str) -> None:
        call = self._call
        if path != "-" and self._is_live and not call.overlay.exists(call.path(path)):
            call.not_understood("its SQL cannot be read", path)
        call.script(path, self.feed)

    def _unless_missing(self, part: str) -> str:
        is_missing = part[0] == Origin.FILE and not self._call.overlay.exists(label_of(part))
        return "" if is_missing and not self._is_live else part

    def _change(self, effect: Effect) -> None:
        is_remote = self._is_live and effect.kind is Kind.NETWORK_WRITE
        self._call.add(*(effect._replace(kind=Kind.REMOTE_CHANGE) if is_remote else effect))

    def _statement(self, statement: Statement) -> None:
        if effect := effect_of(statement, self._dialect):
            self._change(effect)
        if statement.words[0] == "COPY" and "PROGRAM" in statement.words:
            for line in statement.strings[-1:]:
                self._call.shell(line)

    def _command(self, text: str) -> None:
        call, (name, rest) = self._call, split_command(text)
        path = rest.strip("'\"; ")
        if name in _SHELLS:
            call.shell(rest)
        elif name in _SOURCES + _OUTPUTS and path.startswith("|"):
            printed = call.shell(path[1:])
            self.feed(printed if name in _SOURCES else "")
        elif name in _SOURCES:
            self.feed_file(call.with_home(path))
        elif name in _OUTPUTS and path not in ("", "stdout", "stderr") and path[0] != "(":
            call.write(call.with_home(path.split()[-1].strip("'\"")))
        elif name == "\\copy":
            for statement in split_sql(text[1:]):
                self._statement(statement)
                self._copy(statement)
        elif name in (".import", ".restore"):
            self._change(Effect(Kind.DATABASE if name == ".restore" else Kind.NETWORK_WRITE, text))
        elif name in ("\\password", "\\lo_unlink"):
            self._change(Effect(Kind.DATABASE, text))
        elif name.startswith("\\"):
            for line in rest.split("`")[1::2]:
                call.shell(line)

    def _copy(self, statement: Statement) -> None:
        """`COPY ... TO 'file'`, where the file is on this machine."""
        if target := re.search(r"(?i)\b(?:TO|VACUUM\s+INTO)\s+'([^']+)'", statement.text):
            self._call.write(self._call.with_home(target[1]))


class FileSession(Session):
    """With an embedded database, which is free to change while it is in memory or in scratch."""

    def __init__(self, call: Call, dialect: str, database: str) -> None:
        super().__init__(call, dialect)
        self._files: list[str] = []
        self._open(database)

    def _open(self, database: str) -> None:
        path = database.removeprefix("file:").partition("?")[0] if database[:5] == "file:" else database
        if path and not path.startswith(":memory:"):
            self._files.append(path := self._call.with_home(path))
            self._call.affect(Kind.READ, path)

    def _change(self, effect: Effect) -> None:
        self._call.affect(Kind.WRITE, *self._files)
        is_free = all(_is_scratch(self._call, path) for path in self._files)
        if effect.kind is Kind.NOT_UNDERSTOOD or (effect.kind is Kind.DATABASE and not is_free):
            self._call.add(*effect)

    def _statement(self, statement: Statement) -> None:
        if statement.words[0] == "ATTACH":
            self._open(statement.strings[0] if statement.strings else self._call.unknown_output())
        elif statement.words[0] in ("COPY", "VACUUM"):
            self._copy(statement)
        if "WRITEFILE" in statement.words:
            self._call.affect(Kind.OVERWRITE, *statement.strings[:1])
        super()._statement(statement)

    def _command(self, text: str) -> None:
        name, rest = split_command(text)
        if name == ".open" and rest:
            self._open(rest.split()[-1].strip("'\""))
            self._call.affect(Kind.OVERWRITE, *self._files[-1:] * ("--new" in rest))
        super()._command(text)


def split_command(text: str) -> tuple[str, str]:
    match = re.match(_COMMAND, text)
    return ((match[1] or "").lower(), match[2]) if match else ("", text)


def _is_scratch(call: Call, path: str) -> bool:
    """The most specific folder decides, since the home or the project may lie in a temporary one."""
    facts, path = call.facts, call.overlay.followed(call.path(path))
    if not is_known(path.rpartition("/")[0]):
        return False
    path = facts.real_path(path)
    temporary = [*_TEMPORARY, facts.real_path(facts.environment.get("TMPDIR") or "/tmp")]
    project = project_of(path, facts)
    roots = [root for root in (project, facts.home, *temporary) if root and is_within(path, root)]
    return bool(roots) and max(roots, key=len) not in (project, facts.home)
