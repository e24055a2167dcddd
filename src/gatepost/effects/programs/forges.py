"""gh and glab. Opening, editing and discussing pull requests and issues is routine; other changes ask."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.verbs import Meaning, service, with_flag
from gatepost.effects.requests import kind_of_forge_request
from gatepost.shell.values import Origin, show, show_command, unknown

_FIELDS = "-f --raw-field -F --field"
_API_TAKES = (
    f"{_FIELDS} -X --method -H --header --input -q --jq -t --template --hostname --cache -p --preview"
)
_TEXT_TAKES = "-b --body -t --title -m --message --description"


def _api(call: Call, rest: list[str]) -> None:
    options = Options(rest, _API_TAKES)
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


def _writes_text(call: Call, rest: list[str]) -> None:
    options = Options(rest, f"{_TEXT_TAKES} -F --body-file")
    call.send(*rest, call.read(*options.values("-F --body-file")))
    kind = Kind.DESTROY if options.has("--delete-last") else Kind.NETWORK_WRITE
    call.add(kind, show_command(call.argv[:3]))


def _publishes_files(call: Call, rest: list[str]) -> None:
    call.send(call.read(*Options(rest, f"{_TEXT_TAKES} -d --desc -f -n --notes").operands or ["-"]))
    call.add(Kind.PUBLISH, show_command(call.argv))


def _downloads(call: Call, rest: list[str]) -> str:
    options, text = Options(rest, "-O --output -D --dir"), unknown(show_command(call.argv), Origin.DOWNLOAD)
    call.affect(Kind.WRITE, options.value("-D --dir", "."))
    for path in options.values("-O --output"):
        if path != "-":
            call.write(path, text)
    return text


_SUBCOMMANDS: dict[str, Meaning] = {
    "api": _api,
    "search|status|browse|completion|version|attestation|ruleset": Kind.READ,
    "* list|ls|view|status|diff|checks|watch|trace|get|lint|item-list|field-list": Kind.READ,
    "alias|config|extension|ext|auth": Kind.RUN,
    "alias|config|extension|ext *": Kind.RUN,
    "auth token": Kind.SECRET,
    "auth status": with_flag("-t --show-token", Kind.SECRET, Kind.READ),
    "auth logout": (Kind.SYSTEM, "sign out, which only a person can take back"),
    "pr|mr checkout|co": Kind.RUN,
    "pr|mr|issue create|new|edit|update|comment|note|review|ready|reopen|develop|update-branch": _writes_text,
    "pr|mr merge|accept": (Kind.REMOTE_CHANGE, "merge a pull request"),
    "pr|mr|issue close|lock|transfer|approve": Kind.REMOTE_CHANGE,
    "label create": Kind.NETWORK_WRITE,
    "project item-add|item-create|item-edit": Kind.NETWORK_WRITE,
    "project item-archive": Kind.REMOTE_CHANGE,
    "repo clone|set-default": Kind.RUN,
    "repo fork": Kind.NETWORK_WRITE,
    "repo archive|unarchive|create|new": Kind.REMOTE_CHANGE,
    "repo sync": with_flag("--force", Kind.FORCE_PUSH, Kind.NETWORK_WRITE),
    "run|ci|job rerun|retry": Kind.NETWORK_WRITE,
    "run|release download": _downloads,
    "release create|new|upload": Kind.PUBLISH,
    "gist|snippet create|new": _publishes_files,
    "workflow|ci|pipeline run|trigger": Kind.REMOTE_CHANGE,
    "codespace|cs rebuild": Kind.DESTROY,
}

PROGRAMS: dict[str, Program] = {"gh glab": service(_SUBCOMMANDS, takes="-R --repo --hostname")}
