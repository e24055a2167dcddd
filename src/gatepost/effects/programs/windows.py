"""Windows' own programs, as Git Bash and WSL reach them. Switches begin with `/`, in any case."""

from __future__ import annotations

import re
from itertools import pairwise

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.code.powershell import read_powershell, run_cmdlet, windows_path
from gatepost.effects.options import Options
from gatepost.effects.programs.administering import changes, each
from gatepost.effects.programs.general import read_generally
from gatepost.effects.programs.verbs import note
from gatepost.paths import SOME_FILES
from gatepost.shell.values import show_command

_NET_CHANGES = """stop|pause, -add|-delete|-del|-d|-active|-expires|-set|-close|-grant|-passwordreq|-maxpwage,
    -minpwlen|-lockoutthreshold, user * *, ads|rpc join|leave,
    ads|rpc|sam|conf|usershare ... delete*|del*|drop"""
_NETSH_CHANGES = "... set|add|del|delete|reset|import|disconnect|install|uninstall|exec, -f"
_DISM_CHANGES = "-remove-*|-disable-feature|-apply-*|-resetbase|-revertpendingactions|-set-*|-delete-image"
_FSUTIL_CHANGES = "* set*|delete*|dismount|disable|modify|enforce"


def _operands(call: Call) -> list[str]:
    return [windows_path(word) for word in call.arguments if not re.fullmatch(r"/\w(:.*)?|/\?|-.*", word)]


def _cmd(call: Call) -> None:
    for place, word in enumerate(call.arguments, 1):
        if word.lower() in ("/c", "//c", "/k"):
            read_powershell(call, " ".join(call.arguments[place:]))
            return


def _deletes(call: Call) -> None:
    call.affect(Kind.DELETE, *_operands(call))


def _evaluates(call: Call) -> None:
    """PowerShell's `iex` and Elixir's both run what they are given."""
    call.add(Kind.RUN, call.name)
    if not call.distrusts(" ".join((call.stdin or "", *call.arguments))):
        read_generally(call, call.arguments)


