"""Power, the clock, the kernel, scheduled jobs, logs, printers and the settings of this machine."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, assigns, changes, each, manages
from gatepost.effects.handlers.builders.entries import asks_for_help, does
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.shell.values import show_command

_GUARDING_SETTINGS = ("lock", "screensaver", "proxy", "privacy", "session", "power", "remote")
_POWER_METHODS = ("PowerOff", "Reboot", "Halt", "Suspend", "Hibernate", "Shutdown", "Logout")
_UNIT_METHODS = ("StopUnit", "RestartUnit", "KillUnit", "DisableUnit", "MaskUnit", "Terminate", "DeleteUser")


def _crontab(call: Call) -> None:
    options = Options(call.arguments, "-u")
    if options.has("-r") or not (options.has("-l -T -V") or asks_for_help(call)):
        call.add(Kind.SYSTEM, call.name, "replace or remove the user's scheduled jobs")


def _at(call: Call) -> None:
    if call.arguments and not Options(call.arguments).has("-l -c -V --help"):
        call.add(Kind.SYSTEM, show_command(call.argv), "schedule a command that will run outside the gate")
    if call.stdin is not None:
        call.run(["sh"])


def _sets_a_preference(call: Call) -> None:
    """The desktop's looks are trivially put back. Its locks, proxies and power rules guard something."""
    if any(setting in word for word in call.arguments[:3] for setting in _GUARDING_SETTINGS):
        note(call, Kind.SYSTEM)


def _calls_the_bus(call: Call) -> None:
    if any(word.rpartition(".")[2].startswith(_POWER_METHODS + _UNIT_METHODS) for word in call.arguments):
        note(call, Kind.SYSTEM)


def _enters(call: Call) -> str:
    """These need root, and reach another system's files and processes."""
    if asks_for_help(call):
        return ""
    call.add(Kind.PRIVILEGE, show_command(call.argv))
    words = Options(call.arguments, "-t --target -S -G", in_order=True).operands
    return call.run(words[call.name != "nsenter" :])


