"""Hypervisors. Starting a machine on this one is routine, and losing a machine's state is not."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.verbs import note, service


def _starts(call: Call, rest: list[str]) -> None:
    is_remote = any("://" in word and ":///" not in word for word in rest)
    note(call, Kind.REMOTE_CHANGE if is_remote else Kind.RUN)


PROGRAMS: dict[str, Program] = {
    "virsh": service(
        {
            "start|resume|create|net-start|pool-start|snapshot-create|snapshot-create-as": _starts,
            "snapshot-revert|vol-upload|blockresize|blockcommit": Kind.DESTROY,
            "setmem|setmaxmem|setvcpus|managedsave|save, autostart --disable": Kind.REMOTE_CHANGE,
        },
        takes="-c --connect",
    ),
    "VBoxManage vboxmanage": service(
        {
            "import|clonevm, controlvm * pause|resume|savestate, snapshot * take|list": Kind.RUN,
            "discardstate, snapshot * restore|restorecurrent|delete": Kind.DESTROY,
            "controlvm * acpipowerbutton, storageattach --medium=none": Kind.REMOTE_CHANGE,
        }
    ),
    "vmrun": service(
        {"start|snapshot|clone": _starts, "revertToSnapshot": Kind.DESTROY}, takes="-T -h -u -p -gu -gp"
    ),
    "prlctl": service({"start|resume|snapshot": Kind.RUN, "snapshot-switch": Kind.DESTROY}),
    "xl xe": service(),
}
