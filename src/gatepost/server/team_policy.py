"""The team's policy and its machines, as a page and as JSON. No route changes a policy."""

from __future__ import annotations

import re
from dataclasses import asdict

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gatepost.core.redact import redact
from gatepost.server.pages import render
from gatepost.server.pages.receipts import coloured
from gatepost.server.store import Database
from gatepost.server.store.policies import Policies, Version, changes, lines_in


def routes(database: Database) -> list[Route]:
    policies = Policies(database)

    def chosen(request: Request, versions: list[Version]) -> tuple[int, str]:
        """The version that `?version=` names, or else the one in force, with its text."""
        asked = request.query_params.get("version")
        if asked is not None and not re.fullmatch("[0-9]{1,15}", asked):
            raise HTTPException(400, "`version` must be a whole number.")
        if asked is None and not versions:
            return 0, ""
        number = versions[0].version if asked is None else int(asked)
        return number, policies.text(number)

    def as_json(request: Request) -> Response:
        number, text = chosen(request, versions := policies.versions())
        lists = {"versions": list(map(asdict, versions)), "machines": list(map(asdict, policies.machines()))}
        return JSONResponse({"version": number, "text": redact(text), **lists})

    def page(request: Request) -> Response:
        number, text = chosen(request, versions := policies.versions())
        newest = versions[0].version if versions else 0
        machines = sorted(policies.machines(), key=lambda each: each.version == newest and not each.problem)
        return render(
            request,
            "policy.html",
            shown=next((each for each in versions if each.version == number), None),
            lines=lines_in(redact(text)),
            diff=coloured(changes(policies.text(number - 1), text)) if number > 1 else [],
            newest=newest,
            versions=versions,
            machines=machines,
        )

    return [Route("/policy", page), Route("/api/policy", as_json)]
