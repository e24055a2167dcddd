"""Logging in to other machines, and copying to and from them."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.entries import does, does_with, wraps
from gatepost.effects.handlers.builders.transfers import transfer
from gatepost.effects.handlers.builders.verbs import cli
from gatepost.effects.shell.values import show, show_command

_SSH_VALUE_OPTIONS = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_SCP_VALUE_OPTIONS = "-c -D -F -i -J -l -o -P -S -X"
_RSYNC_VALUE_OPTIONS = """-e -f -B -M -T --rsh --filter --exclude --include --exclude-from --include-from
    --files-from --rsync-path --port --bwlimit --timeout --chmod --chown --link-dest --compare-dest
    --copy-dest --suffix --backup-dir --partial-dir --temp-dir --log-file --password-file --max-size
    --min-size --max-delete --out-format --info"""
_GROUPS = "-h -H -w -g -m --hosts --host"
_GROUP_VALUE_OPTIONS = f"{_GROUPS} -l -p -t -o -e -O -x -X -f -u -R --user --par --timeout"
_SESSION_DELETES = frozenset("rm rmdir mrm delete mdelete del deltree rd".split())
_MIRROR_DELETES = "-e --delete --delete-first --Remove-source-files --Remove-source-dirs --Move"
_SESSION_UPLOADS = frozenset("put mput reput".split())
_SESSION_CHANGES = _SESSION_UPLOADS | frozenset("rename mv chmod chown chgrp ln symlink mkdir".split())


def on_host(call: Call, host: str, words: Sequence[str]) -> str | None:
    """The host's shell gets the words joined by spaces, or else the standard input."""
    call.add(Kind.RUN, call.name)
    line = " ".join(words)
    call.send_files(call.stdin or "", line)
    call.send_copies(call.stdin or "", line)
    if not line and call.stdin is None:
        return None
    if call.stdin and line.split()[:1] in ([], ["sh"], ["bash"]):
        call.stdin = call.contents(call.stdin)  # a script that is redirected to it is on our disk
    place = Place(f"the host {show(host)}", hides_home=call.facts.home not in line + (call.stdin or ""))
    return call.elsewhere(place, lambda state: call.shell(line or "sh", state=state))


def _ssh(call: Call) -> str | None:
    before = Options(call.arguments, _SSH_VALUE_OPTIONS + " -M" * (call.name == "autossh"), in_order=True)
    if not before.operands or before.has("-G -V -Q -O"):
        return None
    host, *rest = before.operands
    after = Options(rest, _SSH_VALUE_OPTIONS, in_order=True)  # options may follow the host too
    settings = _run_settings(call, before.values("-o") + after.values("-o"))
    return on_host(call, host, [settings["remotecommand"]] if "remotecommand" in settings else after.operands)


def _run_settings(call: Call, texts: list[str]) -> dict[str, str]:
    """Runs the local commands among ssh's `-o` settings, and returns all of them."""
    pairs = [text.replace("=", " ", 1).partition(" ") for text in texts]
    for name, _, value in pairs:
        if name.lower() in ("proxycommand", "localcommand", "knownhostscommand"):
            call.shell(value)
    return {name.lower(): value for name, _, value in pairs}


def _copies_to_many_hosts(call: Call) -> str | None:
    options = Options(call.arguments, _GROUP_VALUE_OPTIONS)
    *sources, target = options.operands or [""]
    return transfer(call, [*sources, f"{options.value(_GROUPS, 'group')}:{target}"])


def _on_many_hosts(call: Call) -> str | None:
    options = Options(call.arguments, _GROUP_VALUE_OPTIONS, in_order=True)
    if call.name == "clush" and options.has("-c --copy"):
        return _copies_to_many_hosts(call)
    return on_host(call, options.value(_GROUPS, "group"), options.operands)


def _on_windows_host(call: Call) -> str | None:
    host, *words = Options(call.arguments, "-U -A -hashes -port", bundles=False, in_order=True).operands or [
        ""
    ]
    return on_host(call, host, words)


def _scp(call: Call) -> str | None:
    options = Options(call.arguments, _SCP_VALUE_OPTIONS)
    _run_settings(call, options.values("-o"))
    return transfer(call, options.operands)


