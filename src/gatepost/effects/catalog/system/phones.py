"""Phones and tablets, over a cable or the network."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.files.text_rewriters import write_outputs
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.runners import with_runners
from gatepost.effects.handlers.builders.verbs import cli, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_WIPES = "android.intent.action.MASTER_CLEAR android.intent.action.FACTORY_RESET"
_ADB_VALUE_OPTIONS = "-s -t -H -P -L"


def _device_shell(call: Call, rest: list[str]) -> str | None:
    line = " ".join(Options(rest, _ADB_VALUE_OPTIONS, in_order=True).operands)
    return call.elsewhere(
        Place("the device", is_container=True), lambda state: call.shell(line or "sh", state=state)
    )


def _pull(call: Call, rest: list[str]) -> None:
    write_outputs(call, Options(rest, _ADB_VALUE_OPTIONS).operands[1:][-1:])


def _push(call: Call, rest: list[str]) -> None:
    *sources, target = Options(rest, _ADB_VALUE_OPTIONS).operands or [""]
    call.affect(Kind.SEND, *sources)
    if target.startswith(("/system", "/vendor", "/product", "/dev/")):
        call.add(Kind.SYSTEM, f"{target} on the device")


PROGRAMS: dict[str, Program] = {
    # Android
    "adb": with_runners(
        {"shell|exec-out": _device_shell},
        cli(
            {
                "pull": _pull,
                "push": _push,
                "kill-server|emu|forward|reverse|logcat|disconnect": Kind.RUN,
                "sideload|remount|disable-verity|enable-verity": Kind.SYSTEM,
            },
            value_options=_ADB_VALUE_OPTIONS,
            switches="-d -e",
        ),
        value_options=_ADB_VALUE_OPTIONS,
    ),
    "fastboot": does(Kind.DESTROY, unless="devices getvar help -h get_unlock_ability device-info"),
    "heimdall": mostly_unlisted({"flash": Kind.DESTROY}),
    "am": cli({"broadcast": with_flag(_WIPES, Kind.DESTROY), "kill|clear-debug-app": Kind.RUN}),
    "dumpsys wm input": cli(otherwise=Kind.RUN),
    "twrp": cli({"format|install|sideload": Kind.DESTROY}),
    "kdeconnect-cli": does_with("--send-sms --share --share-text", Kind.MESSAGE),
    "termux-sms-send termux-telephony-call": does(Kind.MESSAGE, unless="-h"),
    "gammu": cli({"sendsms|dialvoice": Kind.MESSAGE}),
    "mtp-delfile mtp-format": does(Kind.DESTROY),
    "gphoto2": cli({"-d|-D|--delete-*|--rmdir": Kind.DESTROY}, otherwise=Kind.RUN),
    # iOS
    "idevicerestore": does(Kind.DESTROY, unless="-h -n --no-action"),
    "ideviceinstaller": cli({"-U|--uninstall": Kind.DESTROY}),
    "idevicediagnostics": cli({"restart": Kind.SYSTEM}),
    "ideviceenterrecovery": does(Kind.SYSTEM, unless="-h"),
    "idevicepair": cli({"unpair": Kind.SYSTEM}),
    "idevicebackup": cli({"encryption|changepw": Kind.SYSTEM}, value_options="-u -s --udid --source"),
    "idevicesetlocation": cli(otherwise=Kind.RUN),
    "ios-deploy": cli({"-r|-9|-R|-X|--uninstall*|--rm*": Kind.DESTROY}, otherwise=Kind.RUN),
}
