"""The package managers of operating systems. Installing is adding a dependency; removing is not."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.administration import changes, each, manages
from gatepost.effects.handlers.builders.entries import does_with
from gatepost.effects.handlers.builders.runners import manager
from gatepost.effects.handlers.builders.verbs import Meaning, note
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_REMOVES = "remove|remove-*|purge|erase|uninstall|rm|del|delete|autoremove|auto-remove|autopurge|autoerase"
_REPLACES = "dist-upgrade|full-upgrade|distro-sync|downgrade"


def _packages(also: str = "", value_options: str = "", dry_run: str = "") -> Program:
    """The usages in `also` change the system too."""
    return manager({f"{_REMOVES}|{_REPLACES}{also and ', '}{also}": Kind.SYSTEM}, value_options, dry_run)


def _apt_install(call: Call, rest: list[str]) -> None:
    """`name-` asks for its removal."""
    removes = any(word.endswith("-") and word[0] != "-" for word in rest)
    note(call, Kind.SYSTEM if removes else Kind.RUN)


def _nix_shell(call: Call, rest: list[str]) -> str | None:
    call.add(Kind.RUN, call.name)
    start = next((n for n, word in enumerate(rest, 1) if word in ("-c", "--command")), len(rest))
    return call.run(rest[start:])


def _nix_run(call: Call, rest: list[str]) -> str | None:
    """`nixpkgs#name` is most often the program of that name."""
    call.add(Kind.RUN, call.name)
    name = next((word.partition("#")[2] for word in rest if word.startswith("nixpkgs#")), "")
    return call.run([name, *rest[rest.index("--") + 1 :]]) if name and "--" in rest else None


_BREW: dict[str, Meaning] = {
    f"{_REMOVES}|unlink|zap|untap, cask uninstall|zap": Kind.SYSTEM,
    "services start|stop|restart|reload|kill|run": Kind.SYSTEM,
    "bundle cleanup -f|--force, bundle --cleanup|--zap": Kind.SYSTEM,
    "shellenv": lambda call, rest: "",
}
_DNF_CHANGES = """history undo|rollback|redo, group|groups|grp|module remove|erase, groupremove|grouperase,
    module reset|disable|switch-to, system-upgrade|offline|offline-upgrade reboot, swap|dsync|dg,
    config-manager --set-disabled|--disable"""
_ZYPPER_CHANGES = "dup|rr|rs|removerepo|removeservice|purge-kernels, modifyrepo|mr -d|--disable"
_SNAP_CHANGES = "disable|enable|revert|stop|restart|forget|restore|disconnect|set|unset|remodel|reboot"

PROGRAMS: dict[str, Program] = {
    # Debian
    "apt apt-get aptitude apt-fast nala": manager(
        {f"{_REMOVES}|{_REPLACES}, history undo|clear": Kind.SYSTEM, "install": _apt_install},
        "-o -t -c --option --target-release",
        "-s --just-print --no-act --recon --assume-no",
    ),
    "dpkg": changes(
        "-r|-P|--remove*|--purge|--clear-selections|--set-selections|--clear-avail", unless="--no-act"
    ),
    "apt-key": changes("del|remove|add, adv --recv*"),
    "add-apt-repository apt-add-repository": changes("-r|--remove"),
    "dpkg-divert dpkg-statoverride": changes("*", unless="--list*|--truename|--test"),
    "dpkg-reconfigure ppa-purge": changes("*, -a|--all"),
    "do-release-upgrade": changes(unless="-c|--check-dist-upgrade-only"),
    "tasksel deb-get": _packages(),
    "pro ua": mostly_unlisted({"detach|disable": Kind.SYSTEM}),
    # Red Hat and SUSE
    "dnf yum microdnf tdnf": _packages(_DNF_CHANGES, "-c -x --repo --enablerepo --disablerepo", "--assumeno"),
    "rpm rpmkeys": changes(
        "-e|--erase|--rebuilddb|--initdb|--delete|--restore|--setperms|--oldpackage", unless="-q|--test"
    ),
    "package-cleanup": changes("--oldkernels|--cleandupes"),
    "yum-config-manager": changes("--disable"),
    "subscription-manager": changes("unregister|remove|clean|unsubscribe, repos --disable"),
    "SUSEConnect suseconnect": changes("-d|--de-register|--cleanup"),
    "leapp convert2rhel": changes(unless="preupgrade|analyze|answer|list-runs"),
    "zypper": _packages(_ZYPPER_CHANGES, "-c -R --root", "-D"),
    "urpme urpmi.removemedia": changes(unless="--test"),
    # Arch
    "pacman yay yaourt paru pikaur trizen aurman pacaur aura shelly": changes(
        "-R|--remove, -Y -c, -O -j", unless="-p|--print|-h"
    ),
    "pacman-key": changes("-d|--delete|--init|--lsign-key"),
    "pamac": _packages(dry_run="-d"),
    "mhwd mhwd-kernel": changes("-r|--remove, ... rmc"),
    "pacstrap archinstall setup-alpine setup-disk nixos-install bsdinstall": changes(),
    # Other distributions
    "apk": _packages(value_options="-p -X --root --repository", dry_run="-s"),
    "emerge": changes("-C|-c|-P|--unmerge|--depclean|--prune|--rage-clean|--deselect", unless="-p"),
    "eclean-kernel": changes(unless="-p|-l|--list-kernels"),
    "xbps-remove": changes("*, -o|--remove-orphans", unless="-n"),
    "pkgrm": changes(),
    "removepkg pkg_delete pkg_deinstall": changes(unless="-n|-warn|--warn|-copy|--copy", bundles=False),
    "slackpkg sbopkg prt-get": _packages("clean-system"),
    "slapt-get pacstall": changes("--remove*|-R|--dist-upgrade", unless="-s"),
    "opkg": _packages(dry_run="--noaction"),
    "pkgin": _packages("ar", dry_run="-n"),
    "eopkg": _packages("rmf|rmo|rr, history -t|--takeback", dry_run="-n"),
    "swupd": _packages("bundle-remove|repair"),
    "pkcon oma": _packages(),
    "pikman": _packages("r"),
    "owut": changes("upgrade|install"),
    "lbu": changes("revert"),
    "synopkg": _packages("stop|restart"),
    "pkg": _packages("set|change-variant|change-facet|unset-publisher|revert", "-j -c -r -R -o", "-n -nv"),
    # Images and generations
    "rpm-ostree": changes(
        "uninstall|remove|override|rebase|rollback|reset|deploy|cleanup|initramfs, kargs -*, -r|--reboot"
    ),
    "ostree": mostly_unlisted({"admin undeploy|deploy|switch|cleanup|unlock|upgrade": Kind.SYSTEM}),
    "bootc abroot": changes(
        "switch|rollback|install|edit|upgrade|update|usr-overlay, pkg remove", unless="--check*"
    ),
    "transactional-update": manages(),
    "updatectl": changes("update|vacuum"),
    "nixos-rebuild darwin-rebuild": does_with("switch boot test --rollback", Kind.REMOTE_CHANGE),
    "home-manager": mostly_unlisted({"switch": Kind.SYSTEM}, dry_run="-n"),
    "nix": manager(
        {
            "profile remove|rollback|wipe-history, store delete": Kind.SYSTEM,
            "develop|shell": _nix_shell,
            "run": _nix_run,
        }
    ),
    "nix-env": changes("-e|-G|--uninstall|--delete-generations|--rollback|--switch-generation|--remove-all"),
    "nix-store": changes("--delete"),
    "nix-channel": changes("--remove|--rollback"),
    "nix-collect-garbage": changes("-d|--delete-old|--delete-older-than"),
    "nh": mostly_unlisted({"clean, os|darwin|home switch|boot|test|rollback": Kind.SYSTEM}, dry_run="-n"),
    "guix": mostly_unlisted(
        {
            "package -r|-d|-S|--remove|--delete-generations|--roll-back|--switch-generation": Kind.SYSTEM,
            "system|home reconfigure|roll-back|switch-generation|delete-generations|init": Kind.SYSTEM,
            "gc -d|-D|--delete-generations|--delete": Kind.SYSTEM,
            "gc": Kind.RUN,
        }
    ),
    # Applications
    "snap": _packages(_SNAP_CHANGES),
    "flatpak": each(
        _packages("remote-delete|permission-reset|permission-remove"), changes("kill", effect=Kind.KILL)
    ),
    "brew": manager(_BREW, dry_run="-n"),
    "port": _packages("deactivate|reclaim|unload|load|reload", "-D", "-y"),
    "fink mas": _packages(),
    "winget scoop": _packages("source remove|reset"),
}
