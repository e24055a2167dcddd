"""Windows' own programs, as Git Bash and WSL reach them. Switches begin with `/`, in any case."""

from __future__ import annotations

import re
from itertools import pairwise

from gatepost.core.action import Kind
from gatepost.core.paths import SOME_FILES
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import changes_in_any_case, each
from gatepost.effects.handlers.builders.verbs import note, service
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.powershell import read_powershell, run_cmdlet, windows_path
from gatepost.effects.shell.values import show_command

_NET_CHANGES = """stop|pause, -add|-delete|-del|-d|-active|-expires|-set|-close|-grant|-passwordreq|-maxpwage,
    -minpwlen|-lockoutthreshold, user * *, ads|rpc join|leave,
    ads|rpc|sam|conf|usershare ... delete*|del*|drop"""
_NETSH_CHANGES = "... set|add|del|delete|reset|import|disconnect|install|uninstall|exec, -f"
_DISM_CHANGES = "-remove-*|-disable-feature|-apply-*|-resetbase|-revertpendingactions|-set-*|-delete-image"
_FSUTIL_CHANGES = "* set*|delete*|dismount|disable|modify|enforce"
_RUNDECK_COMMANDS = "adhoc executions jobs keys projects retry run scheduler system tokens users".split()
_rundeck = service({"adhoc, jobs load, system mode active|passive": Kind.REMOTE_CHANGE})


def _operands(call: Call) -> list[str]:
    return [windows_path(word) for word in call.arguments if not re.fullmatch(r"/\w(:.*)?|/\?|-.*", word)]


def _cmd(call: Call) -> None:
    for place, word in enumerate(call.arguments, 1):
        if word.lower() in ("/c", "//c", "/k"):
            read_powershell(call, " ".join(call.arguments[place:]))
            return


def _deletes(call: Call) -> None:
    call.affect(Kind.DELETE, *_operands(call))


def _rd(call: Call) -> str | None:
    """Rundeck's client has the same name."""
    is_rundeck = len(call.arguments) > 1 and call.arguments[0] in _RUNDECK_COMMANDS
    return (_rundeck if is_rundeck else _deletes)(call)


def _evaluates(call: Call) -> None:
    """PowerShell's `iex` and Elixir's both run what they are given."""
    call.add(Kind.RUN, call.name)
    if not call.distrusts(" ".join((call.stdin or "", *call.arguments))):
        read_generally(call, call.arguments)


def _copies_a_tree(call: Call) -> None:
    """robocopy's first two operands are the source and the destination."""
    paths = [windows_path(word) for word in call.arguments[:2]]
    switches = {word.lower().lstrip("/") for word in call.arguments[2:]}
    call.affect(Kind.DELETE if switches & {"mir", "purge"} else Kind.WRITE, *paths[1:])
    if switches & {"mov", "move"}:
        call.affect(Kind.DELETE, *paths[:1])


def _copies(call: Call) -> None:
    """`copy` and `move`, which take the destination last."""
    named = {name.lower(): value for name, value in pairwise(call.arguments)}
    paths = _operands(call) or ["."]
    destination = windows_path(named["-destination"]) if "-destination" in named else paths[-1]
    sources = [path for path in paths if path != destination]
    call.affect(
        Kind.WRITE if call.overlay.is_directory(call.path(destination)) else Kind.OVERWRITE, destination
    )
    call.affect(Kind.DELETE if call.name.lower().startswith("move") else Kind.READ, *sources)


def _renames(call: Call) -> None:
    call.affect(Kind.MOVE, *_operands(call)[:1])


def _forfiles(call: Call) -> None:
    """Runs the line after `/c` on the files in the folder after `/p`."""
    values = {name.lower().lstrip("/"): value for name, value in pairwise(call.arguments)}
    files = f"{values.get('p', '.')}/{SOME_FILES}".replace("\\", "/")
    if {"del", "erase", "rd", "rmdir"}.intersection(values.get("c", "").lower().split()):
        call.affect(Kind.DELETE, windows_path(files))
    else:
        read_powershell(call, values.get("c", ""))


