"""Where the user's policy and the gate's state live."""

from __future__ import annotations

import os
from _collections_abc import Mapping  # loaded already, unlike `collections`, which would slow every hook

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
RUN_OWNERS = "sessions"  # in a run's folder: the sessions that may read it, one a line
INBOX_PORT = 8470
LOCAL_INBOX = f"http://127.0.0.1:{INBOX_PORT}"


class Locations:
    """Absolute paths. None of them need exist yet. A plain class, as the hook's client imports this."""

    def __init__(self, policy: str, state: str, home: str) -> None:
        self.policy, self.state, self.home = policy, state, home

    @property
    def ledger(self) -> str:
        return f"{self.state}/ledger.db"

    @property
    def checkpoints(self) -> str:
        return f"{self.state}/checkpoints.db"

    @property
    def baselines(self) -> str:
        return f"{self.state}/baselines.db"

    @property
    def server(self) -> str:
        """Who may log in to the inbox of this machine."""
        return f"{self.state}/server.db"

    @property
    def team_token(self) -> str:
        return f"{self.state}/team-token"

    @property
    def attempts(self) -> str:
        return f"{self.state}/attempts"

    @property
    def runs(self) -> str:
        """Those of `supervise --resume-for`."""
        return f"{self.state}/runs"

    @property
    def archive(self) -> str:
        return f"{self.state}/archive"

    @property
    def cache(self) -> str:
        return f"{self.state}/cache"

    @property
    def inbox_address(self) -> str:
        return f"{self.cache}/inbox-address"

    @property
    def socket(self) -> str:
        return f"{self.cache}/service.sock"

    @property
    def service_lock(self) -> str:
        return f"{self.cache}/service.lock"


def locate(environ: Mapping[str, str]) -> Locations:
    """Both in `$GATEPOST_HOME` if that is set, else in the XDG directories."""
    if own := environ.get("GATEPOST_HOME"):
        if own == "~" or own.startswith("~/"):  # no shell expands a value in a host's settings file
            own = home_directory(environ) + own[1:]
        config = state = os.path.abspath(own)
    else:
        config = _xdg(environ, "XDG_CONFIG_HOME", ".config")
        state = _xdg(environ, "XDG_STATE_HOME", ".local/state")
    return Locations(os.path.join(config, "policy.toml"), state, home_directory(environ))


def home_directory(environ: Mapping[str, str]) -> str:
    return os.path.abspath(environ.get("HOME") or os.path.expanduser("~"))


def _xdg(environ: Mapping[str, str], variable: str, default: str) -> str:
    base = environ.get(variable, "")
    if not os.path.isabs(base):  # the specification says to ignore a relative value
        base = os.path.join(home_directory(environ), default)
    return os.path.normpath(os.path.join(base, "gatepost"))
