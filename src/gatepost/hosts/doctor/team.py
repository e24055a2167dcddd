"""Checks the connection to a team's server, its copy of the ledger, and the backlog. It sends no receipt."""

from __future__ import annotations

import os
from contextlib import suppress

from gatepost.core.errors import PolicyError
from gatepost.core.formatting import count
from gatepost.gate.context import GateContext
from gatepost.gate.team.server import TOKEN_VARIABLE, Server, ServerError
from gatepost.gate.team.sync_compare import Differs, compare
from gatepost.hosts.doctor.results import CheckResult, failure, ok, warning
from gatepost.storage.ledger import LedgerError
from gatepost.storage.ledger.messages import outbox_size


def check(context: GateContext) -> list[CheckResult]:
    try:
        if not (url := context.policy.team.url):
            return []
        server = Server.of(context)
        hello = server.send("hello", {})
        known = ok("team", f"{url} knows this machine as {hello.get('agent')}.")
        return [known, *_policy(context, hello.get("policy", 0)), *_backlog(context, server)]
    except PolicyError:  # the policy's own check says so
        return []
    except ServerError as error:
        fix = (
            f"Get a token with the agent role, then run `gatepost join {url}` or set {TOKEN_VARIABLE}."
            if error.is_about_the_token
            else "Check the server, and team.url in your policy."
        )
        return [failure("team", f"No call can be approved: {error}.", fix)]


def _policy(context: GateContext, newest: object) -> list[CheckResult]:
    runs = context.policy.published.version if context.policy.published else 0
    if runs == newest:
        return []
    problem = f"The server has version {newest} of the team's policy, and this machine {runs or 'none'}."
    return [warning("team", problem, "gatepost sync")]


def _backlog(context: GateContext, server: Server) -> list[CheckResult]:
    if not os.path.exists(context.locations.ledger):
        return []
    with suppress(LedgerError):  # likewise
        if (copy := compare(context.ledger, server))["problem"]:
            flagged = Differs(server, copy)
            return [failure("team", f"{flagged.problem[0].upper()}{flagged.problem[1:]}.", flagged.remedy)]
        receipts = context.ledger.last_seq() - copy["seq"]
        if (messages := outbox_size(context.ledger, server.url)) or receipts:
            lacking = f"{count(receipts, 'receipt')} and {count(messages, 'message')}"
            return [warning("team", f"The server has yet to get {lacking}.", "gatepost sync")]
    return []