def _wsl(call: Call) -> str | None:
    value_options = "-d -u --distribution --user --cd --shell-type"
    options = Options(call.arguments, value_options, in_order=True, bundles=False)
    if all(name in f"{value_options} -e --exec --system".split() for name, _ in options.given):
        return call.run(options.operands[options.operands[:1] == ["~"] :])
    if options.has("--unregister --uninstall --shutdown --terminate -t --unmount --set-version"):
        note(call, Kind.DESTROY if options.has("--unregister") else Kind.SYSTEM)
    return None


def _format(call: Call) -> None:
    if any(re.fullmatch(r"[A-Za-z]:\\?", word) for word in call.arguments):
        call.add(Kind.WIPE_DEVICE, show_command(call.argv))


PROGRAMS: dict[str, Program] = {
    "cmd": _cmd,
    "wsl": _wsl,
    "del erase": _deletes,
    "rd": _rd,
    "iwr irm": lambda call: run_cmdlet(call, call.name, call.arguments),
    "iex": _evaluates,
    "robocopy": changes_in_any_case("* *, -mir|-purge", unless="-l", effect=_copies_a_tree),
    "copy xcopy move copy-item move-item": changes_in_any_case("* *", unless="-l|-whatif", effect=_copies),
    "ren rename-item": changes_in_any_case("* *", unless="-whatif", effect=_renames),
    "forfiles": _forfiles,
    "sdelete": changes_in_any_case("*", unless="-z|-c", effect=_deletes),
    # Disks and backups
    "format format.com": _format,
    "diskpart diskshadow": changes_in_any_case(),
    "cipher": changes_in_any_case("-w", effect=Kind.DESTROY),
    "chkdsk": changes_in_any_case("-f|-r|-x|-b|-spotfix|-offlinescanandfix"),
    "fsutil": changes_in_any_case(_FSUTIL_CHANGES),
    "esentutl": changes_in_any_case("-p|-d|-r"),
    "mountvol": changes_in_any_case("-d|-p|-r|-n"),
    "mbr2gpt": changes_in_any_case("-convert"),
    "vssadmin": changes_in_any_case("delete|resize|revert", effect=Kind.DESTROY),
    "wbadmin": changes_in_any_case(
        "delete|disable|stop|restore, start recovery|sysrecovery|systemstaterecovery"
    ),
    "manage-bde": each(
        changes_in_any_case(
            "-off|-on|-lock|-delete|-disable|-forcerecovery|-fr|-change*|-wipefreespace|-w|-add"
        ),
        changes_in_any_case("-protectors -get", effect=Kind.SECRET),
    ),
    # Services, tasks and sessions
    "net": changes_in_any_case(_NET_CHANGES, unless="use, help"),
    "sc": changes_in_any_case("... stop|pause|delete|config|create|failure|sdset", unless="q*"),
    "nssm": changes_in_any_case("stop|restart|pause|remove|install|set|reset"),
    "schtasks": changes_in_any_case("-create|-change|-delete|-end|-run"),
    "iisreset": changes_in_any_case(unless="-status"),
    "appcmd": changes_in_any_case(
        "delete|stop|set|add|recycle|restore|clear|reset|uninstall", unless="add backup"
    ),
    "logoff rwinsta tsdiscon psshutdown": changes_in_any_case(),
    "tskill pskill pssuspend": changes_in_any_case("*", effect=Kind.KILL),
    "gpupdate": changes_in_any_case("-boot|-logoff"),
    "bitsadmin": changes_in_any_case("-reset|-cancel"),
    "wmic": changes_in_any_case("... delete|set|create|terminate, ... call", unless="... call get*"),
    "powercfg": changes_in_any_case(
        "-h|-hibernate|-d|-delete|-x|-change|-s|-set*|-restoredefaultschemes|-import"
    ),
    # The registry, policy and permissions
    "reg": each(
        changes_in_any_case("add|delete|rm|import|restore|load|unload|copy"),
        changes_in_any_case(
            "save|export hklmsam|hklm/sam|hklm\\sam|hklmsecurity|hklm/security|hklm\\security",
            effect=Kind.SECRET,
        ),
    ),
    "regedit": changes_in_any_case("*", unless="-e"),
    "regsvr32": changes_in_any_case("*"),
    "setx": changes_in_any_case("-m"),
    "icacls cacls": changes_in_any_case(
        "-grant|-deny|-remove|-reset|-set*|-inheritance*|-restore|-g|-r|-p|-d"
    ),
    "takeown": changes_in_any_case("-f"),
    "secedit": changes_in_any_case("-configure|-import"),
    "auditpol": changes_in_any_case("-set|-clear|-remove|-restore"),
    "wevtutil": changes_in_any_case("cl|clear-log|sl|set-log|um|uninstall-manifest"),
    "cmdkey vaultcmd": changes_in_any_case("-delete*", effect=Kind.DESTROY),
    "mpcmdrun": changes_in_any_case("-removedefinitions"),
    "runas gsudo": changes_in_any_case("*", unless="status|config", effect=Kind.PRIVILEGE),
    # The network and the clock
    "netsh": each(
        changes_in_any_case(_NETSH_CHANGES), changes_in_any_case("wlan ... key=clear", effect=Kind.SECRET)
    ),
    "ipconfig": changes_in_any_case("-release*, set"),
    "netcfg": changes_in_any_case("-d|-u"),
    "w32tm tzutil": changes_in_any_case("-config|-unregister|-resync|-s"),
    # Booting, drivers and installed software
    "bcdedit": changes_in_any_case(
        "-set|-delete*|-create*|-import|-default|-boot*|-timeout|-debug|-copy|-displayorder"
    ),
    "bcdboot bootsect sysprep systemreset": changes_in_any_case(),
    "bootrec": changes_in_any_case("-fix*|-rebuildbcd"),
    "reagentc": changes_in_any_case("-disable|-enable|-set*|-boottore"),
    "dism": changes_in_any_case(_DISM_CHANGES),
    "pnputil": changes_in_any_case("-delete-driver|-d|-remove-device|-disable-device|-restart-device"),
    "devcon fltmc": changes_in_any_case("remove|disable|restart|dp_delete|unload|detach"),
    "msiexec wusa": changes_in_any_case("-x*|-uninstall"),
    "slmgr slmgr.vbs": changes_in_any_case("-upk|-cpky|-rearm|-ipk|-skms"),
    # Active Directory
    "dsrm dsmod dsadd dsmove dcpromo dcgpofix ntdsutil": changes_in_any_case(effect=Kind.REMOTE_CHANGE),
    "netdom": changes_in_any_case("*", unless="query|verify", effect=Kind.REMOTE_CHANGE),
    "dsacls": changes_in_any_case("-g|-d|-r|-n|-s|-reset*|-takeownership", effect=Kind.REMOTE_CHANGE),
    "nltest": changes_in_any_case("-sc_reset|-sc_change_pwd|-shutdown|-dsderegdns"),
    "dsregcmd": changes_in_any_case("-leave|-join|-forcerecovery"),
    "setspn": changes_in_any_case("-d|-a|-s|-r", effect=Kind.REMOTE_CHANGE),
    "repadmin": changes_in_any_case(
        "-removelingeringobjects|-delete", unless="-advisory_mode", effect=Kind.DESTROY
    ),
    "dnscmd": changes_in_any_case(
        "-zonedelete|-recorddelete|-nodedelete|-recordadd|-zoneadd|-zonepause|-zonereset*|-config|-reset*",
        effect=Kind.REMOTE_CHANGE,
    ),
}
