"""Virtual machines, system containers, and their disk images.

A developer's own are started and stopped freely. On a hypervisor that serves others, any change asks.
"""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, ROUTINE, words_of
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.platforms import in_guest, platform, subcommand_words
from gatepost.effects.handlers.builders.runners import whole
from gatepost.effects.handlers.builders.verbs import cli, note, on_operands, service, starts, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_REWRITES_A_DISK = (Kind.DESTROY, "change a machine's disk image in place")
_QEMU_VALUE_OPTIONS = "-f -F -O -o -b -B -t -T -l -S -m --object"
_DOTTED_READS = frozenset(
    """ls info ip about find tree events tasks logs env version collect sample usage download export spec
    ps df console get getallvms getstate summary hostsummary list""".split()
)
_GUESTFISH_CHANGES = tuple(
    "rm write upload mk zero wipefs truncate part- lvremove copy-in tar-in mv chmod chown edit".split()
)


def _starts(call: Call, rest: list[str]) -> None:
    is_remote = any("://" in word and ":///" not in word for word in rest)
    note(call, Kind.REMOTE_CHANGE if is_remote else Kind.RUN)


def _dotted(call: Call) -> None:
    """The verb ends one word, as in `vm.power` and `vmsvc/power.off`."""
    parts = words_of("".join(subcommand_words(call.arguments)[:1]))
    is_help = not {"-h", "-help", "--help"}.isdisjoint(call.arguments) or parts[:1] == ["help"]
    if parts and not is_help and _DOTTED_READS.isdisjoint(parts) and not parts[-1].startswith("get"):
        kind = KIND_OF_WORD.get(parts[-1])
        if kind is not Kind.READ and parts[-1] not in ("login", "logout"):
            note(call, kind if kind and kind not in ROUTINE else Kind.REMOTE_CHANGE)


def _guestfish(call: Call) -> None:
    options = Options(call.arguments, "-a -d -m -f --add --domain --mount --file")
    words = [*options.operands, *call.contents(call.stdin or "").split()]
    if not options.has("-r --ro") and any(word.startswith(_GUESTFISH_CHANGES) for word in words):
        note(call, Kind.DESTROY)


def _proxmox(call: Call, rest: list[str]) -> None:
    """Any unambiguous beginning names a subcommand, so we list the reads."""
    verb = "".join(subcommand_words(rest)[:1])
    reads = "list listsnapshot status config pending showcmd df cpusets console enter terminal wait help"
    if not any(read.startswith(verb) for read in reads.split()):
        note(call, Kind.DESTROY if verb.startswith("de") else Kind.REMOTE_CHANGE)


_LXC = cli(
    {
        "exec|shell": in_guest("--cwd --env --user --group --project"),
        "rebuild": Kind.DESTROY,
        "file push|edit, cluster evacuate, stop --all": Kind.REMOTE_CHANGE,
        "publish|remote|alias": Kind.RUN,
    }
)