def _rsync(call: Call) -> str | None:
    options = Options(call.arguments, _RSYNC_VALUE_OPTIONS)
    if options.has("-n --dry-run --list-only --help"):
        return None
    for line in options.values("-e --rsh"):
        call.shell(line)
    for line in options.values("--rsync-path"):
        on_host(call, "at the other end", [line])
    return transfer(
        call,
        options.operands,
        mirrors=any(name == "--del" or name.startswith("--delete") for name, _ in options.given),
        moves=options.has("--remove-source-files --remove-sent-files"),
        keeps_the_old=options.has("--ignore-existing -b --backup"),
    )


def _file_session(call: Call) -> None:
    """sftp and its kin take their commands from an option, a batch file or the standard input."""
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, f"{_SCP_VALUE_OPTIONS} -b -B -R -s -e -f -u -p --command")
    batch = options.value("-f" if call.name == "lftp" else "-b")
    script = call.contents(call.read(batch) if batch else call.stdin or "")
    script = "\n".join([script, *options.values("-e -c --command")])
    for line in script.replace(";", "\n").replace("&&", "\n").splitlines():
        line = line.strip().lstrip("-@")
        verb, *words = line.removeprefix("glob ").removeprefix("-a ").split() or [""]
        if verb.startswith("!"):
            call.shell(line[1:])
        elif verb in _SESSION_DELETES or (verb == "mirror" and Options(words).has(_MIRROR_DELETES)):
            call.add(Kind.DESTROY, f"{call.name}: {line}")
        elif verb in _SESSION_CHANGES or (verb == "mirror" and Options(words).has("-R --reverse")):
            call.add(Kind.REMOTE_CHANGE, f"{call.name}: {line}")
        if verb in _SESSION_UPLOADS:
            call.affect(Kind.SEND, *map(call.with_home, Options(words).operands[:1]))


def _sends_files(call: Call, rest: list[str]) -> None:
    call.send(call.stdin or "", call.read(*Options(rest, "--code --text --password -p").operands))
    call.add(Kind.PUBLISH, show_command(call.argv), "hand files to somebody outside this machine")


def _keygen(call: Call) -> None:
    options = Options(call.arguments, "-a -b -C -E -F -f -I -m -N -n -P -R -s -t -V -Y -z")
    if options.has("-R -H"):
        call.affect(Kind.WRITE, options.value("-f", call.with_home("~/.ssh/known_hosts")))
    elif options.has("-p") or not options.has("-l -y -F -e -i -B -L -Q -Y -s --help"):
        default = call.with_home(f"~/.ssh/id_{options.value('-t', 'ed25519')}")
        call.write(options.value("-f", default))


def _agent(call: Call) -> None:
    if Options(call.arguments, "-t -E").has("-D -d -e -x"):
        call.add(Kind.SYSTEM, show_command(call.argv), "remove keys from the user's SSH agent")


def _copy_id(call: Call) -> None:
    if not Options(call.arguments, "-i -p -o").has("-n -h --help"):
        call.add(Kind.REMOTE_CHANGE, show_command(call.argv), "let a key log in to another machine")


PROGRAMS: dict[str, Program] = {
    "ssh autossh mosh rsh rlogin dbclient tssh": _ssh,
    "pssh parallel-ssh pdsh clush dsh": _on_many_hosts,
    "parallel-scp parallel-rsync prsync pscp.pssh pdcp": _copies_to_many_hosts,
    "pnuke parallel-nuke": does(Kind.KILL),
    "winexe psexec.py wmiexec.py smbexec.py impacket-psexec impacket-wmiexec": _on_windows_host,
    "cssh": lambda call: on_host(call, "group", Options(call.arguments, "-a --action").values("-a --action")),
    "sshpass": wraps("-p -f -d -P"),
    "scp rcp pscp": _scp,
    "rsync openrsync": _rsync,
    "sftp psftp ftp tnftp ncftp tftp lftp smbclient cadaver": _file_session,
    "ncftpput": does(Kind.REMOTE_CHANGE),
    "ncftpget": does_with("-DD", Kind.DESTROY),
    "ssh-import-id": does(Kind.SYSTEM, "let somebody's keys log in to this machine", unless="-h"),
    "pastebinit wgetpaste gist gist-paste": cli(
        {"-l|--list|-r|--read|--login|-v|--version": Kind.READ}, otherwise=_sends_files
    ),
    "croc wormhole magic-wormhole wormhole-william ffsend qrcp": cli({"send|tx|upload|up|u": _sends_files}),
    "ssh-keygen": _keygen,
    "ssh-add": _agent,
    "ssh-copy-id": _copy_id,
}
