"""Blockchain wallets, nodes and contract tools. A transaction is final, except on a chain for tests."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Subcommand
from gatepost.effects.shell.values import show_command

_NETWORK_OPTIONS = "--network -n --rpc-url -r --url -u --provider.cluster --cluster --chain"
_TEST_CHAINS = (
    "localhost",
    "local",
    "localnet",
    "hardhat",
    "anvil",
    "development",
    "develop",
    "regtest",
    "l",
)


def _network(call: Call) -> str:
    options = Options(call.arguments, _NETWORK_OPTIONS, bundles=False)
    if options.has("-regtest --regtest --ic"):
        return "ic" if options.has("--ic") else "regtest"
    return options.value(_NETWORK_OPTIONS) or call.state.environment().get("ETH_RPC_URL", "")


def transacts(*, local_by_default: bool) -> Subcommand:
    def subcommand(call: Call, _: list[str]) -> None:
        network = _network(call)
        is_for_tests = not set(network.split(":")).isdisjoint(_TEST_CHAINS) or is_loopback(
            split_url(network)[0]
        )
        if not (is_for_tests if network else local_by_default):
            call.add(
                Kind.REMOTE_CHANGE, show_command(call.argv), "make a transaction that cannot be reversed"
            )

    return subcommand
