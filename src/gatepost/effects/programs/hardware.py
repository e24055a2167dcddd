"""RAID controllers, tapes, firmware and security chips."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.entries import does, does_with
from gatepost.effects.programs.verbs import note

_RAID_CHANGES = ("cfgclr", "cfglddel", "cfgforeign", "pdoffline", "pdclear", "ldinit", "del", "erase", "init")


def _raid(call: Call) -> None:
    """These ignore case, and the dash before a verb."""
    words = [word.lower().lstrip("-") for word in call.arguments]
    if "show" not in words and any(word.startswith((*_RAID_CHANGES, "offline")) for word in words):
        note(call, Kind.DESTROY)


PROGRAMS: dict[str, Program] = {
    "megacli storcli perccli ssacli hpssacli hpacucli arcconf": _raid,
    "sg_format": does_with("-F --format --resize", Kind.DESTROY),
    "sg_sanitize sg_unmap sg_write_same nwipe blkzone": does(Kind.DESTROY, unless="report"),
    "mt": does_with("erase weof eof", Kind.DESTROY),
    "firstboot jffs2reset virt-sysprep virt-format": does(
        Kind.DESTROY, unless="-n --dry-run --list-operations"
    ),
    "iscsiadm": does_with("-u -U --logout --logoutall delete", Kind.SYSTEM),
    "sedutil-cli": does(Kind.DESTROY, unless="--scan --query --isValidSED"),
}
