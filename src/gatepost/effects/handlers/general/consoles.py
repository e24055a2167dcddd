"""Statements that are handed to a program we have no entry for, in an argument or on its input."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, STORED, kind_of, words_of
from gatepost.effects.shell.values import show

_STATEMENTS = """-e -c -q -rx --execute --exec --eval --command --cmd --sql --statement --alter --commands
    --javascript.execute-string"""
_QUOTED = r"""["][^"]*["]|'[^']*'"""
_CALLED = r"(?<!\bPkg\.)\b(\w+)!?\("  # Julia's `Pkg.rm` removes a dependency
_OF_LISTS = ("drop", "clear", "empty", "reset", "flush", "remove", "truncate")
_CONSOLES = ("shell", "sql", "ctl", "adm", "admin", "Cli.sh", "cli", "rman", "console", "mqsc", "mgr", "cmd")
# Strict enough that a sentence, such as "delete from the list", does not fit.
_DESTRUCTIVE_SQL = r"""(?ix)(?:^|;)\s*(?:
    delete\s+from\s+\S+\s*(?:$|;|where\b) | update\s+\S+\s+set\s+\S+\s*= | truncate\s+table\s
    | drop\s+(?:table|database|schema|keyspace|tablespace|user|index|view|space|graph|collection|stream)\s
    | alter\s+table\s+\S+\s+drop\s | drop\s+(?:all|silent)\b
    | delete\s+where\s*\{ | match\s*\(.*\sdelete\s)"""
_TAKES_PROSE = ("m", "message", "title", "text", "body", "description", "prompt", "comment")
_RUNS_SQL_FILES = r"^isql|sql$|client$"
_ONLY_READ_SQL = r"fmt|format|lint|pars|glot|explain|check|grep|highlight|transpile"


def read_statements(call: Call) -> None:
    """A console takes its verbs in one string, `-e 'destroy region'` or `-e 'rm(path)'`, or on its input."""
    texts = Options(call.arguments, _STATEMENTS, bundles=False).values(_STATEMENTS)
    if call.name.endswith(_CONSOLES) or call.arguments[:1] in (("shell",), ("console",), ("sql",)):
        texts.append(call.stdin or "")
    for statement in ";".join(texts).replace("\n", ";").split(";"):
        if statement and _destroys(statement):
            call.add(Kind.DESTROY, f"{call.name}: {show(statement.strip())}")
    _read_sql(call)


def _destroys(statement: str) -> bool:
    verb, _, operand = statement.strip().partition(" ")
    called = [name for name in re.findall(_CALLED, re.sub(_QUOTED, "", statement)) if name not in _OF_LISTS]
    names = [verb] * (bool(operand) and re.sub(r"[-_.]", "", verb).isalpha()) + called
    names += [word for word in operand.split()[:1] if verb.lower() in STORED]  # `database drop x`
    return any(kind_of(words_of(name)) is Kind.DESTROY for name in names)


def _read_sql(call: Call) -> None:
    """Every database has a client, and each has its own way to take a statement."""
    pairs = zip(("", *call.arguments), call.arguments, strict=False)
    given = [word for option, word in pairs if option.lstrip("-") not in _TAKES_PROSE]
    texts = [text for text in (*given, call.stdin or "") if " " in text]
    if re.search(_RUNS_SQL_FILES, call.name):
        scripts = [call.read(word) for word in call.arguments if word.endswith(".sql") and word[0] != "-"]
        texts += map(call.contents, [*scripts, call.stdin or ""])
    first = "".join(call.arguments[:1])
    if not texts or re.search(_ONLY_READ_SQL, call.name + first * first.isalpha()):
        return
    if KIND_OF_WORD.get(first) is Kind.READ and first != "query":
        return
    for text in texts:
        if re.search(_DESTRUCTIVE_SQL, re.sub(r"^-[\w-]+=", "", text)):
            call.add(Kind.DATABASE, f"{call.name}: {show(text.strip())[:120]}")
