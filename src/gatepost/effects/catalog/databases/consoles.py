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


def _console(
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


_LOSES, _LOOKS = Kind.DATABASE, Kind.READ

PROGRAMS: dict[str, Program] = {
    # Oracle
    "rman": _console(
        {"recover|flashback|duplicate, backup ... delete": _LOSES, "restore ... validate|preview": _LOOKS}
    ),
    "dgmgrl": _console({"reinstate|convert": _LOSES}),
    "asmcmd": _console({"dropdg|offline|umount|voldelete|md_restore": _LOSES}),
    "ggsci": _console({"stop|alter": _LOSES}),
    "adrci": _console({"... purge": _LOSES}),
    # PostgreSQL
    "slonik": _console(),
    # Wide-column and key-value stores
    "hbase": _console(
        {
            "clean|hbck2, zkcli deleteall, truncate*|disable*|restore_snapshot|alter": _LOSES,
            "flush|compact|major_compact|is_disabled|clear_block_cache": _LOOKS,
        }
    ),
    "accumulo": _console({"init, admin stop*": _LOSES, "flush": _LOOKS}, lines="-e", value_options="-u -p"),
    "fdbcli": _console(
        {"clearrange|configure|exclude|force_recovery_with_data_loss|lock, coordinators *": _LOSES},
        lines="--exec",
        value_options="-C",
    ),
    "aql asadm": _console(
        {"manage config|roster|recluster": _LOSES}, lines="-c -e", files="-f", value_options="-h -U"
    ),
    "ndb_mgm": _console({"... stop|restart, enter single": _LOSES}, lines="-e --execute", value_options="-c"),
    "zkCli zkCli.sh zookeeper-shell zookeeper-shell.sh": _console(
        {"... set|setacl|create|reconfig|setquota|delquota": _LOSES}, value_options="-server"
    ),
    # Documents, graphs and lakes
    "arangosh": _console(
        {"... _drop*|_truncate|_remove|_replace|_update|truncate|drop|remove*": _LOSES},
        lines="--javascript.execute-string",
        files="--javascript.execute",
    ),
    "gremlin gremlin.sh": _console({"... drop": _LOSES}, files="-e -i"),
    "gsql": _console(
        {"update, alter ... drop": _LOSES}, lines="-c", files="-f", value_options="-g -u -p -d -U -h"
    ),
    "nebula-console": _console(lines="-e -eval", files="-f -file", value_options="-addr -port -u -p"),
    "hudi-cli hudi-cli.sh": _console({"cleans run, repair": _LOSES}),
    "pig": _console({"rmf": _LOSES}, lines="-e -execute", value_options="-x"),
    # Brokers
    "runmqsc": _console({"... stop|alter": _LOSES, "... display|dis": _LOOKS}, files="-f"),
    "tibemsadmin": _console(files="-script", value_options="-server -user -password"),
    # Backup servers and storage
    "bconsole": _console({"relabel": _LOSES}, value_options="-c"),
    "dsmadmc": _console({"halt|expire": _LOSES, "q|query": _LOOKS}),
    "dscli": _console({"rm*": _LOSES}, files="-script"),
    "symconfigure": _console(lines="-cmd", files="-f -file", value_options="-sid"),
}
