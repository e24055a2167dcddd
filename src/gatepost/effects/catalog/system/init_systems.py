"""Init systems and process supervisors."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, QUERIES, changes, each, manages
from gatepost.effects.handlers.builders.verbs import cli
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_SYSTEMD_VALUE_OPTIONS = """-t -p -P -n -o -H -M -s --type --property --state --lines --output --host
    --machine --signal --root --kill-whom --job-mode --what"""
# Without a value, these print it.
_SETTINGS = "log-level|log-target|service-watchdogs"
_UNIT_SETTINGS = "service-log-level|service-log-target"

PROGRAMS: dict[str, Program] = {
    # systemd
    "systemctl": each(
        manages(
            "daemon-reload|reset-failed|whoami|import-environment, kill --signal=help,"
            f"{_SETTINGS}, {_UNIT_SETTINGS}",
            value_options=_SYSTEMD_VALUE_OPTIONS,
        ),
        changes(f"{_SETTINGS} *, {_UNIT_SETTINGS} * *", value_options=_SYSTEMD_VALUE_OPTIONS),
    ),
    "loginctl": manages(
        "session-status|user-status|seat-status|lock-session", value_options=_SYSTEMD_VALUE_OPTIONS
    ),
    "machinectl portablectl importctl": manages(
        "image-status|export-*|pull-*", value_options=_SYSTEMD_VALUE_OPTIONS
    ),
    "systemd-sysext systemd-confext": changes("merge|unmerge|refresh"),
    "deb-systemd-invoke deb-systemd-helper": manages("was-enabled"),
    "needrestart": changes("-r=a|-ra"),
    # System V, OpenRC and Upstart
    "service rc-service invoke-rc.d": changes(
        "* *, --full-restart|-R", unless=f"* {QUERIES}|configtest|onestatus|rcvar|enabled"
    ),
    "rc-update openrc initctl dinitctl": manages("graph|catlog", value_options="-s"),
    "update-rc.d": changes("* *", unless="-n"),
    "chkconfig sysv-rc-conf": changes("* on|off|reset, --add|--del|--override", value_options="--level"),
    "synoservice": changes("--stop|--restart|--disable|--enable|--hard-*"),
    "insserv": changes("*", unless="-n|-s|--showall"),
    "openrc-shutdown": changes(unless="-D|-c|--cancel"),
    "start-stop-daemon": changes(
        "-K|--stop", unless="-t|--test", value_options="-p -x -n -u -s -R", effect=Kind.KILL
    ),
    # runit, s6 and daemontools
    "sv": manages("s|add|create|migrate", value_options="-w"),  # the last three are Svelte's
    "svc s6-svc": mostly_unlisted({"-d|-D|-k|-t|-x|-h|-i|-p|-r": Kind.SYSTEM}, value_options="-w -T"),
    "s6-rc": changes("change|stop|start", value_options="-v -t -l -n"),
    "s6-svscanctl runsvchdir": changes(ANY_ARGUMENT, unless="-a"),
    # Supervisors
    "supervisorctl": manages(
        "tail|maintail|pid|avail|reread",
        value_options="-c -s -u -p --configuration --serverurl --username --password",
    ),
    "monit": manages("summary|procmatch", value_options="-c -d -g -l -p -s"),
    "circusctl": manages(
        "numprocesses|numwatchers|dstats|options|globaloptions", value_options="--endpoint --timeout"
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
