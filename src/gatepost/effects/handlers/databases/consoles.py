"""The consoles of databases, brokers and backup servers that have a command language of their own."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import ROUTINE
from gatepost.effects.handlers.builders.usages import find_fits
from gatepost.effects.handlers.general.reading import read_verb
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.shell.values import show

_QUOTED = r""""[^"]*"|'[^']*'"""
_WORD = r"(?<![\w/+-])[a-z_][\w-]*"
_MOST_WORDS = 6


def console(
    verbs: Mapping[str, Kind] | None = None, *, lines: str = "", files: str = "", value_options: str = ""
) -> Program:
    """Its statements are its operands, its input, and what the options in `lines` hold and `files` name.

    The keys of `verbs` are as in `usages.py`, in lower case. The general reading judges the other statements.
    """
    table = verbs or {}

    def kind_of(statement: str) -> Kind | None:
        words = re.findall(_WORD, re.sub(_QUOTED, "", statement).lower())[:_MOST_WORDS]
        fit = max(find_fits(table, words, frozenset()), key=lambda each: each.precision, default=None)
        return table[fit.key] if fit else read_verb(words)

    def program(call: Call) -> None:
        def read(text: str) -> None:
            for statement in () if call.distrusts(text) else re.split(r"[;\n{]", text):
                if not statement.lstrip().startswith("#") and kind_of(statement) not in (None, *ROUTINE):
                    call.add(Kind.DATABASE, f"{call.name}: {show(statement.strip())[:120]}")

        if is_rehearsal(call.arguments):
            return
        call.add(Kind.RUN, call.name)
        options = Options(call.arguments, f"{lines} {files} {value_options}", bundles=False)
        for text in (*options.values(lines), " ".join(options.operands)):
            read(text)
        for path in (*options.values(files), "-"):
            call.script(path, read)

    return program