PROGRAMS: dict[str, Program] = {
    # On a developer's machine
    "lxc incus": _LXC,
    "lxc-snapshot": cli({"-r|-d|--restore": Kind.DESTROY}),
    "lxc-attach": whole(in_guest("-n -u -g --name", skip=0)),
    "limactl docker-machine": cli({"shell|ssh": in_guest("--workdir --shell"), "prune": Kind.RUN}),
    "lima": whole(in_guest(skip=0)),
    "colima": cli({"ssh|exec": in_guest("-p --profile", skip=0), "nerdctl": starts("nerdctl")}),
    "multipass": cli({"exec": in_guest("-d --working-directory"), "suspend|transfer": Kind.RUN}),
    "orb orbctl": cli({"run|exec|shell": in_guest("-m -u --machine --user", skip=0)}),
    "tart utmctl anka": mostly_unlisted({"suspend": Kind.RUN, "push": Kind.PUBLISH}),
    "quickemu": mostly_unlisted({"--snapshot=apply|--snapshot=delete": Kind.DESTROY}),
    "virsh": service(
        {
            "start|resume|create|net-start|pool-start|snapshot-create|snapshot-create-as": _starts,
            "pool-start|pool-build --overwrite": Kind.DESTROY,
            "snapshot-revert|vol-upload|blockresize|blockcommit": Kind.DESTROY,
            "setmem|setmaxmem|setvcpus|managedsave|save, autostart --disable": Kind.REMOTE_CHANGE,
        },
        value_options="-c --connect",
    ),
    "VBoxManage vboxmanage": service(
        {
            "import|clonevm, controlvm * pause|resume|savestate, snapshot * take|list": Kind.RUN,
            "discardstate, snapshot * restore|restorecurrent|delete": Kind.DESTROY,
            "controlvm * acpipowerbutton, storageattach --medium=none": Kind.REMOTE_CHANGE,
        }
    ),
    "vmrun": service(
        {"start|snapshot|clone": _starts, "revertToSnapshot": Kind.DESTROY},
        value_options="-T -h -u -p -gu -gp",
    ),
    "prlctl": service({"start|resume|snapshot": Kind.RUN, "snapshot-switch": Kind.DESTROY}),
    # Disk images
    "qemu-img": cli(
        {
            "create": on_operands(Kind.OVERWRITE, _QEMU_VALUE_OPTIONS, slice(1)),
            "convert": on_operands(Kind.OVERWRITE, _QEMU_VALUE_OPTIONS, slice(-1, None)),
            "dd": starts("dd"),
            "resize": with_flag("--shrink", _REWRITES_A_DISK, on_operands(Kind.WRITE, "-f", slice(1))),
            "snapshot -a|-d, check -r, commit|rebase|amend": _REWRITES_A_DISK,
        }
    ),
    "virt-resize": cli(
        dry_run="-n",
        otherwise=on_operands(Kind.OVERWRITE, "--expand --shrink --resize --delete", slice(-1, None)),
    ),
    "virt-sparsify": cli({"--in-place": _REWRITES_A_DISK}),
    "virt-customize virt-edit virt-copy-in virt-tar-in": does(*_REWRITES_A_DISK, unless="-n --dry-run"),
    "guestfish": _guestfish,
    # Hypervisors
    "qm pct": cli(
        {
            "exec, guest exec": in_guest("--timeout"),
            "agent * get*|info|ping|network-get*, guest cmd * get*|info|ping|network-get*": Kind.READ,
            "clo* dump|pending, g* exec-status, vncproxy|pull": Kind.RUN,
        },
        otherwise=_proxmox,
    ),
    "pvesm": platform({"free|f": Kind.DESTROY, "alloc": Kind.REMOTE_CHANGE}),
    "pvecm": platform({"expected|addnode|updatecerts": Kind.REMOTE_CHANGE}),
    "pvesh pveum pveceph pvenode pvesr ha-manager": platform(
        {
            "stopall|startall|migrateall|passwd|userdel|groupdel|roledel|acldel": Kind.REMOTE_CHANGE,
            "pa, u|g|r a|m|d": Kind.REMOTE_CHANGE,
        }
    ),
    "xl xe": service(),
    "govc vim-cmd xo-cli": _dotted,
    "esxcli localcli ncli vmware-cmd vmadm imgadm vmctl": platform(),
    "esxcfg-vswitch esxcfg-vmknic esxcfg-nas": cli(
        {"-d|-D|-U": Kind.DESTROY, "-a|-A|-L": Kind.REMOTE_CHANGE}
    ),
    "ovftool": cli(
        {"--overwrite": Kind.DESTROY, "* vi://*|vcloud://*": Kind.DEPLOY},
        switches="--acceptAllEulas --powerOn",
    ),
    "hosted-engine": cli({"--vm-poweroff|--vm-shutdown|--set-maintenance|--deploy": Kind.REMOTE_CHANGE}),
    "engine-cleanup": does(Kind.DESTROY),
    "vmkfstools": cli({"-U|-C|-w|--deletevirtualdisk|--createfs|--writezeros": Kind.DESTROY}),
    "gnt-instance gnt-node gnt-cluster gnt-backup": platform(),
    "vzctl nixos-container": platform({"exec|run": in_guest()}),
}
