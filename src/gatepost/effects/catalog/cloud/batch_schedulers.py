"""Cluster managers and batch schedulers. Submitting a job is routine; changing jobs or nodes asks."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import does, wraps
from gatepost.effects.handlers.builders.platforms import in_guest, platform
from gatepost.effects.handlers.builders.verbs import cli, service

_SRUN_VALUE_OPTIONS = """-A -c -C -D -e -G -J -n -N -o -p -q -t -w -x --account --cpus-per-task --gres --gpus
    --job-name --mem --nodes --nodelist --ntasks --partition --qos --time"""

PROGRAMS: dict[str, Program] = {
    # Cluster managers
    "nomad": platform(
        {
            "* logs|fs": Kind.READ,
            "* dispatch|eligibility|eval|fail, job periodic force, system reconcile": Kind.REMOTE_CHANGE,
            "exec, alloc exec": in_guest("-task -namespace -address -region"),
            "run -output, job run -output": Kind.READ,
            "var get": Kind.SECRET,
        },
        own="agent, operator snapshot save",
    ),
    "consul": platform(
        {
            "leave|force-leave|maint|event, keyring -install|-use": Kind.REMOTE_CHANGE,
            "keyring -list": Kind.SECRET,
        },
        own="agent|tls, snapshot save",
    ),
    "levant nomad-pack serf dcos mesos marathonctl": platform(own="config|registry"),
    "pcs crm": service(),
    # Slurm
    "srun": wraps(_SRUN_VALUE_OPTIONS),
    "scancel": does(Kind.REMOTE_CHANGE),
    "scontrol": service({"hold|uhold|requeuehold|top|power|notify|setdebug*": Kind.REMOTE_CHANGE}),
    "sacctmgr": service(),
    "scrontab": cli({"-r": Kind.DESTROY}),
    # PBS and Grid Engine
    "qdel qhold qalter qmove qrerun qsig qterm qdisable qstop qmod": does(Kind.REMOTE_CHANGE),
    "qconf": cli(
        {"-s*|-help": Kind.READ, "-d*|-k*": Kind.DESTROY}, bundles=False, otherwise=Kind.REMOTE_CHANGE
    ),
    "pbsnodes": cli({"-o|-c|-r|-d": Kind.REMOTE_CHANGE}),
    # LSF
    "bkill": does(Kind.REMOTE_CHANGE),
    "bstop brequeue bmod bswitch": does(Kind.REMOTE_CHANGE, unless="-h -V"),
    "badmin lsadmin": cli(
        {"show*|ckconfig|qhist|hhist|hist|mbdhist|perfmon|diagnose": Kind.READ}, otherwise=Kind.REMOTE_CHANGE
    ),
    # HTCondor
    "condor_rm": does(Kind.REMOTE_CHANGE),
    "condor_off condor_restart condor_drain condor_vacate condor_vacate_job condor_hold condor_qedit": does(
        Kind.REMOTE_CHANGE, unless="-help"
    ),
    # Others
    "oardel llcancel pjdel canceljob": does(Kind.REMOTE_CHANGE, unless="-h"),
    # Nodes
    "wwctl": platform({"power cycle|on|soft": Kind.REMOTE_CHANGE}),
    "rinstall": does(Kind.DESTROY, "install a new system over the nodes' disks", unless="-h"),
    "rpower": cli({"* stat|state|status": Kind.READ}, otherwise=Kind.REMOTE_CHANGE),
}
