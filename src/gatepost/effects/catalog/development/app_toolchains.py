"""Toolchains for mobile and desktop apps, microcontrollers and smart contracts."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.toolchains import tidies
from gatepost.effects.catalog.packages.other_languages import FLASHES
from gatepost.effects.catalog.version_control.patch_stacks import in_each
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import cli, note, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_LOCAL_CHAINS = ("localhost", "hardhat", "development", "develop", "ganache", "anvil", "local", "test")
_PIO_FLASHES = "upload uploadfs uploadfsota erase program fuses bootloader"


def _on_a_chain(call: Call, rest: list[str]) -> None:
    """Without `--network`, the chain is a simulated one."""
    network = Options(rest, "--network").value("--network", "localhost")
    note(call, Kind.RUN if network in _LOCAL_CHAINS else Kind.DEPLOY)


PROGRAMS: dict[str, Program] = {
    # Mobile and desktop
    "cordova phonegap tns nativescript react-native tauri briefcase buildozer wails": tidies(),
    "ionic": tidies({"integrations, deploy add|configure|manifest": Kind.RUN, "cordova": Kind.RUN}),
    "expo expo-cli": tidies({"publish:history|publish:details": Kind.READ}),
    "emulator": cli({"-wipe-data": Kind.DESTROY}, bundles=False, otherwise=Kind.RUN),
    # Microcontrollers
    "pio platformio": tidies(
        {
            "run": with_flag(_PIO_FLASHES, FLASHES),
            "system prune": Kind.RUN,
            "pkg unpublish": Kind.DESTROY,
            "access grant|private|public, account|org|team register|create|add|update": Kind.REMOTE_CHANGE,
        }
    ),
    "arduino-cli": tidies({"upload|burn-bootloader, compile -u|--upload": FLASHES}),
    "idf.py": cli(
        {"... flash|app-flash|bootloader-flash|erase*|efuse-burn*|encrypted-flash": FLASHES},
        value_options="-p -b -C -B",
        otherwise=Kind.RUN,
    ),
    "west": mostly_unlisted({"flash": FLASHES, "forall": in_each}),
    "qmk tinygo": mostly_unlisted({"flash": FLASHES}),
    "mbed mbed-tools": tidies({"compile -f|--flash": FLASHES}),
    # Smart contracts
    "forge": mostly_unlisted({"remove|rm": Kind.RUN, "script|create": with_flag("--broadcast", Kind.DEPLOY)}),
    "hardhat truffle brownie": mostly_unlisted({"run|exec|deploy|migrate, ignition deploy": _on_a_chain}),
}
