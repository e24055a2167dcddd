"""Services, power, users, the network and the settings of this machine, on Linux and macOS."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import asks_for_help, does
from gatepost.effects.programs.subcommands import is_rehearsal, subcommand_places
from gatepost.effects.programs.verbs import cli
from gatepost.shell.values import show_command

_QUERIES = frozenset(
    """list ls show status get print query info read cat help version is dump check test monitor export find
    search describe logs jlist prettylist ps top introspect tree inspect blame procinfo domains""".split()
)


def _change(call: Call) -> None:
    call.add(Kind.SYSTEM, show_command(call.argv))


def _manager(takes: str = "", *, nouns: int = 0, also_reads: str = "") -> Program:
    """Every verb but a query changes the machine. The verb may follow up to `nouns` other words."""

    def program(call: Call) -> None:
        words = Options(call.arguments, takes).operands
        reading = _QUERIES.union(also_reads.split())
        is_query = any(word.partition("-")[0] in reading or word in reading for word in words[: nouns + 1])
        if len(words) > nouns and not is_query and not is_rehearsal(call.arguments):
            _change(call)

    return program


def _changes_with(words: str, *, prefixes: str = "") -> Program:
    def program(call: Call) -> None:
        given = {*call.arguments, *(name for name, _ in Options(call.arguments).given)}
        starts = tuple(prefixes.split())
        if not given.isdisjoint(words.split()) or any(word.startswith(starts) for word in call.arguments):
            _change(call)

    return program


def _changes_with_operands(takes: str = "", *, unless: str = "") -> Program:
    def program(call: Call) -> None:
        options = Options(call.arguments, takes)
        if options.operands and not options.has(unless) and not asks_for_help(call):
            _change(call)

    return program


def _crontab(call: Call) -> None:
    options = Options(call.arguments, "-u")
    if options.has("-r") or not (options.has("-l -T -V") or asks_for_help(call)):
        call.add(Kind.SYSTEM, "crontab", "replace or remove the user's scheduled jobs")


def _at(call: Call) -> None:
    if call.arguments and not Options(call.arguments).has("-l -c -V"):
        call.add(Kind.SYSTEM, show_command(call.argv), "schedule a command that will run outside the gate")
    if call.stdin is not None:
        call.run(["sh"])


def _sysctl(call: Call) -> None:
    if any("=" in word or word in ("-p", "--system", "--load") for word in call.arguments):
        _change(call)


def _ifconfig(call: Call) -> None:
    if len(subcommand_places(call.arguments, switches="-a -l -s")) > 1:
        _change(call)


def _enters(call: Call) -> str:
    """chroot and nsenter need root, and reach another system's files and processes."""
    call.add(Kind.PRIVILEGE, show_command(call.argv))
    words = Options(call.arguments, "-t --target -S -G", in_order=True).operands
    return call.run(words[call.name != "nsenter" :])


_FIREWALL_CHANGES = "-A -D -F -I -N -P -R -X -Z --append --delete --flush --insert --policy --delete-chain"
_packages = cli(
    {
        "remove|purge|erase|uninstall|rm|del|autoremove|autopurge|unlink|zap|untap": Kind.SYSTEM,
        "dist-upgrade|full-upgrade|distro-sync|downgrade|disable|revert": Kind.SYSTEM,
        "services start|stop|restart|kill|run": Kind.SYSTEM,
        "history undo|rollback": Kind.SYSTEM,
        "group|module remove": Kind.SYSTEM,
        "shellenv": lambda call, rest: "",
    },
    takes="-o -t -c --option --target-release",
    switches="-s -qq",
    dry_run="-s --just-print --assumeno",
    otherwise=Kind.RUN,
)

