"""Users, groups and quotas, and what SELinux, AppArmor and capabilities let them do."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Program
from gatepost.effects.programs.administering import ANY_ARGUMENT, changes, each, manages
from gatepost.effects.programs.entries import affects

PROGRAMS: dict[str, Program] = {
    # Accounts
    "userdel usermod adduser deluser groupadd groupdel groupmod addgroup delgroup gpasswd": changes(),
    "luseradd luserdel lusermod lgroupadd lgroupdel lgroupmod lpasswd newusers chgpasswd chfn": changes(),
    "pwconv pwunconv grpconv grpunconv vipw vigr chpasswd": changes(),
    "useradd": changes("*"),
    "passwd": changes(unless="-S|--status"),
    "chsh chage lchage groupmems": changes(unless="-l|--list*", takes="-s -E -d -g -a"),
    "visudo": changes(unless="-c|--check"),
    "pwck grpck": changes(unless="-r|--read-only"),
    "faillock pam_tally2 faillog lastlog": changes("-r|--reset|-C|--clear|-S|--set", takes="-u"),
    "homectl": manages("authenticate", takes="-H -M"),
    "fprintd-delete": changes(effect=Kind.DESTROY),
    # Logins through PAM, a domain or Samba
    "authselect": manages("current|requirements|backup-list"),
    "authconfig": changes("--update*|--restore*"),
    "pam-auth-update": changes(),
    "realm": changes("join|leave|permit|deny"),
    "adcli": manages("testjoin"),
    "smbpasswd": changes(),
    "pdbedit": each(
        changes("-x|-a|-r|-i|-c|-C|-z|--delete|--create|--modify|--import", takes="-u -P"),
        changes("-w|--smbpasswd-style", takes="-u -P", effect=Kind.SECRET),
    ),
    "smbcontrol": changes("* shutdown|close-share|kill-client-ip"),
    "chntpw": changes("*", unless="-l"),
    "unshadow": changes("*", effect=Kind.SECRET),
    # Quotas
    "setquota edquota quotaoff quotaon quotacheck convertquota": changes(unless="--print-state"),
    # SELinux
    "setenforce setsebool togglesebool chcat load_policy": changes(unless="-L"),
    "semanage": changes("-a|-d|-m|-D|-i|--add|--delete*|--modify, import|dontaudit", takes="-t -p -f -s -r"),
    "semodule": changes(
        "-i|-r|-d|-e|-u|-B|-R|--install|--remove|--disable|--enable|--upgrade|--build|--reload",
        unless="-l|--list*",
    ),
    "fixfiles": changes("... relabel|restore|onboot"),
    "setfiles": changes("* *", unless="-n"),
    "restorecon": changes("*", unless="-n", takes="-e -f", effect=affects(Kind.WRITE, "-e -f")),
    # AppArmor and other confinement
    "aa-disable aa-complain aa-enforce aa-audit aa-teardown aa-cleanprof aa-remove-unknown": changes(
        unless="-n"
    ),
    "apparmor_parser": changes(
        ANY_ARGUMENT, unless="-Q|-p|-N|-d|-S|--skip-kernel-load|--preprocess|--names|--debug|--stdout"
    ),
    "setcap": changes("*", unless="-v"),
    "usbguard": manages("generate-policy|watch|read-descriptor"),
    "fapolicyd-cli": changes("-f|-D|--file|--delete-db"),
}