PROGRAMS: dict[str, Program] = {
    # Power and sessions
    "shutdown reboot halt poweroff fasthalt": does(
        Kind.SYSTEM, "stop or restart this machine", unless="-c -k --show -w --wtmp-only /a /?"
    ),
    "init telinit runit-init": changes("0|1|2|3|4|5|6|s|S"),
    "kexec": changes(ANY_ARGUMENT, unless="-S|--status|-v"),
    "pm-suspend pm-hibernate pm-suspend-hybrid s2ram s2disk zzz acpiconf": changes(unless="-i"),
    "gnome-session-quit xfce4-session-logout cinnamon-session-quit": changes(),
    "gdm-stop gdm-restart gdm-safe-restart": changes(),
    "ctrlaltdel": changes("hard|soft"),
    "rtcwake": changes(unless="-n|--list-modes|-m=show|--mode=show|-m=no|--mode=no"),
    "dbus-send gdbus busctl qdbus": _calls_the_bus,
    "upsmon upsdrvctl apcupsd": changes("-c=fsd|-c=stop|--killpower|--hibernate|--power-off, shutdown|stop"),
    "upscmd upsrw": changes("* *, -s", unless="-l", value_options="-u -p"),
    "tuned-adm": changes("profile *, off|auto_profile"),
    "tlp": changes("setcharge|discharge|recalibrate"),
    "cpupower": changes("frequency-set|idle-set|set", value_options="-c --cpu"),
    "nvpmodel": changes("-m"),
    "cpufreq-set wrmsr": changes(),
    # The clock
    "hwclock": changes("-w|-s|-a|--systohc|--hctosys|--set|--adjust|--systz|--setepoch|--param-set"),
    "ntpdate": changes("*", unless="-q|-d"),
    "rdate": changes("*", unless="-p"),
    "sntp htpdate": changes("-s|-S|-a"),
    "ntpd chronyd": changes("-q|-g|--quit|--panicgate"),
    "chronyc": changes(
        "makestep|settime|offline|delete|add|shutdown|reset|allow|deny", value_options="-h -p"
    ),
    # The kernel
    "sysctl": each(assigns, changes("-p|-f|--system|--load")),
    "modprobe rmmod insmod": changes(
        "*", unless="-n|-c|-D|-R|--show*|--resolve-alias|--dump-modversions", value_options="-S -d -C"
    ),
    "dkms": changes("remove|uninstall|unbuild|install|autoinstall"),
    "kpatch canonical-livepatch": changes("load|unload|install|uninstall|enable|disable"),
    "cpuctl": changes("offline|online|nointr|ucode"),
    "kdumpctl kdump-config": changes("stop|restart|unload|reset-crashkernel"),
    "mknod": changes("* b|c|u", value_options="-m"),
    "bpftool": changes("* detach|attach|delete|update|load*|unregister|freeze"),
    "chcpu chmem": changes("-d|-e|-g|-c|-p|--disable|--enable|--deconfigure|--configure|--dispatch"),
    "udevadm": changes(
        "trigger, control --exit|-e|--stop-exec-queue|-s, info -c|--cleanup-db", unless="trigger -n"
    ),
    "hugeadm": changes("--pool-pages-*|--create-*|--set-*|--thp-*"),
    "driverctl": manages(value_options="-b"),
    "setpci": assigns,
    "cgdelete cgclear cgset ipcrm": changes(),
    "keyctl": each(
        changes("clear|purge|revoke|unlink|invalidate|update|pupdate|setperm", effect=Kind.DESTROY),
        changes("print|pipe|read", effect=Kind.SECRET),
    ),
    "chroot arch-chroot artix-chroot manjaro-chroot nsenter jexec zlogin": _enters,
    "pivot_root switch_root": changes("*"),
    # Scheduled jobs
    "crontab fcrontab incrontab": _crontab,
    "at batch atrm": _at,
    "anacron": changes(unless="-T"),
    # Logs and auditing
    "journalctl": changes("--rotate|--vacuum*|--setup-keys", bundles=False),
    "dmesg": changes(
        "-c|-C|-D|-n|--clear|--read-clear|--console-off|--console-level", value_options="-l -f -F"
    ),
    "logrotate": changes("*", unless="-d|--debug", value_options="-s --state"),
    "savelog": changes("*"),
    "newsyslog": changes(unless="-n"),
    "auditctl": changes("-a|-A|-d|-D|-e|-w|-W|-R|-b|-f|-r|--signal", value_options="-k -F -S -p -m"),
    "augenrules": changes(unless="--check"),
    "accton": changes(),
    "aide": changes("-i|-u|--init|--update", value_options="-c"),
    "vnstat": changes("--remove|--delete|--reset", effect=Kind.DESTROY),
    "abrt-cli abrt": mostly_unlisted({"rm|remove": Kind.DESTROY}),
    # Printers
    "lpadmin cupsdisable cupsreject cupsenable cupsaccept lpmove": changes(ANY_ARGUMENT),
    "cupsctl": each(assigns, changes("--remote*|--no-*|--share*|--user*|--debug*")),
    "cancel": changes("*, -a|-x|-u", effect=Kind.DESTROY),
    "lprm": does(Kind.REMOTE_CHANGE),
    "lpc": manages(),
    # Names, locales and defaults
    "hostname domainname nisdomainname ypdomainname": changes("*, -F|--file"),
    "hostnamectl timedatectl localectl": changes(
        "set-*|revert, hostname|icon-name|chassis|deployment|location|ntp-servers *",
        value_options="-H -M -p --host --machine --property",
    ),
    "update-alternatives alternatives": changes("--set*|--install|--remove*|--config|--auto|--all"),
    "update-java-alternatives archlinux-java": changes("-s|--set|-a|--auto, set|unset|fix"),
    "eselect": changes("* set|enable|disable|remove|unset"),
    "update-ca-certificates update-ca-trust update-locale sys-unconfig": changes(unless="check"),
    "update-crypto-policies fips-mode-setup": changes("--set|--enable|--disable"),
    "trust": mostly_unlisted({"anchor": Kind.SYSTEM}),
    "systemd-firstboot systemd-machine-id-setup systemd-sysusers": changes(unless="--cat-config|--tldr"),
    "etckeeper": mostly_unlisted({"uninit": Kind.DESTROY}),
    "prime-select": changes("*", unless="query"),
    "systemd-tmpfiles": changes("--remove|--clean|--purge", effect=Kind.DESTROY),
    "raspi-config": changes("nonint do_*, --expand-rootfs"),
    "uci": changes(
        "set|add|add_list|del_list|delete|rename|commit|import|batch|reorder", value_options="-c -p -P"
    ),
    "gsettings dconf": each(
        changes("reset-recursively|load, reset -f"), changes("set|write|reset", effect=_sets_a_preference)
    ),
}
