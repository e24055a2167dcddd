"""The administration tools of the BSDs, Solaris, illumos and AIX."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.system.disks import alters
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, assigns, changes, each, manages
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

PROGRAMS: dict[str, Program] = {
    # The BSDs: disks
    "gpart gmirror gstripe gconcat graid graid3 glabel gjournal gmultipath gvinum gbde": manages("backup"),
    "geli": manages("backup|attach"),
    "geom": manages(nouns=1),
    "camcontrol": changes("format|sanitize|fwdownload|stop|reset, security -e|-h|-s|-d, hpa -s"),
    "nvmecontrol": changes("format|sanitize|reset|firmware, ns delete|detach|create"),
    "disklabel bsdlabel": changes("-w|-e|-E|-R|-B", unless="-n", effect=alters),
    "growfs tunefs": changes("*", unless="-N|-p", effect=alters),
    "bioctl": changes("-d|-c|-O|-R|-P|-H"),
    "mdconfig vnconfig": changes("-d|-u", unless="-l"),
    "swapctl": changes("-a|-A|-d|-U|-c"),
    "boot0cfg installboot installgrub nextboot": changes(ANY_ARGUMENT, unless="-n"),
    "hammer2": changes("pfs-delete|destroy*|cleanup", value_options="-s", effect=Kind.DESTROY),
    # The BSDs: the system
    "bectl beadm": manages("create|mount"),
    "rcctl": manages(),
    "sysrc kenv": each(assigns, changes("-x|-u")),
    "kldload kldunload modload modunload": changes(ANY_ARGUMENT),
    "pw": changes(
        "useradd|userdel|usermod|groupadd|groupdel|groupmod|lock|unlock, user|group add|del|mod",
        unless="-N",
        value_options="-V -R",
    ),
    "rmuser chpass pwd_mkdb": changes(unless="-C"),
    "freebsd-update": changes("... install|rollback|upgrade"),
    "etcupdate": changes(unless="status|diff|build, -n"),
    "fw_update": changes("-d", unless="-n"),
    "portmaster": changes("-e|-s", unless="-n"),
    "poudriere": changes("jail|ports -d|-k, pkgclean", unless="-n"),
    "syspatch": changes(unless="-c|-l"),
    "ipfw dnctl": changes("*", unless="list|show, ... list|show|info, -n"),
    "ipf ipnat": changes("-F|-f|-D|-E|-C|-r", unless="-n"),
    "npfctl": manages(),
    "jail": changes("-r|-R|-m"),
    "iocage bastille ezjail-admin": manages("fetch|bootstrap|df|snaplist|snapshot|start|create|console"),
    "bhyvectl": changes("--destroy|--force-*"),
    # Solaris and illumos
    "svcadm": changes("*"),
    "svccfg": changes("delete|del*|set*|add*|import|apply|revert|refresh", value_options="-s -f"),
    "zoneadm": manages(value_options="-z -u -R"),
    "zonecfg": changes("*, -f", unless="info|export|verify|help", value_options="-z -f"),
    "dladm ipadm flowadm bootadm ldm": manages("scan-wifi|ls-*"),
    "routeadm inetadm": changes("-e|-d|-m|-M|-s|-u"),
    "cfgadm": changes("-c|-x"),
    "fmadm": changes("repair*|replaced|acquit|reset|rotate|unload"),
    "dumpadm coreadm": changes("-c|-d|-g|-i|-n|-s|-u"),
    "psradm": changes("-f|-n|-i|-F"),
    "eeprom": assigns,
    "metaclear metadetach metainit metareplace ludelete luactivate rem_drv patchrm fmthard uadmin": changes(),
    "roleadd roledel rolemod projdel unshareall": changes(),
    "metadb": changes("-a|-d"),
    "swap": mostly_unlisted({"-a|-d": Kind.SYSTEM}),
    # AIX
    """rmlv rmlvcopy rmfs rmdev rmps rmgroup rmitab rmssys rmwpar rmvdev reducevg exportvg varyoffvg
    unmirrorvg mklv mkvg crfs chfs chlv chvg chpv chps chdev extendvg migratepv""": changes(),
    """stopsrc stopwpar chuser chgroup mkuser chsec pwdadm chitab bosboot alt_disk_copy alt_rootvg_op
    odmdelete odmchange errclear mktcpip""": changes(),
    "bootlist": changes("*", value_options="-m"),
    "installp": changes("-u|-r|-C", unless="-p", value_options="-d"),
    "emgr": changes("-r", unless="-p"),
    "vmo ioo schedo nfso": each(assigns, changes("-d|-D")),
    "chsysstate rmsyscfg chsyscfg chhwres": changes(effect=Kind.REMOTE_CHANGE),
    # Veritas
    "vxdg vxassist vxedit vxvol vxplex vxdisk": manages(
        "free|maxsize|maxgrow|path|scandisks", value_options="-g -o"
    ),
    "vxdiskunsetup vxdisksetup hastop": changes(),
}
