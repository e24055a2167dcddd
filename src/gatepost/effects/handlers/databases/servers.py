"""The tools that administer database servers, where their verbs are not plain English."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.languages.sql.statements import read_sql

_DB2_INTERRUPTS = frozenset(
    "force deactivate quiesce uncatalog rollforward prune reset stop takeover db2stop".split()
)


def db2(call: Call) -> None:
    """Its operands are one statement, quoted or not."""
    options = Options(call.arguments, "-f -z -l -r", attached_options="-d")
    text = " ".join(options.operands) or call.contents(call.read(*options.values("-f") or ["-"]))
    words = text.lower().split()
    if _DB2_INTERRUPTS.intersection(words[:1]) or (
        words[:1] in (["load"], ["import"]) and "replace" in words
    ):
        note(call, Kind.DATABASE)
    elif options.operands or options.has("-f") or call.stdin:
        read_sql(call, text)


def data_pump(call: Call) -> None:
    replaces = {"table_exists_action=replace", "table_exists_action=truncate"}
    note(call, Kind.RUN if replaces.isdisjoint(map(str.lower, call.arguments)) else Kind.DATABASE)


def aerospike_info(call: Call) -> None:
    if Options(call.arguments, "-v").value("-v").startswith(("truncate", "set-config", "sindex-delete")):
        note(call, Kind.DATABASE)


def sqlpackage(call: Call) -> None:
    actions = {word.lower().replace("action:", "a:")[1:] for word in call.arguments}
    note(call, Kind.RUN if actions.isdisjoint(("a:publish", "a:import")) else Kind.DATABASE)


def bulk_copy(call: Call) -> None:
    options = Options(call.arguments, "-S -U -P -d -t -r -f")
    direction, path = [*options.operands, "", "", ""][1:3]
    if direction in ("out", "queryout"):
        call.affect(Kind.OVERWRITE, path)
    elif direction == "in" and is_aimed_at_a_live_system(call, *options.values("-S")):
        note(call, Kind.REMOTE_CHANGE)
