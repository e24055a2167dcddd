"""The page of hash chains, and its forms: to check them now, and to acknowledge a problem."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.core.formatting import count
from gatepost.server.inbox import ChainGroup, Inbox
from gatepost.server.pages import inputs
from gatepost.server.pages.rendering import link, render

_CHAINS_A_PAGE = 20
_MOST_GROUPS = 500


class Standing(NamedTuple):
    tone: str
    words: str
    checked_at: float | None


def standing_of(groups: Sequence[ChainGroup]) -> Standing:
    """Whole is said only if every row was checked."""
    chains, rows, checked = (
        sum(getattr(it, name) for it in groups) for name in ("chains", "rows", "checked_rows")
    )
    times = [each.checked_at for each in groups if each.checked_at]
    oldest, how_far = min(times, default=None), f"{checked:,} of {count(rows, 'row')} verified"
    if broken := sum(each.broken for each in groups):
        return Standing("bad", f"{count(broken, 'chain')} broken", oldest)
    if acknowledged := sum(each.acknowledged for each in groups):
        return Standing(
            "warn", f"{how_far}; {count(acknowledged, 'chain')} with an acknowledged problem", oldest
        )
    if not checked:
        return Standing("plain", "No row is verified yet", oldest)
    if checked < rows:
        return Standing("plain", f"{how_far}; the rest wait for the next check", oldest)
    subject = "Chain" if chains == 1 else count(chains, "chain")
    return Standing("good", f"{subject} whole: {count(rows, 'row')} verified", oldest)


def listed(inbox: Inbox, request: Request) -> Response:
    query = request.query_params
    agent = inputs.optional(query, "agent") or (None if "server" not in query else "")
    offset, groups = inputs.whole_number(query, "offset") or 0, inbox.chain_groups()
    found = inbox.chains(agent, offset, _CHAINS_A_PAGE + 1)
    here = {"agent": agent or "", "server": "1" * (agent == "")}
    groups = [each for each in groups if agent in (None, each.agent)]
    return render(
        request,
        "chains.html",
        agent=agent,
        standing=standing_of(groups),
        is_under_way="checking" in query,
        groups=[(each, standing_of([each])) for each in groups[:_MOST_GROUPS]] if len(groups) > 1 else [],
        more_groups=len(groups[_MOST_GROUPS:]),
        chains=found[:_CHAINS_A_PAGE],
        following=link("/chains", **here, offset=str(offset + _CHAINS_A_PAGE))
        if found[_CHAINS_A_PAGE:]
        else "",
        first=link("/chains", **here) if offset else "",
    )


def check(inbox: Inbox, request: Request) -> Response:
    return RedirectResponse(link("/chains", checking="" if inbox.check_chains() else "1"), 303)


def acknowledge(inbox: Inbox, request: Request) -> Response:
    form = request.state.form
    number, problem = inputs.chain_number(inputs.required(form, "number")), inputs.required(form, "problem")
    inbox.acknowledge(number, problem, request.state.approver, inputs.reason(request))
    return RedirectResponse("/chains", 303)
