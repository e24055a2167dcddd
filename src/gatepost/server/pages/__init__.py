"""The approver's pages. Middleware has checked the login, Host and CSRF token before any of this runs."""

from gatepost.server.pages.rendering import render
from gatepost.server.pages.routing import routes

__all__ = ["render", "routes"]
