"""The entry point. A hook skips the command-line library, and answers even if nothing else imports."""

from __future__ import annotations

import os
import sys

HOSTS = ("claude", "codex", "gemini", "hermes", "cursor", "copilot", "opencode")
_SWITCHES = ("--auto-approve", "--shared")
_OPTIONS = ("--event", "--allow-test-change")
_GATED_EVENTS = """pretooluse beforetool pre_tool_call beforeshellexecution beforemcpexecution beforereadfile
    tool.execute.before"""


def main() -> None:
    _open_closed_streams()
    pins = _take_pins(sys.argv)
    match sys.argv[1:]:
        case ["hook", host, *words] if host in HOSTS and (flags := _read_flags(words)) is not None:
            answer_hook(host, flags.pop("--event", ""), flags, pins)
            os._exit(0)  # the host waits, and there is nothing to tidy up
        case ["supervised", scope, *argv] if argv:
            from gatepost.hosts.processes import supervise

            supervise(scope, argv, pins)
        case ["judge"]:
            from gatepost.hosts.processes import judge

            judge()
        case ["resident-service", state]:
            from gatepost.hosts.processes import serve

            serve(state)
        case _ if os.name != "posix":
            print("gatepost: needs Linux or macOS. On Windows, install it inside WSL.", file=sys.stderr)
            sys.exit(2)
        case _:
            from gatepost.cli import main as run_command

            run_command()


def _read_flags(words: list[str]) -> dict[str, str] | None:
    """None for anything unusual, which the command-line library then explains."""
    flags, rest = {}, iter(words)
    for word in rest:
        name, equals, attached = word.partition("=")
        if word in _SWITCHES:
            flags[word] = ""
        elif name in _OPTIONS and (value := attached if equals else next(rest, None)) is not None:
            flags[name] = value
        else:
            return None
    return flags


def _take_pins(argv: list[str]) -> dict[str, str]:
    """An installed command begins with the values to use where a project sets these variables."""
    pins = {}
    while argv[1:] and argv[1].startswith("--pin="):
        name, _, value = argv.pop(1).removeprefix("--pin=").partition("=")
        pins[name] = value
    return pins


def _open_closed_streams() -> None:
    """Otherwise the next file that we open takes a stream's number, and gets its output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, errors="backslashreplace")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def answer_hook(host: str, event: str, flags: dict[str, str], pins: dict[str, str]) -> None:
    """Hosts run the call if a hook crashes or prints one stray line, so neither may happen."""
    stdout, sys.stdout = sys.stdout, sys.stderr
    try:
        from gatepost.hosts.overrides import restore
        from gatepost.hosts.service.client import answer

        output, log = answer(host, event, flags, restore(host, pins))
    except BaseException as error:
        output, log = _last_resort(host, event, error), ""
    finally:
        sys.stdout = stdout
    print(output, flush=True)
    try:
        os.write(2, log.encode(errors="backslashreplace"))
    except OSError:  # the host's log may be on the disk that is full
        return


def _last_resort(host: str, event: str, error: BaseException) -> str:
    if event and event.lower() not in _GATED_EVENTS.split():
        return "{}"
    cause = "".join(char if char.isascii() and char.isprintable() else " " for char in f"{error!r}"[:300])
    cause = cause.replace("\\", "/").replace('"', "'")
    mend = " to reinstall Gatepost" if isinstance(error, ImportError) else ""
    advice = f"This is not on record. Stop, and tell the user{mend}. [cause: gate-error]"
    reason = f'"gatepost: refused, because the gate itself failed: {cause}. {advice}"'
    denial = f'"permissionDecision": "deny", "permissionDecisionReason": {reason}'
    shapes = {
        "cursor": f'{{"permission": "deny", "user_message": {reason}, "agent_message": {reason}}}',
        "copilot": f"{{{denial}}}",
        "gemini": f'{{"decision": "deny", "reason": {reason}}}',
        "opencode": f'{{"decision": "deny", "reason": {reason}}}',
        "hermes": f'{{"action": "block", "message": {reason}}}',
    }
    return shapes.get(host, f'{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {denial}}}}}')


if __name__ == "__main__":
    if not __package__:  # started by its path, with no site-packages
        root = __file__.rsplit("/", 2)[0]
        if root.endswith("/share") and not os.path.exists(f"{root}/gatepost/__init__.py"):
            # The wheel's copy, whose path stays the same when the environment gets another Python.
            root = "{}/lib/python{}.{}/site-packages".format(root.removesuffix("/share"), *sys.version_info)
        sys.path.append(root)
    main()
