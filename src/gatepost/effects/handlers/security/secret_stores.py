"""Secret stores and password managers. Names may be listed, and values handed to a program, but not shown."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note

_VAULT_PUBLIC_PATHS = ("sys/", "auth/", "identity/")


def vault_read(call: Call, rest: list[str]) -> None:
    paths = Options(rest, "-field -format -namespace -address", bundles=False).operands
    if not all(path.startswith(_VAULT_PUBLIC_PATHS) or "/metadata/" in path for path in paths):
        note(call, Kind.SECRET)


def sops(call: Call) -> str | None:
    options = Options(call.arguments, "--config --input-type --output-type --output --age --kms --extract")
    verb, *rest = options.operands or [""]
    if verb in ("exec-env", "exec-file"):
        if rest[1:] in (["env"], ["printenv"], ["cat {}"]):
            note(call, Kind.SECRET)
        return call.shell(" ".join(rest[1:]))
    if (verb == "decrypt" or options.has("-d --decrypt")) and not options.has("-h --help"):
        note(call, Kind.SECRET)
    elif verb == "publish":
        note(call, Kind.PUBLISH)
    elif verb in ("set", "unset"):
        call.affect(Kind.WRITE, *rest[:1])
    elif options.has("-i --in-place"):
        call.affect(Kind.OVERWRITE, *options.operands[-1:])
    return None


def runs_with_secrets(call: Call, rest: list[str]) -> str | None:
    """The command follows `--` or the options, or is the value of `--command`."""
    options = Options(rest, "--command -p -c --project --config --env --path", in_order=True)
    line = options.value("--command")
    argv = line.split() or (rest[rest.index("--") + 1 :] if "--" in rest else options.operands)
    if argv[:1] == ["printenv"] or argv == ["env"]:
        note(call, Kind.SECRET)
    call.add(Kind.RUN, call.name)
    return call.shell(line) if line else call.run(argv)


def generates(call: Call, rest: list[str]) -> None:
    """Given an entry's name as well as a length, it replaces that entry's password."""
    if call.name in ("lpass", "rbw") and len(Options(rest).operands) > 1:
        note(call, Kind.REMOTE_CHANGE)
