"""Toolchains for mobile and desktop apps, microcontrollers and smart contracts."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note

_LOCAL_CHAINS = ("localhost", "hardhat", "development", "develop", "ganache", "anvil", "local", "test")


def on_a_chain(call: Call, rest: list[str]) -> None:
    """Without `--network`, the chain is a simulated one."""
    network = Options(rest, "--network").value("--network", "localhost")
    note(call, Kind.RUN if network in _LOCAL_CHAINS else Kind.DEPLOY)
