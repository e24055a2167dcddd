"""Init systems and process supervisors."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.call import Program
from gatepost.effects.programs.administering import ANY_ARGUMENT, QUERIES, changes, each, manages
from gatepost.effects.programs.unlisted import mostly_unlisted
from gatepost.effects.programs.verbs import cli

_SYSTEMD_TAKES = """-t -p -P -n -o -H -M -s --type --property --state --lines --output --host --machine
    --signal --root --kill-whom --job-mode --what"""
# Without a value, these print it.
_SETTINGS = "log-level|log-target|service-watchdogs"
_UNIT_SETTINGS = "service-log-level|service-log-target"

PROGRAMS: dict[str, Program] = {
    # systemd
    "systemctl": each(
        manages(
            "daemon-reload|reset-failed|whoami|import-environment, kill --signal=help,"
            f"{_SETTINGS}, {_UNIT_SETTINGS}",
            takes=_SYSTEMD_TAKES,
        ),
        changes(f"{_SETTINGS} *, {_UNIT_SETTINGS} * *", takes=_SYSTEMD_TAKES),
    ),
    "loginctl": manages("session-status|user-status|seat-status|lock-session", takes=_SYSTEMD_TAKES),
    "machinectl portablectl importctl": manages("image-status|export-*|pull-*", takes=_SYSTEMD_TAKES),
    "systemd-sysext systemd-confext": changes("merge|unmerge|refresh"),
    "deb-systemd-invoke deb-systemd-helper": manages("was-enabled"),
    "needrestart": changes("-r=a|-ra"),
    # System V, OpenRC and Upstart
    "service rc-service invoke-rc.d": changes(
        "* *, --full-restart|-R", unless=f"* {QUERIES}|configtest|onestatus|rcvar|enabled"
    ),
    "rc-update openrc initctl dinitctl": manages("graph|catlog", takes="-s"),
    "update-rc.d": changes("* *", unless="-n"),
    "chkconfig sysv-rc-conf": changes("* on|off|reset, --add|--del|--override", takes="--level"),
    "synoservice": changes("--stop|--restart|--disable|--enable|--hard-*"),
    "insserv": changes("*", unless="-n|-s|--showall"),
    "openrc-shutdown": changes(unless="-D|-c|--cancel"),
    "start-stop-daemon": changes(
        "-K|--stop", unless="-t|--test", takes="-p -x -n -u -s -R", effect=Kind.KILL
    ),
    # runit, s6 and daemontools
    "sv": manages("s|add|create|migrate", takes="-w"),  # the last three are Svelte's
    "svc s6-svc": mostly_unlisted({"-d|-D|-k|-t|-x|-h|-i|-p|-r": Kind.SYSTEM}, takes="-w -T"),
    "s6-rc": changes("change|stop|start", takes="-v -t -l -n"),
    "s6-svscanctl runsvchdir": changes(ANY_ARGUMENT, unless="-a"),
    # Supervisors
    "supervisorctl": manages(
        "tail|maintail|pid|avail|reread",
        takes="-c -s -u -p --configuration --serverurl --username --password",
    ),
    "monit": manages("summary|procmatch", takes="-c -d -g -l -p -s"),
    "circusctl": manages(
        "numprocesses|numwatchers|dstats|options|globaloptions", takes="--endpoint --timeout"
    ),
    "pm2 forever": cli(
        {
            "delete|del|kill|stop|stopall|restartall, restart|reload all": Kind.SYSTEM,
            "flush|startup|unstartup|cleardump|cleanlogs": Kind.SYSTEM,
            "deploy": Kind.DEPLOY,
            "deploy * list|curr|current|prev|previous": Kind.READ,
        },
        otherwise=Kind.RUN,
    ),
}
