"""The forges' clients. Opening and discussing pull requests and issues is routine; other changes ask."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.http.requests import kind_of_forge_request
from gatepost.effects.shell.values import Origin, is_known, show, show_command, unknown

_FIELDS = "-f --raw-field -F --field"
_API_VALUE_OPTIONS = (
    f"{_FIELDS} -X --method -H --header --input -q --jq -t --template --hostname --cache -p --preview"
)
_HUB_COMMANDS = "api browse ci-status compare create delete fork gist issue pr pull-request release".split()
_TEXT_VALUE_OPTIONS = "-b --body -t --title -m --message --description"


def api(call: Call, rest: list[str]) -> None:
    options = Options(rest, _API_VALUE_OPTIONS)
    fields = options.values("-f --raw-field") + [call.read(path) for path in options.values("--input")]
    for field in options.values("-F --field"):
        name, _, value = field.partition("=")
        fields.append(f"{name}={call.read(value[1:])}" if value.startswith("@") else field)
    call.send(*fields)
    method = options.value("-X --method", "POST" if fields else "GET").upper()
    path, body = "".join(options.operands[:1]), "&".join(fields)
    kind = kind_of_forge_request(method, path, call.contents(body) if method != "GET" else "")
    if kind is not Kind.READ:
        call.add(kind, f"{show(method)} {show(path)}")


def closes_issue(call: Call, rest: list[str]) -> None:
    """One that is named can be opened again. Those that a query picks may be too many for that."""
    issues = Options(rest, "-c --comment -r --reason -R --repo --duplicate-of").operands
    if len(issues) == 1 and is_known(issues[0]):
        writes_text(call, rest)
    else:
        call.add(Kind.REMOTE_CHANGE, show_command(call.argv))


def writes_text(call: Call, rest: list[str]) -> None:
    options = Options(rest, f"{_TEXT_VALUE_OPTIONS} -F --body-file")
    call.send(*rest, call.read(*options.values("-F --body-file")))
    kind = Kind.DESTROY if options.has("--delete-last") else Kind.NETWORK_WRITE
    call.add(kind, show_command(call.argv[:3]))


def publishes_files(call: Call, rest: list[str]) -> None:
    call.send(call.read(*Options(rest, f"{_TEXT_VALUE_OPTIONS} -d --desc -f -n --notes").operands or ["-"]))
    call.add(Kind.PUBLISH, show_command(call.argv))


def downloads(call: Call, rest: list[str]) -> str:
    options, text = Options(rest, "-O --output -D --dir"), unknown(show_command(call.argv), Origin.DOWNLOAD)
    call.affect(Kind.WRITE, options.value("-D --dir", "."))
    for path in options.values("-O --output"):
        if path != "-":
            call.write(path, text)
    return text


def in_a_codespace(call: Call, rest: list[str]) -> str | None:
    line = " ".join(Options(rest, "-c --codespace -R --repo --profile --server-port", in_order=True).operands)
    return call.elsewhere(Place("the codespace"), lambda state: call.shell(line, state=state))


def forces_a_checkout(call: Call, rest: list[str]) -> str:
    return call.run(("git", "checkout", "--force"))


def hub(call: Call, *, program: Program) -> str | None:
    """What it does not add to git, it hands to git."""
    is_own = "".join(call.arguments[:1]) in _HUB_COMMANDS
    return program(call) if is_own else call.run(("git", *call.arguments))
