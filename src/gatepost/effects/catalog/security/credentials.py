"""Programs that hand out credentials: desktop key rings, credential helpers and token brokers."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.security.secret_stores import runs_with_secrets
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.runners import launches, whole
from gatepost.effects.handlers.builders.verbs import cli, note, with_flag

_HELPERS = """docker-credential-desktop docker-credential-osxkeychain docker-credential-pass
    docker-credential-secretservice docker-credential-wincred docker-credential-ecr-login
    docker-credential-gcr docker-credential-gcloud git-credential-osxkeychain git-credential-libsecret
    git-credential-manager git-credential-store git-credential-cache"""
_REPLACES = (Kind.SYSTEM, "store a password, in place of any that has the same name")


def _envchain(call: Call) -> str | None:
    options = Options(call.arguments, in_order=True)
    if options.has("-v --show-value") or options.operands[1:2] in (["env"], ["printenv"]):
        note(call, Kind.SECRET)
    elif options.has("--unset"):
        note(call, Kind.DESTROY)
    return None if options.given else call.run(options.operands[1:])


PROGRAMS: dict[str, Program] = {
    # Key rings
    "security": cli(
        {
            "find-generic-password|find-internet-password": with_flag("-w -g", Kind.SECRET, Kind.READ),
            "dump-keychain|export": Kind.SECRET,
            "lock-keychain|unlock-keychain": Kind.RUN,
            "authorizationdb write|remove, default-keychain|login-keychain|list-keychains -s": Kind.SYSTEM,
        },
        changes=Kind.SYSTEM,
    ),
    "secret-tool keyring": cli({"lookup|search|get": Kind.SECRET, "store|set": _REPLACES}),
    "kwallet-query": cli({"-r|--read-password": Kind.SECRET, "-w|--write-password": _REPLACES}),
    "envchain": _envchain,
    "lazagne mimikatz pypykatz secretsdump.py impacket-secretsdump firefox_decrypt": does(Kind.SECRET),
    # Helpers and brokers
    _HELPERS: cli({"get": Kind.SECRET, "list|store|exit": Kind.RUN}, value_options="--file"),
    "aws-vault": cli(
        {
            "exec": runs_with_secrets,
            "export, exec -j|--json, login -s|--stdout": Kind.SECRET,
            "clear": Kind.RUN,
        }
    ),
    "saml2aws": cli({"script, login --credential-process": Kind.SECRET, "exec": runs_with_secrets}),
    "aws-sso": cli({"eval|process": Kind.SECRET, "exec": runs_with_secrets, "flush": Kind.RUN}),
    "granted": cli(
        {"credential-process, credentials export-plaintext": Kind.SECRET, "sso-tokens|cache clear": Kind.RUN}
    ),
    "oauth2l": cli({"fetch|header": Kind.SECRET, "reset": Kind.RUN}),
    "oidc-token": does(Kind.SECRET),
    "summon": whole(launches("-p -f -e -D --provider --yaml --environment")),
}
