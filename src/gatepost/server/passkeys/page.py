"""The Passkeys page and its forms."""

from __future__ import annotations

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from gatepost.server.address import Address
from gatepost.server.backend import Backend
from gatepost.server.pages import render
from gatepost.server.passkeys.keyring import Keyring
from gatepost.server.security.browser_path import session_of

_LONGEST_LABEL = 64


def routes(backend: Backend, keyring: Keyring, address: Address) -> list[BaseRoute]:
    def show(request: Request) -> Response:
        listed = backend.passkeys.listed()
        return render(
            request,
            "passkeys.html",
            own=[each for each in listed if each.is_confirmed and each.name == request.state.approver],
            waiting=[each for each in listed if not each.is_confirmed],
            added=request.query_params.get("added"),
            obstacle=address.passkey_obstacle,
            longest_label=_LONGEST_LABEL,
        )

    def add(request: Request) -> Response:
        session = backend.accounts.session(session_of(request, address.cookie))
        if session is None:
            raise HTTPException(403, "A passkey is added in a browser that has logged in, not with a token.")
        label = request.state.form.get("label", "").strip()[:_LONGEST_LABEL] or "Passkey"
        passkey = keyring.add(session, label, request.state.form.get("passkey", ""))
        return RedirectResponse(f"/passkeys?added={passkey.fingerprint}", 303)

    def confirm(request: Request) -> Response:
        keyring.confirm(*_about_one(request))
        return RedirectResponse("/passkeys", 303)

    def remove(request: Request) -> Response:
        keyring.remove(*_about_one(request))
        return RedirectResponse("/passkeys", 303)

    return [
        Route("/passkeys", show),
        Route("/passkeys/add", add, methods=["POST"]),
        Route("/passkeys/{id}/confirm", confirm, methods=["POST"]),
        Route("/passkeys/{id}/remove", remove, methods=["POST"]),
    ]


def _about_one(request: Request) -> tuple[str, str, str]:
    return request.state.approver, request.path_params["id"], request.state.form.get("passkey", "")
