"""Programs that format, partition, repair and mount disks. On an image file they only change that file."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.shell.values import is_known, show, show_command


def wipes(call: Call) -> None:
    devices = _devices(call)
    images = [word for word in call.arguments if word[0:1] != "-" and ("/" in word or "." in word)]
    if not images and call.overlay.exists(call.path(call.arguments[-1])):
        images = [call.arguments[-1]]
    if devices or not images:
        call.add(Kind.WIPE_DEVICE, show(devices[0]) if devices else show_command(call.argv))
    else:
        call.affect(Kind.OVERWRITE, *images)


def alters(call: Call) -> None:
    """Changes a disk short of wiping it."""
    images = [word for word in call.arguments if word[:1] != "-" and _is_a_file_name(word)]
    if _devices(call) or not images:
        note(call, Kind.SYSTEM)
    else:
        call.affect(Kind.OVERWRITE, *images)


def _devices(call: Call) -> list[str]:
    return [word for word in call.arguments if word.startswith("/dev/") or not is_known(word)]


def _is_a_file_name(word: str) -> bool:
    stem, _, suffix = word.rpartition("/")[2].rpartition(".")
    return bool(stem) and suffix[:1].isalpha() and " " not in word


def writes_to_a_device(call: Call) -> None:
    """For a program whose last operand is its target."""
    if call.arguments[-1].startswith("/dev/"):
        call.add(Kind.DESTROY, call.arguments[-1], f"overwrite the disk {call.arguments[-1]}")
    else:
        call.write(call.arguments[-1])


def fio(call: Call) -> None:
    """A benchmark, which writes over the file or disk that it measures."""
    arguments = [f"-{word}" if word[:1] == "-" and word[:2] != "--" else word for word in call.arguments]
    options = Options(arguments, "--filename --rw --readwrite")
    call.add(Kind.RUN, call.name)
    if set(options.values("--rw --readwrite")) - {"read", "randread"} and not options.has("--readonly"):
        call.affect(Kind.OVERWRITE, *":".join(options.values("--filename")).split(":"))


def sfdisk(call: Call) -> None:
    """Given no new value, `--part-type disk 1` and its like print the present one."""
    options = Options(call.arguments)
    if options.has("--part-type --part-label --part-uuid --part-attrs --disk-id"):
        if len(options.operands) > (1 if options.has("--disk-id") else 2):
            alters(call)
    else:
        wipes(call)


def xfs_quota(call: Call) -> None:
    verbs = {"limit", "timer", "disable", "enable", "off", "remove", "restore", "project"}
    if any(word.partition(" ")[0] in verbs for word in call.arguments):
        note(call, Kind.SYSTEM)
