"""Logical volumes, pools, software RAID and disk encryption."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.system.disks import alters, wipes
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.administration import changes, each, manages
from gatepost.effects.handlers.builders.entries import wraps
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_ZFS_CHANGES = """destroy|rollback|rename|promote|unmount|umount|unshare|release|change-key|unload-key,
    inherit|set|unallow|program|redact, allow * *, upgrade *, upgrade -a, receive|recv -F"""
_ZPOOL_CHANGES = """destroy|create|add|attach|detach|remove|replace|offline|export|labelclear|split,
    set|reguid|initialize|checkpoint, upgrade *, upgrade -a, clear -F,
    import * -f|-F|-X|-T|-D|--rewind-to-checkpoint, import -a -f|-F"""
# btrfs takes any unambiguous beginning of a word.
_BTRFS_CHANGES = """su* d*|set*, d* a*|d*|rem*, f* r*, f* l* * *, rep* start, resc* z*|c*|fix*|s*,
    qg* d*|lim*|rem*, qu* d*, b* -dconvert*|-mconvert*, p* s*, c* --repair|--init-*|--clear-*"""
_MDADM_CHANGES = """-S|-r|-f|-C|-G|-a|-B|-A|-o, --stop|--remove|--fail|--set-faulty|--zero-superblock,
    --create|--grow|--add*|--re-add|--replace|--build|--assemble|--readonly|--update*|--kill-subarray"""
_CRYPTSETUP_VALUE_OPTIONS = (
    "-d -c -s -h -S -i --key-file --type --cipher --key-size --hash --key-slot --header --pbkdf"
)
_CRYPTSETUP_CHANGES = """luksRemoveKey|luksKillSlot|luksChangeKey|luksAddKey|luksConvertKey|luksHeaderRestore,
    close|luksClose|remove|luksSuspend|reencrypt|resize|convert|repair|config,
    token remove|import, luksUUID --uuid"""

PROGRAMS: dict[str, Program] = {
    # LVM and the device mapper
    "lvm": wraps(),
    """lvremove vgremove pvremove lvreduce vgreduce lvresize lvextend vgextend pvresize pvcreate
    vgcreate pvmove lvconvert lvrename vgrename vgsplit vgmerge vgexport vgimport vgimportclone
    pvchange""": changes(unless="-t|--test"),
    "lvcreate": changes(unless="-t|--test|-s|--snapshot", value_options="-n -L -l"),
    "lvchange vgchange": changes(unless="-t|--test|-ay|-aay|-a=y|--activate=y|--refresh", bundles=False),
    "vgcfgrestore": changes(unless="-l|--list|-t|--test", value_options="-f"),
    "pvck vgck": changes("--repair*|--updatemetadata"),
    "lvmdevices": changes("--deldev|--delpvid|--delnotfound"),
    "dmsetup": each(
        manages("table|deps|targets|udevcookies|splitname"), changes("--showkeys", effect=Kind.SECRET)
    ),
    "vdo": manages("printConfigFile"),
    "stratis": manages(nouns=1),
    "lvm_import_vdo": changes(),
    "casadm": changes("-S|-T|-A|-R|--start-cache|--stop-cache|--add-core|--remove-*|--zero-metadata"),
    "multipath": changes("-f|-F|-w|-W", unless="-d", value_options="-v"),
    "multipathd": manages(),
    # Pools
    "zfs": changes(_ZFS_CHANGES, unless="-n", value_options="-o -t -s -S -x"),
    "zpool": changes(_ZPOOL_CHANGES, unless="-n", value_options="-o -O -m -R"),
    "zfs-prune-snapshots zfs-auto-snapshot": changes(unless="-n|-l", effect=Kind.DESTROY),
    "zinject": changes("*"),
    "btrfs": changes(_BTRFS_CHANGES, value_options="--format", bundles=False),
    "bcachefs": each(
        changes("format", effect=wipes),
        changes(
            "device remove|evacuate|offline|set-state|resize|add, subvolume delete|del,"
            "fsck|migrate|set-*|remove-*",
            unless="fsck -n",
        ),
    ),
    # Software RAID
    "mdadm": changes(_MDADM_CHANGES, value_options="-c -e -l -n -u -x"),
    "dmraid": changes("-E|-x|-C|-R|-an|-a=n|-rE|--erase_metadata|--remove|--create|--rebuild", bundles=False),
    "snapraid": mostly_unlisted({"fix": Kind.DESTROY}),
    # Encryption
    "cryptsetup": each(
        changes("... luksFormat|luksErase|erase", value_options=_CRYPTSETUP_VALUE_OPTIONS, effect=wipes),
        changes(_CRYPTSETUP_CHANGES, value_options=_CRYPTSETUP_VALUE_OPTIONS),
        changes("--dump-master-key|--dump-volume-key", effect=Kind.SECRET),
    ),
    "cryptsetup-reencrypt": changes(),
    "veritysetup integritysetup": each(changes("format", effect=alters), changes("close|remove|resize")),
    "systemd-cryptenroll": changes("-*", unless="--tpm2-device=list|--fido2-device=list|--list-devices"),
    "systemd-cryptsetup": changes("detach"),
    "clevis": changes("luks bind|unbind|regen|edit"),
    "veracrypt truecrypt": each(
        changes("-c|--create", effect=alters),
        changes("-C|-d|-u|--change|--dismount|--unmount|--restore-headers"),
    ),
    "tomb": changes("slam|close|passwd|setkey|lock|resize"),
    "fscrypt": changes("setup|purge|encrypt|lock, metadata destroy|remove-*|change-*"),
    "ecryptfs-migrate-home ecryptfs-setup-private ecryptfs-setup-swap": changes(),
    "ecryptfs-unwrap-passphrase": changes(effect=Kind.SECRET),
}
