"""The `gatepost_home` fixture. pytest loads this in every run, so it imports Gatepost only when used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gatepost.policy.schema import Layer

_TOKENS = ("GATEPOST_TOKEN", "GATEPOST_APPROVER_TOKEN")
_REACH_OUT = ("team.", "notify.")


@dataclass(frozen=True)
class PrivateHome:
    path: Path

    def policy(self, text: str) -> None:
        """Stands in for the user's policy file."""
        (self.path / "policy.toml").write_text(text, encoding="utf-8")

    def receipts(self, event: str | None = None) -> list[dict[str, Any]]:
        """Oldest first, as `gatepost log --json` prints them."""
        from gatepost.core.locations import locate
        from gatepost.storage.ledger import Ledger, receipts

        if event and event not in receipts.events():  # or a test that expects none would always pass
            raise ValueError(f"there is no event {event!r}. There are: {', '.join(receipts.events())}")
        with Ledger(locate({"GATEPOST_HOME": str(self.path)}).ledger) as ledger:
            return [each for each in ledger.stream() if event in (None, each["event"])]


@pytest.fixture
def gatepost_home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> PrivateHome:
    """Gives every `Gate` an empty ledger for this test, and keeps it from the user's policy and team."""
    from gatepost.frameworks.library import gate
    from gatepost.gate.context import GateContext

    home = PrivateHome(tmp_path_factory.mktemp("gatepost"))
    private = {"GATEPOST_HOME": str(home.path), **dict.fromkeys(_TOKENS, "")}
    for name, value in private.items():  # for the processes that the test starts
        monkeypatch.setenv(name, value)

    def context(
        environ: Mapping[str, str], began_in: str, session: str = "", in_code: Layer | None = None
    ) -> GateContext:
        if in_code:
            kept = {key: value for key, value in in_code.values.items() if not key.startswith(_REACH_OUT)}
            in_code = in_code._replace(values=kept)
        return GateContext({**environ, **private}, began_in, session, in_code)

    # A gate that was made on import has copied the environment already.
    monkeypatch.setattr(gate, "GateContext", context)
    return home
