"""Distributed file systems, block stores and storage arrays."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_CHANGES = Kind.REMOTE_CHANGE

PROGRAMS: dict[str, Program] = {
    # Ceph
    "ceph": service(
        {
            "osd out|in|lost|reweight*|force-create-pg|setcrushmap, osd crush reweight*": _CHANGES,
            "mds|mgr|fs fail, fs new, auth caps, tell * injectargs, pg repair, orch device zap": _CHANGES,
            "pg * mark_unfound_lost": Kind.DESTROY,
            "osd tree|safe-to-destroy|ok-to-stop, orch osd rm status, orch upgrade status|check": Kind.READ,
            "auth get|get-key|print-key|print_key|export|ls|list|get-or-create*": Kind.SECRET,
        }
    ),
    "rbd": service(
        {
            "bench --io-type=write|--io-type=rw|--io-type=readwrite, bench-write": Kind.DESTROY,
            "mirror * resync, flatten": _CHANGES,
        }
    ),
    "rados": service(
        {"cppool|setxattr|setomapval|cache-flush-evict-all": _CHANGES, "rm*|cleanup": Kind.DESTROY}
    ),
    "radosgw-admin": service(
        {"gc|lc process, bucket check --fix, bucket reshard": _CHANGES, "gc|lc list": Kind.READ}
    ),
    "cephadm": mostly_unlisted({"bootstrap|adopt": Kind.SYSTEM}),
    "ceph-volume": mostly_unlisted(
        {"lvm|raw create|prepare|batch": with_flag("--report", Kind.READ, Kind.DESTROY)}
    ),
    # Other open stores
    "gluster": service(
        {
            "volume rebalance|remove-brick|geo-replication ... status": Kind.READ,
            "volume heal * split-brain": _CHANGES,
        }
    ),
    "juicefs": service(
        {
            "gc": with_flag("--delete --compact", Kind.DESTROY, Kind.READ),
            "format --force, config --trash-days": Kind.DESTROY,
        }
    ),
    "drbdadm linstor tridentctl longhornctl pxctl mayactl storageos": service(),
    "garage": mostly_unlisted(
        {"layout apply|revert, bucket deny": _CHANGES, "key info --show-secret": Kind.SECRET}
    ),
    "ipfs": mostly_unlisted({"repo gc": Kind.DESTROY, "key export": Kind.SECRET, "shutdown": Kind.RUN}),
    "exportfs": does_with("-u -ua -au", Kind.REMOTE_CHANGE),
    "dmg": mostly_unlisted({"storage format": Kind.DESTROY, "system stop|exclude": _CHANGES}),
    "tunefs.lustre": does_with("--writeconf --erase-params", Kind.DESTROY),
    # IBM Storage Scale
    "mmdelfs mmdelnsd mmdeldisk mmdelnode mmdelsnapshot mmdelfileset mmcrfs mmcrnsd mmrestorefs": does(
        Kind.DESTROY
    ),
    "mmapplypolicy": does(Kind.DESTROY, unless="test"),
    "mmshutdown mmumount mmunlinkfileset mmchconfig mmchdisk mmexpelnode": does(Kind.SYSTEM),
    # Arrays
    "svctask": does(_CHANGES),
    "symrdf symsnapvx symclone symmir symdev symaccess symsg": service(
        {"... split|establish|not_ready|write_disable|free|relink": _CHANGES}
    ),
    "purevol purehost purepgroup purefs purepod isi raidcom uemcli pstcli": service(),
    "pairsplit pairresync paircreate horctakeover": does(_CHANGES),
    "naviseccli navicli": cli({"-destroy|-delete|-remove*|-restore, unbind|removerg|rebootSP": Kind.DESTROY}),
}
