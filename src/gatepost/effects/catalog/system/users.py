"""Users, groups and quotas, and what SELinux, AppArmor and capabilities let them do."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, changes, each, manages
from gatepost.effects.handlers.builders.entries import affects

_CONTEXT_OPTIONS = "-u -r -t -l --user --role --type --range --reference"


def _relabels(call: Call) -> None:
    """The first operand is the context, unless an option gives it."""
    options = Options(call.arguments, _CONTEXT_OPTIONS)
    call.affect(Kind.WRITE, *options.operands[not options.has(_CONTEXT_OPTIONS) :])


PROGRAMS: dict[str, Program] = {
    # Accounts
    "userdel usermod adduser deluser groupadd groupdel groupmod addgroup delgroup gpasswd": changes(),
    "luseradd luserdel lusermod lgroupadd lgroupdel lgroupmod lpasswd newusers chgpasswd chfn": changes(),
    "pwconv pwunconv grpconv grpunconv vipw vigr chpasswd": changes(),
    "useradd": changes("*"),
    "passwd": changes(unless="-S|--status"),
    "chsh chage lchage groupmems": changes(unless="-l|--list*", value_options="-s -E -d -g -a"),
    "visudo": changes(unless="-c|--check"),
    "pwck grpck": changes(unless="-r|--read-only"),
    "faillock pam_tally2 faillog lastlog": changes("-r|--reset|-C|--clear|-S|--set", value_options="-u"),
    "homectl": manages("authenticate", value_options="-H -M"),
    "fprintd-delete": changes(effect=Kind.DESTROY),
    # Logins through PAM, a domain or Samba
    "authselect": manages("current|requirements|backup-list"),
    "authconfig": changes("--update*|--restore*"),
    "pam-auth-update": changes(),
    "realm": changes("join|leave|permit|deny"),
    "adcli": manages("testjoin"),
    "smbpasswd yppasswd": changes(),
    "sssctl": changes("cache-remove|logs-remove|client-data-restore"),
    "wbinfo": changes("-c|--change-secret*|--change-user-password|--set-*|--remove-*"),
    "pdbedit": each(
        changes("-x|-a|-r|-i|-c|-C|-z|--delete|--create|--modify|--import", value_options="-u -P"),
        changes("-w|--smbpasswd-style", value_options="-u -P", effect=Kind.SECRET),
    ),
    "smbcontrol": changes("* shutdown|close-share|kill-client-ip"),
    "chntpw": changes("*", unless="-l"),
    "unshadow": changes("*", effect=Kind.SECRET),
    # Quotas
    "setquota edquota quotaoff quotacheck convertquota": changes(),
    "quotaon": changes(unless="-p|--print-state"),
    "quotatool": changes("-q|-l|-t|-r", unless="-n|-d"),
    # SELinux
    "setenforce setsebool togglesebool chcat load_policy": changes(unless="-L|--list"),
    "semanage": changes(
        "-a|-d|-m|-D|-i|--add|--delete*|--modify, import|dontaudit", value_options="-t -p -f -s -r"
    ),
    "semodule": changes(
        "-i|-r|-d|-e|-u|-B|-R|--install|--remove|--disable|--enable|--upgrade|--build|--reload",
        unless="-l|--list*",
    ),
    "fixfiles": changes("... relabel|restore|onboot"),
    "setfiles": changes("* *", unless="-n"),
    "restorecon": changes("*", unless="-n", value_options="-e -f", effect=affects(Kind.WRITE, "-e -f")),
    "chcon": changes("*", effect=_relabels),
    # AppArmor and other confinement
    "aa-disable aa-complain aa-enforce aa-audit aa-teardown aa-remove-unknown": changes(unless="-n"),
    "aa-cleanprof aa-genprof aa-logprof aa-autodep aa-mergeprof": changes(),
    "apparmor_parser": changes(
        ANY_ARGUMENT, unless="-Q|-p|-N|-d|-S|--skip-kernel-load|--preprocess|--names|--debug|--stdout"
    ),
    "setcap": changes("*", unless="-v"),
    "usbguard": manages("generate-policy|watch|read-descriptor"),
    "fapolicyd-cli": changes("-f|-D|--file|--delete-db"),
}
