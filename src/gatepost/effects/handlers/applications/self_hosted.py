"""The administration commands of self-hosted applications and hosting panels."""

from __future__ import annotations

from gatepost.effects.engine.call import Call
from gatepost.effects.languages.sql.statements import read_sql


def plesk_query(call: Call, rest: list[str]) -> None:
    read_sql(call, " ".join(rest), "mysql")
