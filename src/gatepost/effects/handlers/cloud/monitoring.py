"""Monitoring, incidents and feature flags."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.http.payloads import kind_of_graphql, kind_of_statements


def nerdgraph(call: Call, rest: list[str]) -> None:
    note(call, kind_of_graphql(" ".join(rest), is_local=False))


def search(call: Call, rest: list[str]) -> None:
    note(call, Kind.DATABASE if Kind.DATABASE in map(kind_of_statements, rest) else Kind.READ)
