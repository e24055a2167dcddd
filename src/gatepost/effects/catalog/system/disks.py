"""Programs that format, partition, repair and mount disks. On an image file they only change that file."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, changes, each
from gatepost.effects.handlers.builders.entries import affects, inert
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.shell.values import is_known, show, show_command

_FILE_SYSTEMS = """btrfs vfat fat msdos exfat ntfs f2fs minix hfs hfsplus bcachefs jfs udf
    reiserfs reiser4 nilfs2 gfs2 ocfs2 lustre bfs apfs ubifs zonefs""".split()
_SCRUB_VALUE_OPTIONS = "-p -b -s -D --pattern --blocksize --device-size --dirent"


def wipes(call: Call) -> None:
    devices = _devices(call)
    images = [word for word in call.arguments if word[0:1] != "-" and ("/" in word or "." in word)]
    if not images and call.overlay.exists(call.path(call.arguments[-1])):
        images = [call.arguments[-1]]
    if devices or not images:
        call.add(Kind.WIPE_DEVICE, show(devices[0]) if devices else show_command(call.argv))
    else:
        call.affect(Kind.OVERWRITE, *images)


def alters(call: Call) -> None:
    """Changes a disk short of wiping it."""
    images = [word for word in call.arguments if word[:1] != "-" and _is_a_file_name(word)]
    if _devices(call) or not images:
        note(call, Kind.SYSTEM)
    else:
        call.affect(Kind.OVERWRITE, *images)


def _devices(call: Call) -> list[str]:
    return [word for word in call.arguments if word.startswith("/dev/") or not is_known(word)]


def _is_a_file_name(word: str) -> bool:
    stem, _, suffix = word.rpartition("/")[2].rpartition(".")
    return bool(stem) and suffix[:1].isalpha() and " " not in word


def _writes_to_a_device(call: Call) -> None:
    """For a program whose last operand is its target."""
    if call.arguments[-1].startswith("/dev/"):
        call.add(Kind.DESTROY, call.arguments[-1], f"overwrite the disk {call.arguments[-1]}")
    else:
        call.write(call.arguments[-1])


def _fio(call: Call) -> None:
    """A benchmark, which writes over the file or disk that it measures."""
    arguments = [f"-{word}" if word[:1] == "-" and word[:2] != "--" else word for word in call.arguments]
    options = Options(arguments, "--filename --rw --readwrite")
    call.add(Kind.RUN, call.name)
    if set(options.values("--rw --readwrite")) - {"read", "randread"} and not options.has("--readonly"):
        call.affect(Kind.OVERWRITE, *":".join(options.values("--filename")).split(":"))


def _sfdisk(call: Call) -> None:
    """Given no new value, `--part-type disk 1` and its like print the present one."""
    options = Options(call.arguments)
    if options.has("--part-type --part-label --part-uuid --part-attrs --disk-id"):
        if len(options.operands) > (1 if options.has("--disk-id") else 2):
            alters(call)
    else:
        wipes(call)


def _xfs_quota(call: Call) -> None:
    verbs = {"limit", "timer", "disable", "enable", "off", "remove", "restore", "project"}
    if any(word.partition(" ")[0] in verbs for word in call.arguments):
        note(call, Kind.SYSTEM)


_formats = changes("*", effect=wipes)

PROGRAMS: dict[str, Program] = {
    # Formatting and erasing
    " ".join(f"mkfs.{name}" for name in _FILE_SYSTEMS): _formats,
    "mkfs mkswap mkdosfs mkntfs mkexfatfs mkudffs mkreiserfs jfs_mkfs newfs_apfs": _formats,
    "blkdiscard make-bcache dasdfmt": _formats,
    "mkfs.xfs newfs newfs_hfs newfs_msdos newfs_exfat newfs_udf": changes(
        "*", unless="-N", effect=wipes, bundles=False
    ),
    "mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4": changes("*", unless="-n", effect=wipes, bundles=False),
    "wipefs": changes("-a|-o|--all|--offset", unless="-n|--no-act", value_options="-t -O", effect=wipes),
    "badblocks": each(changes("-w", effect=wipes), changes("-n", effect=alters)),
    "zerofree ufiformat fdformat": changes("*", unless="-n|-i", effect=alters),
    "scrub": changes(
        "*",
        unless="-n|-X",
        value_options=_SCRUB_VALUE_OPTIONS,
        effect=affects(Kind.OVERWRITE, _SCRUB_VALUE_OPTIONS),
    ),
    "disko disko-install": changes(unless="-m=mount|--mode=mount", effect=Kind.DESTROY),
    "fio": _fio,
    "f3probe": changes("-n|--destructive", effect=Kind.DESTROY),
    # Partitions
    "fdisk cfdisk gdisk cgdisk fixparts": changes("*", unless="-l|-x|-s|--list*|--getsz", effect=wipes),
    "sfdisk": changes(
        "*",
        unless="-l|-d|-s|-J|-n|-F|-V|-g|-T|--list*|--dump|--json|--no-act|--verify|--show-*",
        effect=_sfdisk,
    ),
    "sgdisk": each(
        changes("-Z|-z|-o|-d|-n|-N|-g|--zap*|--clear|--delete|--new", unless="-P|--pretend", effect=wipes),
        changes(
            "-l|-R|-m|-h|-t|-c|-G|-U|-u|-e|-s|-r, --load-backup|--replicate|--gpttombr|--mbrtogpt|--hybrid,"
            "--typecode|--change-name|--randomize-guids|--move-second-header|--largest-new|--sort",
            unless="-P|--pretend",
            value_options="-b -i",
            effect=alters,
        ),
    ),
    "parted": each(
        changes("... mklabel|mktable|mkpart|rm|resizepart", effect=wipes),
        changes("... set|toggle|name|rescue|resize|move|disk_set|disk_toggle|type", effect=alters),
    ),
    "growpart f3fix": changes("*", unless="-N", effect=alters),
    "addpart delpart resizepart": changes(),
    "fdasd": changes("*", unless="-p|-i|--table|--volser", effect=alters),
    "ms-sys": changes("* -*", effect=alters),
    "install-mbr isohybrid": changes("*", effect=alters),
    "partx kpartx": changes("-d|--delete"),
    "systemd-repart": changes(
        "--dry-run=no|--dry-run=false|--dry-run=0|--empty|--factory-reset", effect=alters
    ),
    "blockdev": changes("--setro|--setrw|--setbsz"),
    # Writing an image
    "ddrescue dd_rescue": changes("* /dev/*", value_options="-b -c -i -o -r -s -m", effect=Kind.DESTROY),
    "bmaptool": changes("copy * *", value_options="--bmap", effect=_writes_to_a_device),
    "e2image": changes("-I, * /dev/*", effect=Kind.DESTROY),
    """partclone.restore partclone.dd partclone.ext4 partclone.ntfs partclone.xfs partclone.btrfs
    partclone.fat32 ntfsclone""": changes(
        "-o=/dev/*|-O=/dev/*|--output=/dev/*|--overwrite=/dev/*", effect=Kind.DESTROY
    ),
    "fsarchiver partimage": changes("restfs|restore|restmbr", value_options="-j -c", effect=Kind.DESTROY),
    "xfs_copy xfs_mdrestore": changes("* *", effect=_writes_to_a_device),
    "ocs-sr": changes("... restoredisk|restoreparts", effect=Kind.DESTROY),
    "woeusb ventoy Ventoy2Disk.sh rpi-imager balena-etcher etcher-cli livecd-iso-to-disk": changes(
        "... /dev/*", unless="-l", effect=Kind.DESTROY
    ),
    "caligula": changes("burn", effect=Kind.DESTROY),
    "cdrecord wodim cdrskin cdrdao": changes(
        "*",
        unless="scanbus|disk-info|read-*|simulate, -dummy|-toc|-atip|-prcap|-checkdrive|-msinfo",
        bundles=False,
        effect=Kind.DESTROY,
    ),
    "growisofs dvd+rw-format": changes(ANY_ARGUMENT, effect=Kind.DESTROY),
    # Repairing, resizing and tuning
    " ".join(f"fsck.{name}" for name in _FILE_SYSTEMS): changes(unless="-n|-N", effect=alters),
    """fsck e2fsck fsck.ext2 fsck.ext3 fsck.ext4 dosfsck exfatfsck fsck_apfs fsck_hfs fsck_msdos fsck_ffs
    xfs_repair xfs_growfs ntfsfix e2undo""": changes(unless="-n|-N|--no-action", effect=alters),
    "reiserfsck": changes("--rebuild-*|--fix-fixable|--clean-attributes", effect=alters),
    "resize2fs resize.f2fs nilfs-resize": changes("*", unless="-P", effect=alters),
    "fatresize": changes("-s|--size", effect=alters),
    "ntfsresize": changes("*", unless="-i|-n|-c|--info*|--no-action|--check", effect=alters),
    "ntfsundelete": inert,
    "tune2fs": changes("* -*", unless="-l", effect=alters),
    "tune.exfat": changes("-L|-U|-I|--set-*", effect=alters),
    "xfs_admin": changes("-L|-U|-c|-O|-e|-j|-p", effect=alters),
    "btrfstune btrfs-convert btrfs-zero-log": changes("*", effect=alters),
    "e2label fatlabel dosfslabel exfatlabel ntfslabel": changes("* *", effect=alters),
    "swaplabel": changes("-L|-U|--label|--uuid", effect=alters),
    "debugfs": changes("-w", value_options="-R -f -b -s", effect=alters),
    "xfs_db": changes("-x", unless="-r", value_options="-c", effect=alters),
    "xfs_quota": _xfs_quota,
    "fsadm": changes("resize", unless="-n"),
    "fsfreeze xfs_freeze": changes("-f|--freeze"),
    # Mounts, swap and loop devices
    "mount": changes("*, -a|--all", unless="--fake", value_options="-t -o"),
    "mount.cifs mount.nfs mount_nfs mount_smbfs mount_apfs mount_nullfs ntfs-3g": changes("*"),
    "umount umount.nfs umount.cifs swapoff": changes(unless="--fake"),
    "swapon": changes("*, -a|--all", unless="-s|--show|--summary"),
    "blkdeactivate": changes(),
    "dphys-swapfile": changes("*"),
    "zramctl": changes("-r|-s|--reset|--size"),
    "losetup nbd-client": changes("-d|-D|--detach*"),
    "udisksctl": changes("unmount|power-off|lock|loop-delete"),
}
