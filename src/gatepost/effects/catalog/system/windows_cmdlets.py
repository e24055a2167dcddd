"""PowerShell's cmdlets for administering Windows, where the verb in the name misleads the general reading."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.administration import changes
from gatepost.effects.handlers.builders.entries import inert

_NOUNS_BY_VERBS = {
    "new set": "localuser localgroup netfirewallrule netipaddress netroute partition",
    "new suspend": "service",
    "rename": "computer localuser netadapter",
    "set": """acl date disk dnsclientserveraddress netadapter netconnectionprofile netipinterface
        scheduledtask smbshare smbserverconfiguration timezone volume""",
    "add": "computer localgroupmember mppreference",
    "register stop": "scheduledtask",
    "stop": "cluster clustergroup clusternode iissite vm webapppool website",
    "restart": "netadapter vm webapppool",
    "resize": "partition vhd virtualdisk",
    "dismount": "database vhd",
    "enable": "bitlocker localuser netfirewallrule psremoting",
    "lock": "bitlocker",
    "grant block": "smbshareaccess",
}
_DIRECTORY_NOUNS_BY_VERBS = {
    "new set": "aduser adgroup adcomputer adorganizationalunit gplink",
    "set": "adaccountpassword adaccountexpiration adobject addefaultdomainpasswordpolicy gpregistryvalue",
    "add": "adgroupmember",
    "move rename": "adobject",
}


def _names(nouns_by_verbs: dict[str, str]) -> str:
    return " ".join(
        f"{verb}-{noun}"
        for verbs, nouns in nouns_by_verbs.items()
        for verb in verbs.split()
        for noun in nouns.split()
    )


def _cmdlet(only: str = "", effect: Kind = Kind.SYSTEM) -> Program:
    return changes(only, unless="-whatif", effect=effect, any_case=True)


PROGRAMS: dict[str, Program] = {
    _names(_NOUNS_BY_VERBS): _cmdlet(),
    _names(_DIRECTORY_NOUNS_BY_VERBS): _cmdlet(effect=Kind.REMOTE_CHANGE),
    "set-itemproperty new-itemproperty": _cmdlet("... hklm*|hkcu*|registry::*"),
    "repair-volume": changes(unless="-scan|-whatif", any_case=True),
    "stop-process": changes(unless="-id|-whatif", effect=Kind.KILL, any_case=True),
    "set-executionpolicy": changes(unless="-scope=process|-whatif", any_case=True),
    "clear-dnsclientcache clear-history stop-job unregister-event": inert,
    "remove-alias remove-psdrive remove-pssession remove-psbreakpoint disable-psbreakpoint": inert,
}
