"""Drives, RAID controllers, tapes, storage networks and the controllers that manage a server."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.system.disks import wipes
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, changes, each, manages
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.runners import whole
from gatepost.effects.handlers.builders.verbs import note, starts
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_RAID_CHANGES = tuple(
    """cfgclr cfgldd cfgldadd cfgspanadd cfgforeign cfgrestore pdoffline pdclear pdmake pdmarkmissing pdprprmv
    ldinit ldsetprop ldrecon adpfwflash adpfacdefset adpsetprop discard del erase secureerase init offline add
    create modify set remove download romupdate reset spindown migrate""".split()
)
_RAID_QUERIES = ("show", "scan", "dsply", "showprog", "preview", "getconfig", "help")
_HDPARM_ERASES = "--security-erase*|--trim-sector-ranges*|--write-sector|--sanitize-*|--make-bad-sector"
_HDPARM_CHANGES = "--security-*|--dco-restore|--dco-setmax|--fwdownload*|--yes-i-know*|--repair-sector|-Y|-w"
_NVME_CHANGES = """create-ns|attach-ns|detach-ns|fw-download|fw-commit|fw-activate|reset|subsystem-reset,
    disconnect*|set-feature|security-send|admin-passthru|io-passthru|resv-*, zns reset-zone|offline-zone"""
_IPMI_VALUE_OPTIONS = "-I -H -U -P -p -L -C -f -k -y -t -b -A -e -o -N -R -S"
_IPMI_CHANGES = """... off|on|cycle|reset|soft|diag|clear|delete|set*|disable|enable|priv|bootdev|write|edit,
    raw|exec, hpm upgrade|activate, chassis policy always-*|previous, sensor thresh"""
_RACADM_READS = """get*|hwinventory|swinventory|help|version|ping|ifconfig|netstat|sslcertview|nicstatistics,
    serveraction powerstatus, * view|get|viewconfigresult"""
_REDFISH_CHANGES = "... reset|set*|patch|post|put|delete*|adduser|useradmin|clearlog"


def _raid(call: Call) -> None:
    """These ignore case, and the dash before a verb."""
    words = [word.lower().lstrip("-") for word in call.arguments]
    if set(words).isdisjoint(_RAID_QUERIES) and any(word.startswith(_RAID_CHANGES) for word in words):
        note(call, Kind.DESTROY)


PROGRAMS: dict[str, Program] = {
    # Drives
    "nvme": each(
        changes("format|sanitize|delete-ns|write|write-zeroes|write-uncor|dsm", effect=wipes),
        changes(_NVME_CHANGES, unless="resv-report"),
    ),
    "hdparm": each(
        changes(_HDPARM_ERASES, unless="--sanitize-status", effect=wipes),
        changes(f"{_HDPARM_CHANGES}, -N=p*", unless="--security-help"),
    ),
    "sdparm": changes("-s|-c|-D|--set|--clear|--defaults|--command=stop|-C=stop"),
    "smartctl": changes("-s=off|--smart=off|--set"),
    "sg_format": changes("-F|-r|-E|--format|--resize|--preset", effect=Kind.DESTROY),
    "sg_sanitize sg_unmap sg_write_same sg_write_long sg_write_buffer sg_write_x sg_reassign nwipe": changes(
        effect=Kind.DESTROY
    ),
    "sg_persist mpathpersist": changes("-o|--out"),
    "blkpr": changes("-c|--command", unless="-c=read-*|--command=read-*"),
    "sg_dd sgp_dd sgm_dd ddpt": whole(starts("dd")),
    "sg_start": changes("-S|--stop"),
    "rescan-scsi-bus.sh": changes("-r|--remove|--forceremove|--forcerescan"),
    "sg_reset": changes("-d|-b|-H|-t|--device|--bus|--host|--target"),
    "blkzone": changes("reset|finish", effect=Kind.DESTROY),
    "sedutil-cli": changes(unless="--scan|--query|--isValidSED|--list*", effect=Kind.DESTROY),
    "openSeaChest_Erase openSeaChest_Format SeaChest_Erase SeaChest_Format": changes(
        "--confirm", effect=Kind.DESTROY
    ),
    "mmc": changes("erase|sanitize|ffu, writeprotect * set, hwreset|bootpart enable", effect=Kind.DESTROY),
    "ndctl daxctl cxl": manages("read-labels|wait-*"),
    "ipmctl": manages(),
    # RAID controllers and tapes
    "megacli storcli perccli ssacli hpssacli hpacucli arcconf tw_cli mvcli sas2ircu sas3ircu": _raid,
    "mt mt-st": changes("erase|weof|eof|wset|mkpartition", value_options="-f -t", effect=Kind.DESTROY),
    "mtx": changes("load|unload|transfer|next|first|last", value_options="-f"),
    "mkltfs unltfs": changes(effect=Kind.DESTROY),
    # Storage networks
    "iscsiadm": changes(
        "-u|-U|--logout*|-o=delete|--op=delete|-o=update|--op=update", value_options="-m -T -p -P"
    ),
    "targetcli nvmetcli": changes("... delete|clear|clearconfig|create|set|restore|restoreconfig|disable"),
    "targetctl": changes("clear|restore"),
    "tgtadm": changes("-o|--op", unless="-o=show|--op=show"),
    "tgt-admin": changes("--delete|--offline|--update|--execute|-e", unless="-p"),
    # Management controllers
    "ipmitool": changes(
        _IPMI_CHANGES,
        unless="* status|list|elist|print|info|get",
        value_options=_IPMI_VALUE_OPTIONS,
        effect=Kind.REMOTE_CHANGE,
    ),
    "ipmipower ipmi-power": changes(
        "-f|-n|-c|-r|--off|--on|--cycle|--reset|--soft|--pulse",
        value_options="-h -u -p",
        effect=Kind.REMOTE_CHANGE,
    ),
    "ipmi-sel ipmi-chassis bmc-device ipmi-config bmc-config": changes(
        "--clear|--delete*|--chassis-control|--set-*|--cold-reset|--warm-reset|--commit",
        effect=Kind.REMOTE_CHANGE,
    ),
    "ipmicfg": changes("-r|-fd*|-m=*|-k=*|-g=*, -sel del, -user add|del|setpwd", any_case=True),
    "racadm idracadm": changes(
        "*", unless=_RACADM_READS, value_options="-r -u -p", effect=Kind.REMOTE_CHANGE
    ),
    "ilorest": manages("login|logout|select|types|serverinfo|serverstate|rawget|save|results|pending"),
    "hponcfg": changes("-r|-f|-b|-i|--reset|--file|--reboot"),
    "redfishtool": changes(_REDFISH_CHANGES, any_case=True, effect=Kind.REMOTE_CHANGE),
    "omconfig": changes(ANY_ARGUMENT),
    "powerman": changes("-0|-c|-r|--off|--cycle|--reset", effect=Kind.REMOTE_CHANGE),
    # Security chips and ports
    "tpm2_evictcontrol tpm2_nvundefine tpm2_nvwrite tpm2_changeauth tpm2_changeeps tpm2_changepps": changes(
        effect=Kind.DESTROY
    ),
    "tpm2": mostly_unlisted({"evictcontrol|nvundefine|nvwrite|change*|pcrallocate": Kind.DESTROY}),
    "usbip": changes("bind|unbind|detach"),
    # Accelerators and network cards
    "nvidia-smi": changes(
        "-r|-pl|-pm|-e|-c|-mig|-lgc|-lmc|-ac|-dgi|-dci|-cgi, --gpu-reset|--power-limit|--persistence-mode,"
        "--ecc-config|--compute-mode|--lock-*|--applications-clocks|--create-*|--destroy-*, drain -m|-r",
        unless="dmon|pmon|nvlink|topo, -q",
        bundles=False,
    ),
    "rocm-smi amd-smi": changes("--gpureset|--set*|--reset*, set|reset"),
    "mlxconfig mstconfig mlxfwreset": changes("set|s|reset|r", value_options="-d -l"),
    # Returning a device or an image to its first state
    "firstboot jffs2reset virt-sysprep virt-format": does(
        Kind.DESTROY, unless="-n --dry-run --list-operations"
    ),
}
