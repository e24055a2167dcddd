"""Programs that format and partition disks. On an image file they only overwrite that file."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import asks_for_help, does, inert, wraps
from gatepost.effects.programs.subcommands import is_rehearsal
from gatepost.shell.values import is_known, show, show_command

_FILE_SYSTEMS = "ext2 ext3 ext4 xfs btrfs vfat fat msdos exfat ntfs f2fs minix hfsplus bcachefs jfs udf"


def _formats(*, unless: str = "", only_with: str = "") -> Program:
    def program(call: Call) -> None:
        words = {*call.arguments, *(name for name, _ in Options(call.arguments).given)}
        if not words or asks_for_help(call) or words.intersection(unless.split()):
            return
        if only_with and words.isdisjoint(only_with.split()):
            return
        devices = [word for word in call.arguments if word.startswith("/dev/") or not is_known(word)]
        images = [word for word in call.arguments if word[0:1] != "-" and ("/" in word or "." in word)]
        if not images and call.overlay.exists(call.path(call.arguments[-1])):
            images = [call.arguments[-1]]
        if devices or not images:
            call.add(Kind.WIPE_DEVICE, show(devices[0]) if devices else show_command(call.argv))
        else:
            call.affect(Kind.OVERWRITE, *images)

    return program


def _also(program: Program, changes: str) -> Program:
    """Any of the words in `changes` alters or loses a volume, short of wiping a disk."""

    def entry(call: Call) -> None:
        program(call)
        if not set(changes.split()).isdisjoint(call.arguments) and not is_rehearsal(call.arguments, "-n -nv"):
            call.add(
                Kind.SYSTEM, show_command(call.argv), f"change or destroy a volume: {show_command(call.argv)}"
            )

    return entry


PROGRAMS: dict[str, Program] = {
    " ".join(f"mkfs.{name}" for name in _FILE_SYSTEMS.split()): _formats(unless="-V"),
    "mkfs mke2fs mkswap mkdosfs mkntfs newfs newfs_apfs newfs_hfs newfs_msdos blkdiscard": _formats(
        unless="-V"
    ),
    "wipefs": _formats(only_with="-a --all -o --offset", unless="-n --no-act"),
    "fdisk sfdisk cfdisk gdisk": _formats(unless="-l --list -d --dump -s -J --json -n --no-act"),
    "sgdisk": _formats(
        only_with="-Z -z -o -d -n -g --zap --zap-all --clear --delete --new", unless="-P --pretend"
    ),
    "parted": _formats(only_with="mklabel mktable mkpart rm resizepart"),
    "badblocks": _formats(only_with="-w"),
    "nvme": _formats(only_with="format sanitize delete-ns write write-zeroes"),
    "hdparm": _formats(
        only_with="--security-erase --security-erase-enhanced --trim-sector-ranges --write-sector"
    ),
    "cryptsetup": _also(
        _formats(only_with="luksFormat luksErase erase"),
        "luksRemoveKey luksKillSlot close luksClose reencrypt",
    ),
    "diskutil": _also(
        _formats(only_with="eraseDisk eraseVolume partitionDisk zeroDisk randomDisk secureErase reformat"),
        "deleteVolume deleteContainer deleteSnapshot resizeContainer resizeVolume unmount unmountDisk eject",
    ),
    "zfs zpool": _also(
        inert, "destroy rollback remove detach offline export labelclear create replace split -F"
    ),
    "btrfs": _also(inert, "delete del remove resize replace --repair zero-log"),
    "mdadm": _also(inert, "--stop -S --remove -r --fail -f --zero-superblock --create -C --grow -G"),
    "dmsetup": _also(inert, "remove remove_all wipe_table clear suspend load reload create"),
    "losetup": _also(inert, "-d -D --detach --detach-all"),
    "lvm": wraps(),
    "lvremove vgremove pvremove lvreduce vgreduce lvresize pvcreate pvmove lvconvert": does(
        Kind.SYSTEM, unless="-t --test"
    ),
    "resize2fs tune2fs xfs_repair fsck e2fsck": does(Kind.SYSTEM, unless="-n -N -l -P"),
    "asr": _also(inert, "restore"),
    "nbd-client": _also(inert, "-d"),
}