PROGRAMS: dict[str, Program] = {
    # Services and power
    "systemctl": _manager("-t -p -n -o -H -M -s --type --property --state", also_reads="daemon-reload"),
    "launchctl supervisorctl loginctl machinectl sv monit rc-update update-rc.d": _manager(
        "-c -s", also_reads="getenv summary"
    ),
    "service rc-service invoke-rc.d": _manager(nouns=1, also_reads="configtest"),
    "pm2 forever": cli(
        {"delete|del|kill|stop|stopall|flush|unstartup|cleardump": Kind.SYSTEM}, otherwise=Kind.RUN
    ),
    "shutdown reboot halt poweroff": does(Kind.SYSTEM, "stop or restart this machine", unless="-c --show"),
    "init telinit kexec": _changes_with("0 1 6 s S -e"),
    "crontab": _crontab,
    "at batch atrm": _at,
    "journalctl": _changes_with("--rotate", prefixes="--vacuum"),
    "dmesg": _changes_with("-c -C --clear --read-clear"),
    # Users
    "useradd userdel usermod adduser deluser groupadd groupdel groupmod delgroup gpasswd": does(Kind.SYSTEM),
    "passwd chpasswd chsh visudo vipw smbpasswd": does(Kind.SYSTEM, unless="-S --status -c --check --list"),
    "chage": does(Kind.SYSTEM, unless="-l --list"),
    "dscl dseditgroup": _changes_with("-delete -create -passwd -append -change delete create passwd edit"),
    "sysadminctl": _changes_with("-deleteUser -addUser -resetPasswordFor -newPassword"),
    "chroot arch-chroot nsenter": _enters,
    # The network
    "iptables ip6tables ebtables arptables iptables-legacy iptables-nft": _changes_with(_FIREWALL_CHANGES),
    "iptables-restore ip6tables-restore ifdown ifup": does(Kind.SYSTEM),
    "nft ufw": _manager(also_reads="app"),
    "firewall-cmd": _changes_with("--reload --panic-on", prefixes="--add --remove --set --delete --complete"),
    "ipvsadm conntrack auditctl": _changes_with("-C -D -F -d -e --clear --flush", prefixes="--delete"),
    "ethtool": _changes_with("-s -K -G -r --change"),
    "fail2ban-client": _changes_with("stop restart reload set unban"),
    "semanage": _changes_with("-a -d -m -D --add --delete --modify"),
    "logrotate": _changes_with_operands("-s --state", unless="-d --debug"),
    "pfctl": _changes_with("-d -e -f -F"),
    "ip route tc bridge nmcli ipset": _changes_with(
        "add del delete set flush replace change down off modify destroy"
    ),
    "ifconfig": _ifconfig,
    "networksetup systemsetup scutil": _changes_with("--set", prefixes="-set -remove -delete"),
    "wg-quick netplan": _changes_with("up down apply"),
    # The kernel, mounts and settings
    "sysctl": _sysctl,
    "modprobe rmmod insmod swapon setenforce hostname": _changes_with_operands(unless="-n --dry-run --show"),
    "swapoff umount grub-install update-grub flashrom": does(Kind.SYSTEM),
    "ipcrm": does(Kind.SYSTEM),
    "ipmitool racadm": _changes_with(
        "off cycle reset soft clear delete set powerdown powercycle hardreset racreset "
        "racresetcfg systemerase"
    ),
    "mount": _changes_with_operands("-t -o"),
    "hostnamectl timedatectl localectl": _changes_with("", prefixes="set-"),
    "update-alternatives": _changes_with("--set --install --remove --remove-all --config"),
    "efibootmgr": _changes_with("-B -c -o --delete-bootnum"),
    "defaults gsettings dconf": _changes_with("write delete import set reset reset-recursively"),
    "csrutil spctl fdesetup": _changes_with("disable enable clear --master-disable --global-disable remove"),
    "tmutil": _changes_with("disable", prefixes="delete thin remove"),
    "mdutil": _changes_with("-E -X -i -d"),
    "nvram": _changes_with("-c -d"),
    "tccutil": _changes_with("reset"),
    "pmset": _changes_with("-a -b -c sleepnow"),
    # System packages: installing one is installing a dependency
    "apt apt-get aptitude dnf yum microdnf zypper apk brew port snap flatpak pkg": _packages,
    "dpkg": _changes_with("-r -P --remove --purge"),
    "rpm": _changes_with("-e --erase"),
    "pacman yay paru": _changes_with("-R --remove"),
    "nix-collect-garbage": _changes_with("-d --delete-old --delete-older-than"),
}
