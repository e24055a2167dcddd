"""The forges' clients. Opening and discussing pull requests and issues is routine; other changes ask."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.verbs import Meaning, cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.git.outgoing import pushing
from gatepost.effects.handlers.http.requests import kind_of_forge_request
from gatepost.effects.shell.values import Origin, show, show_command, unknown

_FIELDS = "-f --raw-field -F --field"
_API_VALUE_OPTIONS = (
    f"{_FIELDS} -X --method -H --header --input -q --jq -t --template --hostname --cache -p --preview"
)
_HUB_COMMANDS = "api browse ci-status compare create delete fork gist issue pr pull-request release".split()
_MERGES = (Kind.REMOTE_CHANGE, "merge a pull request")
_TEXT_VALUE_OPTIONS = "-b --body -t --title -m --message --description"


def _api(call: Call, rest: list[str]) -> None:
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


def _writes_text(call: Call, rest: list[str]) -> None:
    options = Options(rest, f"{_TEXT_VALUE_OPTIONS} -F --body-file")
    call.send(*rest, call.read(*options.values("-F --body-file")))
    kind = Kind.DESTROY if options.has("--delete-last") else Kind.NETWORK_WRITE
    call.add(kind, show_command(call.argv[:3]))


def _publishes_files(call: Call, rest: list[str]) -> None:
    call.send(call.read(*Options(rest, f"{_TEXT_VALUE_OPTIONS} -d --desc -f -n --notes").operands or ["-"]))
    call.add(Kind.PUBLISH, show_command(call.argv))


def _downloads(call: Call, rest: list[str]) -> str:
    options, text = Options(rest, "-O --output -D --dir"), unknown(show_command(call.argv), Origin.DOWNLOAD)
    call.affect(Kind.WRITE, options.value("-D --dir", "."))
    for path in options.values("-O --output"):
        if path != "-":
            call.write(path, text)
    return text


def _in_a_codespace(call: Call, rest: list[str]) -> str | None:
    line = " ".join(Options(rest, "-c --codespace -R --repo --profile --server-port", in_order=True).operands)
    return call.elsewhere(Place("the codespace"), lambda state: call.shell(line, state=state))


def _forces_a_checkout(call: Call, rest: list[str]) -> str:
    return call.run(("git", "checkout", "--force"))


def _hub(call: Call) -> str | None:
    """What it does not add to git, it hands to git."""
    is_own = "".join(call.arguments[:1]) in _HUB_COMMANDS
    return _client(call) if is_own else call.run(("git", *call.arguments))


_SUBCOMMANDS: dict[str, Meaning] = {
    "api": _api,
    "search|status|browse|version|attestation|ruleset": Kind.READ,
    "completion": lambda call, rest: "",
    "* list|ls|view|status|diff|checks|watch|trace|get|lint|item-list|field-list": Kind.READ,
    "release verify|verify-asset": Kind.READ,
    "alias|config|extension|extensions|ext|auth|copilot|duo|models|stack": Kind.RUN,
    "alias|config|extension|extensions|ext *, skill|skills update, repo remote": Kind.RUN,
    "auth token, auth git-credential|docker-helper get, config get token|oauth_token": Kind.SECRET,
    "variable export, cluster agent get-token": Kind.SECRET,
    "auth status": with_flag("-t --show-token", Kind.SECRET, Kind.READ),
    "pr|mr checkout|co": Kind.RUN,
    "pr checkout|co -f|--force": _forces_a_checkout,
    "pr|mr|issue create|new|edit|update|comment|note|review|ready|reopen|develop|update-branch": _writes_text,
    "discussion create|edit|comment": _writes_text,
    "pr|mr|issue note delete": Kind.DESTROY,
    "pr revert, pull-request, mr|issue|incident unsubscribe": Kind.NETWORK_WRITE,
    "pr|mr|stack merge|accept": _MERGES,
    "pr|mr|issue close|lock|transfer|approve": Kind.REMOTE_CHANGE,
    "label create|edit": Kind.NETWORK_WRITE,
    "label clone -f|--force": Kind.REMOTE_CHANGE,
    "project item-add|item-create|item-edit": Kind.NETWORK_WRITE,
    "project item-archive": Kind.REMOTE_CHANGE,
    "repo clone|set-default": Kind.RUN,
    "repo fork": Kind.NETWORK_WRITE,
    "repo archive|unarchive|create|new|mirror, cluster agent bootstrap": Kind.REMOTE_CHANGE,
    "repo sync": with_flag("--force", Kind.FORCE_PUSH, Kind.NETWORK_WRITE),
    "run|ci|job rerun|retry": Kind.NETWORK_WRITE,
    "run|release download": _downloads,
    "release create|new|upload": Kind.PUBLISH,
    "gist|snippet create|new": _publishes_files,
    "workflow|ci|pipeline run|trigger": Kind.REMOTE_CHANGE,
    "codespace|cs rebuild": Kind.DESTROY,
    "codespace|cs ports visibility": Kind.REMOTE_CHANGE,
    "codespace|cs ssh": _in_a_codespace,
}
# Gitea's client has the same subcommands, also in the plural and as single letters.
_GITEA: dict[str, Meaning] = {
    "login|logins|logout|notifications|notification|n, pulls|pull checkout|co": Kind.RUN,
    "pulls|pull|pr|issues|issue|i create|c|edit|e|review|reopen|open, comment|c": _writes_text,
    "pulls|pull|pr merge|m": _MERGES,
    "repos|repo search|s": Kind.READ,
    "labels create|c|update, repos fork|f, times add|a": Kind.NETWORK_WRITE,
    "releases|release|r create|c, releases|release|r assets|asset|a create|c": Kind.PUBLISH,
    "repos|repo c|ct|create-from-template|m, pulls|pull|pr lgtm|a, branches|branch|b P|U": Kind.REMOTE_CHANGE,
}
_client = pushing(
    service(_SUBCOMMANDS, value_options="-R --repo --hostname"),
    "pr create|new, mr create|new --push|-f|--fill, pull-request -p|--push",
    to_a_new_remote="repo create|new --push",
)

PROGRAMS: dict[str, Program] = {
    "gh glab fj": _client,
    "hub": _hub,
    "tea": service(_SUBCOMMANDS | _GITEA, value_options="-r -l -R --repo --login --remote"),
    "lab": mostly_unlisted({"mr merge|close|approve, issue close, project create": Kind.REMOTE_CHANGE}),
    "gitlab": service({"project-issue*|project-merge-request* create": Kind.NETWORK_WRITE}),
    "gcli": mostly_unlisted(
        {"pulls|issues ... merge|close": Kind.REMOTE_CHANGE}, value_options="-i -o -r -t"
    ),
    "hut": service({"todo ticket create|comment": Kind.NETWORK_WRITE, "paste create": Kind.PUBLISH}),
    "gitea forgejo": mostly_unlisted(
        {
            "admin user create|change-password|must-change-password, admin regenerate": Kind.REMOTE_CHANGE,
            "admin user generate-access-token, actions generate-runner-token": Kind.SECRET,
            "doctor recreate-table, doctor check --fix": Kind.DATABASE,
        },
        value_options="-c --config -w --work-path",
    ),
    "github-label-sync": cli(dry_run="-d", otherwise=Kind.REMOTE_CHANGE),
}
