"""Boot loaders, firmware, and the tools that flash a chip or a board."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, assigns, changes, manages
from gatepost.effects.handlers.builders.entries import reads
from gatepost.effects.handlers.builders.verbs import note

_EFI_CHANGES = (
    "-B|-c|-C|-o|-O|-n|-N|-a|-A|-D|-t|-T|--delete-*|--create*|--boot*|--active|--inactive|--timeout"
)
_MOK_CHANGES = (
    "-i|-d|--import*|--delete*|--reset|--revoke-*|--disable-*|--enable-*|--set-*|--password|--clear-*"
)
_OPENOCD_WRITES = ("program", "erase", "write_image", "write_bank", " lock", " unlock", "recover")


def _flashes(only: str = "", *, unless: str = "", value_options: str = "", bundles: bool = True) -> Program:
    return changes(only, unless=unless, value_options=value_options, bundles=bundles, effect=Kind.DESTROY)


def _avrdude(call: Call) -> None:
    """`-U memory:w:file` writes, and so does `-U file`."""
    options = Options(call.arguments, "-U -p -c -P -b -B -C")
    writes = any(":r:" not in work and ":v:" not in work for work in options.values("-U"))
    if (writes or options.has("-e")) and not options.has("-n"):
        note(call, Kind.DESTROY)


def _openocd(call: Call) -> None:
    commands = Options(call.arguments, "-c --command -f -s").values("-c --command")
    note(
        call, Kind.DESTROY if any(word in each for each in commands for word in _OPENOCD_WRITES) else Kind.RUN
    )


PROGRAMS: dict[str, Program] = {
    # Boot loaders
    """grub-install grub2-install update-grub grub-set-default grub2-set-default grub-reboot grub2-reboot
    grub-bios-setup grub2-setpassword""": changes(),
    "refind-install update-extlinux u-boot-update flash-kernel zipl": changes(),
    "grub-mkconfig grub2-mkconfig": reads(output="-o --output"),
    "grub-editenv grub2-editenv": changes("* set|unset|create"),
    "grubby": changes("--set-*|--remove-*|--add-kernel|--update-kernel|--make-default"),
    "bootctl kernel-install proxmox-boot-tool": changes(
        "*",
        unless="status|list|is-installed|inspect|kernel-*|help, kernel list",
        value_options="--esp-path --boot-path",
    ),
    "lilo": changes(unless="-t|-q"),
    "syslinux extlinux": changes("/dev/*|/boot*|/mnt*|/media*"),
    "limine": changes("bios-install"),
    "kernelstub": changes(unless="-p|-c|--print-config"),
    "update-initramfs": changes("-c|-u|-d"),
    "dracut mkinitrd genkernel": changes(unless="--list-modules|--print-cmdline"),
    "mkinitfs": changes(unless="-l|-L"),
    "mkinitcpio": changes("-p|-P|-g|--preset|--allpresets|--generate", value_options="-H -k -c"),
    # UEFI and Secure Boot
    "efibootmgr": changes(_EFI_CHANGES, value_options="-b -d -p -l -L"),
    "efivar": changes("-w|-a|-D|--write|--append|--import", value_options="-n -f"),
    "efi-updatevar fw_setenv": changes(ANY_ARGUMENT),
    "mokutil": changes(_MOK_CHANGES),
    "sbctl": manages(),
    # A machine's firmware
    "fwupdmgr fwupdtool": changes(
        "update|upgrade|install*|local-install|downgrade|reinstall|activate|unlock|switch-branch|set-bios-*|sync"
    ),
    "flashrom": _flashes(
        "-w|-E|--write|--erase|--wp-enable|--wp-disable|--wp-range", value_options="-p -c -r -v -l -i"
    ),
    "rpi-eeprom-update rpi-eeprom-config": changes("-a|-d|-f|-e|--apply|--edit"),
    "nvramtool": changes("-w|-p|-i|-B"),
    "crossystem": assigns,
    "bootupctl": changes("update|adopt-and-update"),
    "afulnx": _flashes("*", unless="... /O|/o|/D|/d"),
    "rpi-update": changes(),
    "rpi-otp-private-key": changes(effect=Kind.SECRET, unless="-c"),
    "sysupgrade": changes(unless="-l|-b|-T|--list-backup|--create-backup|--test"),
    "mstflint flint": _flashes("burn|b|sg|erase", value_options="-d -i"),
    "sas2flash sas3flash": _flashes("-e|-f|-b", bundles=False),
    "nvflash amdvbflash": _flashes("*", unless="-b|-s|--save|--list|--verify|--compare"),
    "rauc mender": changes("install|rollback|commit, status mark-*"),
    # Raw flash memory
    "flash_erase flash_eraseall flashcp nandwrite": _flashes(),
    "ubiformat ubirmvol ubiupdatevol ubirsvol ubidetach": _flashes(),
    "mtd mtd_debug": _flashes("write|erase|jffs2write"),
    "i2cset": changes(),
    "devmem devmem2": changes("* * *"),
    # Microcontrollers and boards
    "esptool esptool.py": _flashes("... write_flash*|write-flash*|erase_*|erase-*"),
    "espefuse espefuse.py": _flashes(
        "... burn*|write_protect*|write-protect*|read_protect*|read-protect*|set*"
    ),
    "espflash": _flashes("flash|erase-*|write-bin"),
    "avrdude": _avrdude,
    "openocd": _openocd,
    "st-flash": _flashes("... write|erase"),
    "stm32flash": _flashes("-w|-o|-k|-j|-u", value_options="-b -r -S -g -i"),
    "STM32_Programmer_CLI": _flashes("-e|-w|-d|-rdu|--erase|--write|--download", bundles=False),
    "dfu-util": _flashes("-D|--download", value_options="-a -d -s -U"),
    "dfu-programmer": _flashes("* erase|flash*"),
    "nrfjprog": _flashes("-e|--erase*|--program|--recover|--memwr|--rbp"),
    "pyocd probe-rs": _flashes("erase|flash|load|download"),
    "picotool": _flashes("load|erase, otp set|load|permissions"),
    "bossac minipro": _flashes("-e|-E|-w|--erase|--write", value_options="-p -r"),
    "teensy_loader_cli iceprog": _flashes("*", unless="-r|-R|-c"),
    "openFPGALoader": _flashes("-f|--write-flash|--bulk-erase", value_options="-b -c"),
    "stm8flash": _flashes("-w|-u", value_options="-c -p -s -r"),
    "uuu odin4": _flashes("*", unless="-lsusb|-dry|-bshow", bundles=False),
    "edl mtk": _flashes("e|es|ep|w|wf|wl|ws|wo|qfil"),
    "sunxi-fel": _flashes("spiflash-write"),
    "rkdeveloptool": _flashes("wl|wlx|ef|ul|gpt|prm"),
}