def _changes_with(usages: str = "", *, unless: str = "", effect: Kind | Program = Kind.SYSTEM) -> Program:
    return changes(usages, unless=unless, effect=effect, any_case=True)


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
    takes = "-d -u --distribution --user --cd --shell-type"
    options = Options(call.arguments, takes, in_order=True, bundles=False)
    if all(name in f"{takes} -e --exec --system".split() for name, _ in options.given):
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
    "del erase rd": _deletes,
    "iwr irm": lambda call: run_cmdlet(call, call.name, call.arguments),
    "iex": _evaluates,
    "robocopy": _changes_with("* *, -mir|-purge", unless="-l", effect=_copies_a_tree),
    "copy xcopy move copy-item move-item": _changes_with("* *", unless="-l|-whatif", effect=_copies),
    "ren rename-item": _changes_with("* *", unless="-whatif", effect=_renames),
    "forfiles": _forfiles,
    "sdelete": _changes_with("*", unless="-z|-c", effect=_deletes),
    # Disks and backups
    "format format.com": _format,
    "diskpart diskshadow": _changes_with(),
    "cipher": _changes_with("-w", effect=Kind.DESTROY),
    "chkdsk": _changes_with("-f|-r|-x|-b|-spotfix|-offlinescanandfix"),
    "fsutil": _changes_with(_FSUTIL_CHANGES),
    "esentutl": _changes_with("-p|-d|-r"),
    "mountvol": _changes_with("-d|-p|-r|-n"),
    "mbr2gpt": _changes_with("-convert"),
    "vssadmin": _changes_with("delete|resize|revert", effect=Kind.DESTROY),
    "wbadmin": _changes_with("delete|disable|stop|restore, start recovery|sysrecovery|systemstaterecovery"),
    "manage-bde": each(
        _changes_with("-off|-on|-lock|-delete|-disable|-forcerecovery|-fr|-change*|-wipefreespace|-w|-add"),
        _changes_with("-protectors -get", effect=Kind.SECRET),
    ),
    # Services, tasks and sessions
    "net": _changes_with(_NET_CHANGES, unless="use, help"),
    "sc": _changes_with("... stop|pause|delete|config|create|failure|sdset", unless="q*"),
    "nssm": _changes_with("stop|restart|pause|remove|install|set|reset"),
    "schtasks": _changes_with("-create|-change|-delete|-end|-run"),
    "iisreset": _changes_with(unless="-status"),
    "appcmd": _changes_with("delete|stop|set|add|recycle|restore|clear|reset|uninstall", unless="add backup"),
    "logoff rwinsta tsdiscon psshutdown": _changes_with(),
    "tskill pskill pssuspend": _changes_with("*", effect=Kind.KILL),
    "gpupdate": _changes_with("-boot|-logoff"),
    "bitsadmin": _changes_with("-reset|-cancel"),
    "wmic": _changes_with("... delete|set|create|terminate, ... call", unless="... call get*"),
    "powercfg": _changes_with("-h|-hibernate|-d|-delete|-x|-change|-s|-set*|-restoredefaultschemes|-import"),
    # The registry, policy and permissions
    "reg": each(
        _changes_with("add|delete|rm|import|restore|load|unload|copy"),
        _changes_with(
            "save|export hklmsam|hklm/sam|hklm\\sam|hklmsecurity|hklm/security|hklm\\security",
            effect=Kind.SECRET,
        ),
    ),
    "regedit": _changes_with("*", unless="-e"),
    "regsvr32": _changes_with("*"),
    "setx": _changes_with("-m"),
    "icacls cacls": _changes_with("-grant|-deny|-remove|-reset|-set*|-inheritance*|-restore|-g|-r|-p|-d"),
    "takeown": _changes_with("-f"),
    "secedit": _changes_with("-configure|-import"),
    "auditpol": _changes_with("-set|-clear|-remove|-restore"),
    "wevtutil": _changes_with("cl|clear-log|sl|set-log|um|uninstall-manifest"),
    "cmdkey vaultcmd": _changes_with("-delete*", effect=Kind.DESTROY),
    "mpcmdrun": _changes_with("-removedefinitions"),
    "runas gsudo": _changes_with("*", unless="status|config", effect=Kind.PRIVILEGE),
    # The network and the clock
    "netsh": each(_changes_with(_NETSH_CHANGES), _changes_with("wlan ... key=clear", effect=Kind.SECRET)),
    "ipconfig": _changes_with("-release*, set"),
    "netcfg": _changes_with("-d|-u"),
    "w32tm tzutil": _changes_with("-config|-unregister|-resync|-s"),
    # Booting, drivers and installed software
    "bcdedit": _changes_with(
        "-set|-delete*|-create*|-import|-default|-boot*|-timeout|-debug|-copy|-displayorder"
    ),
    "bcdboot bootsect sysprep systemreset": _changes_with(),
    "bootrec": _changes_with("-fix*|-rebuildbcd"),
    "reagentc": _changes_with("-disable|-enable|-set*|-boottore"),
    "dism": _changes_with(_DISM_CHANGES),
    "pnputil": _changes_with("-delete-driver|-d|-remove-device|-disable-device|-restart-device"),
    "devcon fltmc": _changes_with("remove|disable|restart|dp_delete|unload|detach"),
    "msiexec wusa": _changes_with("-x*|-uninstall"),
    "slmgr slmgr.vbs": _changes_with("-upk|-cpky|-rearm|-ipk|-skms"),
    # Active Directory
    "dsrm dsmod dsadd dsmove dcpromo dcgpofix ntdsutil": _changes_with(effect=Kind.REMOTE_CHANGE),
    "netdom": _changes_with("*", unless="query|verify", effect=Kind.REMOTE_CHANGE),
    "dsacls": _changes_with("-g|-d|-r|-n|-s|-reset*|-takeownership", effect=Kind.REMOTE_CHANGE),
    "nltest": _changes_with("-sc_reset|-sc_change_pwd|-shutdown|-dsderegdns"),
    "dsregcmd": _changes_with("-leave|-join|-forcerecovery"),
    "setspn": _changes_with("-d|-a|-s|-r", effect=Kind.REMOTE_CHANGE),
    "repadmin": _changes_with(
        "-removelingeringobjects|-delete", unless="-advisory_mode", effect=Kind.DESTROY
    ),
    "dnscmd": _changes_with(
        "-zonedelete|-recorddelete|-nodedelete|-recordadd|-zoneadd|-zonepause|-zonereset*|-config|-reset*",
        effect=Kind.REMOTE_CHANGE,
    ),
}
