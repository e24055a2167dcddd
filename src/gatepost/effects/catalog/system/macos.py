"""macOS's administration tools."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import (
    ANY_ARGUMENT,
    assigns,
    changes,
    changes_in_any_case,
    each,
    manages,
)
from gatepost.effects.handlers.builders.entries import inert
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_DISKUTIL_ERASES = "erasedisk|erasevolume|partitiondisk|zerodisk|randomdisk|secureerase|reformat"
_DISKUTIL_READS = "list*|info*|activity|verify*|mount*, * list*|info*|unlockvolume, resizevolume * limits"
_DESKTOP_LOOKS = "com.apple.dock|com.apple.Dock|com.apple.finder|com.apple.screencapture"
_DSCL_CHANGES = "delete*|create*|passwd|append*|change*|merge"
_DSCL_OPTIONS = "|".join(f"-{verb}" for verb in _DSCL_CHANGES.split("|"))


def _hdiutil_create(call: Call) -> None:
    if "-ov" in call.arguments:
        value_options = "-size -fs -volname -srcfolder -format -type -o -layout -imagekey"
        options = Options(call.arguments[1:], value_options, bundles=False)
        call.affect(Kind.OVERWRITE, *(options.values("-o") or options.operands[-1:]))


PROGRAMS: dict[str, Program] = {
    # Services and power
    "launchctl": each(
        changes("limit * *"),
        manages("blame|procinfo|hostinfo|plist|manager*|error|examine|resolveport|limit", value_options="-S"),
    ),
    "pmset": changes("*", unless="-g, displaysleepnow", bundles=False),
    "systemsetup networksetup": changes_in_any_case(
        "-set*|-remove*|-delete*|-create*|-add*|-order*|-rename*|-switch*|-import*|-duplicate*"
    ),
    "scutil": changes_in_any_case("--set, --nc start|stop"),
    "scselect": changes("*"),
    "socketfilterfw": changes_in_any_case("--set*|--add|--remove|--block*|--unblock*"),
    "airport": changes_in_any_case("-z|--disassociate"),
    "kickstart": changes_in_any_case("-activate|-deactivate|-configure|-uninstall|-restart|-stop"),
    "nfsd": changes("stop|start|restart|enable|disable"),
    "sharing": changes("-a|-e|-r"),
    # Users
    "dscl": changes_in_any_case(f"{_DSCL_OPTIONS}, * {_DSCL_CHANGES}"),
    "dseditgroup": changes_in_any_case("-o=edit|-o=create|-o=delete"),
    "sysadminctl": changes_in_any_case(
        "-deleteuser|-adduser|-resetpasswordfor|-newpassword|-securetokenon|-securetokenoff, ... on|off|set"
    ),
    "pwpolicy": changes_in_any_case(
        "-set*|-clear*|-disableuser|-enableuser, set*|clear*|disableuser|enableuser"
    ),
    "dsconfigad dsconfigldap dsenableroot dsimport": changes(unless="-show", bundles=False),
    # Protection
    "csrutil": changes("disable|enable|clear, authenticated-root disable|enable, netboot add|remove"),
    "spctl": changes(
        "--master-*|--global-*|--add|--remove|--enable|--disable|--reset-default, kext-consent add|disable"
    ),
    "fdesetup": changes("enable|disable|add|remove*|changerecovery|authrestart|sync"),
    "tccutil": changes("reset"),
    "profiles": mostly_unlisted({"install|remove|renew, -I|-R|-D": Kind.SYSTEM}),
    "firmwarepasswd": changes_in_any_case("-set*|-delete|-disable-*|-enable-*"),
    "bputil": changes("-*", unless="-d|-e|-j|--display-*"),
    "DevToolsSecurity": changes_in_any_case("-enable|-disable"),
    # Booting and the kernel
    "nvram": each(assigns, changes("-c|-d|-f, set|unset|commit|erase")),
    "bless": changes_in_any_case(
        "--setboot|-setboot|--folder|-folder|--create-snapshot|--unbless|--bootefi|--netboot"
    ),
    "kextload kextunload kextcache": changes(ANY_ARGUMENT),
    "kmutil": changes("load|unload|install|rebuild|clear-staging|configure-boot|trigger-panic-medic"),
    "systemextensionsctl": changes("reset|uninstall|gc, developer *"),
    # Disks and backups
    "diskutil": each(
        changes_in_any_case(_DISKUTIL_ERASES, effect=Kind.WIPE_DEVICE),
        changes_in_any_case(
            "*", unless=f"{_DISKUTIL_READS}, apfs resizecontainer * limits, image create|attach"
        ),
    ),
    "asr": changes("restore", effect=Kind.DESTROY),
    "gpt": changes(
        "add|create|destroy|remove|label|recover|migrate ... /dev/*|disk*|wd*|sd*", value_options="-p"
    ),
    "hdiutil": each(
        changes("burn|erasekeys|chpass", effect=Kind.DESTROY),
        changes("create|convert", effect=_hdiutil_create),
    ),
    "drutil": changes("... erase|bulkerase|burn|bulkburn", effect=Kind.DESTROY),
    "createinstallmedia": changes("--volume", effect=Kind.DESTROY),
    "tmutil": changes(
        "disable*|delete*|thin*|remove*|setdestination|restore|inheritbackup|associatedisk|stopbackup"
    ),
    "mdutil": changes("-E|-X|-i|-d"),
    # Software and settings
    "softwareupdate": changes("-i|-R|--install|--restart|--schedule=off|--ignore|--set-catalog"),
    "startosinstall": changes(),
    "pkgutil": changes("--forget"),
    "sfltool": changes("reset*|clear"),
    "log": mostly_unlisted(
        {"erase": Kind.DESTROY, "config --mode|--reset": Kind.SYSTEM, "show|stream|stats|collect": Kind.READ}
    ),
    "defaults": changes(
        "write|delete|import|rename", unless=f"write {_DESKTOP_LOOKS}", value_options="-host", bundles=False
    ),
    "mdfind mdls atsutil": inert,
    "wifi-password": changes(effect=Kind.SECRET),
}
