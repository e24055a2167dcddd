"""Blockchain wallets, nodes and contract tools. A transaction is final, except on a chain for tests."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Subcommand, cli, on_values, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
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


def _transacts(*, local_by_default: bool) -> Subcommand:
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


_ON_ITS_CHAIN = _transacts(local_by_default=False)
_ON_A_NAMED_CHAIN = _transacts(local_by_default=True)

PROGRAMS: dict[str, Program] = {
    # Bitcoin, Lightning and their relatives
    "bitcoin-cli litecoin-cli dogecoin-cli zcash-cli dash-cli elements-cli": cli(
        {
            "send*|z_send*|bumpfee|submitpackage": _ON_ITS_CHAIN,
            "dumpprivkey|dumpwallet|z_exportkey, listdescriptors true": Kind.SECRET,
            "stop|encryptwallet|walletpassphrasechange|sethdseed|invalidateblock|setban": Kind.REMOTE_CHANGE,
            "pruneblockchain|abandontransaction": Kind.DESTROY,
        },
        switches="-named -regtest -testnet -signet -rpcwait -stdin",
    ),
    "lncli lightning-cli": cli(
        {
            "send*|pay*|xpay|keysend|withdraw|multiwithdraw|txsend": _ON_ITS_CHAIN,
            "openchannel|batchopenchannel|fundchannel|close*|abandonchannel": _ON_ITS_CHAIN,
            "closedchannels": Kind.READ,
            "stop|updatechanpolicy|setchannel": Kind.REMOTE_CHANGE,
        }
    ),
    "electrum": cli(
        {
            "broadcast|lnpay|open_channel|close_channel": _ON_ITS_CHAIN,
            "getseed|getprivatekeys|getmasterprivate": Kind.SECRET,
        }
    ),
    "ord": mostly_unlisted({"wallet inscribe|send|mint|burn|batch": _ON_ITS_CHAIN}),
    "monero-wallet-cli": cli({"transfer|sweep_*": _ON_ITS_CHAIN, "seed|spendkey": Kind.SECRET}),
    # Ethereum
    "cast": cli(
        {
            "send|s|publish|p, erc20 transfer|approve|mint|burn": _ON_ITS_CHAIN,
            "wallet|w private-key|pk|decrypt-keystore|dk": Kind.SECRET,
            "wallet|w remove|rm": Kind.DESTROY,
        },
        otherwise=Kind.RUN,
    ),
    "ape": mostly_unlisted({"run": _ON_A_NAMED_CHAIN}),
    "ethereal": cli({"* sweep|transfer|send|deploy": _ON_ITS_CHAIN}),
    "geth reth": cli(
        {"removedb, snapshot prune-state, db drop|clear|delete|put, stage unwind": Kind.DESTROY}
    ),
    "lighthouse": mostly_unlisted({"account validator exit": _ON_ITS_CHAIN}),  # also the auditor of web pages
    "prysmctl ethdo": cli({"validator exit|withdraw, validator credentials set": _ON_ITS_CHAIN}),
    # Solana
    "solana": cli(
        {
            "transfer|pay|withdraw-*|delegate-stake|deactivate-stake|split-stake|merge-stake": _ON_ITS_CHAIN,
            "create-stake-account|create-vote-account|stake-authorize*|vote-authorize-*": _ON_ITS_CHAIN,
            "close-vote-account, program deploy|close|upgrade|set-upgrade-authority": _ON_ITS_CHAIN,
        }
    ),
    "spl-token": cli({"transfer|burn|mint|close*|authorize|approve|freeze|create-token": _ON_ITS_CHAIN}),
    "solana-keygen": cli(
        {
            "new|recover -f|--force": with_flag(
                "-o --outfile", on_values(Kind.OVERWRITE, "-o --outfile"), Kind.DESTROY
            )
        }
    ),
    "anchor": mostly_unlisted({"deploy|upgrade|migrate, idl init|upgrade|close": _ON_A_NAMED_CHAIN}),
    # Other chains
    "gaiad osmosisd junod wasmd evmosd injectived celestia-appd": cli(
        {
            "tx": with_flag("--generate-only", Kind.RUN, _ON_ITS_CHAIN),
            "tx sign|encode|decode|simulate, query|q": Kind.READ,
            "keys export": Kind.SECRET,
        }
    ),
    "cardano-cli": cli({"transaction submit, * transaction submit": _ON_ITS_CHAIN}),
    "sui": cli(
        {"client call|pay*|transfer*|publish|upgrade|ptb": _ON_ITS_CHAIN, "keytool export": Kind.SECRET}
    ),
    "aptos": cli({"move run|run-script|publish, account transfer|rotate-key": _ON_ITS_CHAIN}),
    "near": cli({"call|send|send-near|stake|add-key, tokens * send-*": _ON_ITS_CHAIN}),
    "lotus": cli({"send": _ON_ITS_CHAIN, "wallet export": Kind.SECRET}),
    "chia": cli({"keys show --show-mnemonic-seed": Kind.SECRET}),
    "starkli sncast": cli({"invoke|declare|deploy": _ON_ITS_CHAIN}),
    "stellar soroban": cli(
        {"contract invoke|deploy|upload, tx send|new": _ON_ITS_CHAIN, "keys secret|show": Kind.SECRET}
    ),
    "octez-client": cli({"transfer|originate|call|stake, set delegate": _ON_ITS_CHAIN}),
    "dfx": cli(
        {
            "deploy, ledger|cycles transfer": _ON_A_NAMED_CHAIN,
            "canister install|call|delete|stop|uninstall-code": _ON_A_NAMED_CHAIN,
            "identity export": Kind.SECRET,
        }
    ),
}
