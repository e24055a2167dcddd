"""Secret stores and password managers. Names may be listed, and values handed to a program, but not shown."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import does
from gatepost.effects.programs.launching import launches, whole
from gatepost.effects.programs.verbs import Subcommand, cli, note, runs_after_dashes, service, with_flag

_CREDENTIAL_HELPERS = """docker-credential-desktop docker-credential-osxkeychain docker-credential-pass
    docker-credential-secretservice docker-credential-wincred docker-credential-ecr-login
    docker-credential-gcr docker-credential-gcloud git-credential-osxkeychain git-credential-libsecret
    git-credential-manager git-credential-store git-credential-cache"""
_VAULT_PUBLIC_PATHS = ("sys/", "auth/", "identity/")


def _vault_read(call: Call, rest: list[str]) -> None:
    paths = Options(rest, "-field -format -namespace -address", bundles=False).operands
    if not all(path.startswith(_VAULT_PUBLIC_PATHS) or "/metadata/" in path for path in paths):
        note(call, Kind.SECRET)


def _sops(call: Call) -> str | None:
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


def _runs_with_secrets(option: str) -> Subcommand:
    """The command follows `--`, or is the value of `option`."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        options = Options(rest, f"{option} -p -c --project --config --env --path", in_order=True)
        if line := options.value(option):
            return call.shell(line)
        if "--" in rest:
            argv = rest[rest.index("--") + 1 :]
            if argv[:1] == ["printenv"] or argv == ["env"]:
                note(call, Kind.SECRET)
            return runs_after_dashes(call, rest)
        return call.run(options.operands)

    return subcommand


def _generates(call: Call, rest: list[str]) -> None:
    """Given an entry's name as well as a length, it replaces that entry's password."""
    if call.name in ("lpass", "rbw") and len(Options(rest).operands) > 1:
        note(call, Kind.REMOTE_CHANGE)


def _envchain(call: Call) -> str | None:
    options = Options(call.arguments, in_order=True)
    if options.has("-v --show-value") or options.operands[1:2] in (["env"], ["printenv"]):
        note(call, Kind.SECRET)
    elif options.has("--unset"):
        note(call, Kind.DESTROY)
    return None if options.given else call.run(options.operands[1:])


_RUNS = _runs_with_secrets("--command")
_KEYCHAIN_PASSWORD = with_flag("-w -g", Kind.SECRET, Kind.READ)

PROGRAMS: dict[str, Program] = {
    "vault bao": service(
        {
            "read": _vault_read,
            "kv get": Kind.SECRET,
            "unwrap": Kind.SECRET,
            "print token": Kind.SECRET,
            "operator seal|step-down|init|rekey|generate-root": Kind.REMOTE_CHANGE,
            "secrets|auth tune": Kind.REMOTE_CHANGE,
            "token renew": Kind.RUN,
            "operator raft join|demote|promote, operator migrate": Kind.REMOTE_CHANGE,
            "operator init|rekey|generate-root -status": Kind.READ,
            "kv metadata get, policy fmt, operator raft snapshot save|inspect": Kind.RUN,
        }
    ),
    "op": service(
        {
            "read|inject": Kind.SECRET,
            "item get": with_flag("--reveal --otp --fields --field", Kind.SECRET, Kind.READ),
            "document get": Kind.SECRET,
            "item get --format=json": Kind.SECRET,
            "item share, user confirm|reactivate|recovery": Kind.REMOTE_CHANGE,
            "signin --raw": Kind.SECRET,
            "update|signout|plugin, account add|forget": Kind.RUN,
            "run": _RUNS,
        }
    ),
    "doppler": service(
        {
            "secrets": with_flag("--only-names", Kind.READ, Kind.SECRET),
            "secrets set|upload": Kind.REMOTE_CHANGE,
            "secrets delete": Kind.DESTROY,
            "configure": Kind.RUN,
            "configure get token": Kind.SECRET,
            "run": _RUNS,
        }
    ),
    "infisical": service(
        {
            "secrets|export": Kind.SECRET,
            "secrets set, secrets folders create": Kind.REMOTE_CHANGE,
            "secrets folders get, secrets generate-example-env": Kind.READ,
            "user get token": Kind.SECRET,
            "secrets delete": Kind.DESTROY,
            "run": _RUNS,
        }
    ),
    "pass gopass passage": cli(
        {
            "ls|list|find|search|version|help|completion|pwgen|history|config|mounts|recipients": Kind.READ,
            "git log|status|pull|fetch|remote, sync|clone|audit|fsck": Kind.RUN,
            "rm|remove|delete, mounts|recipients rm|remove": Kind.DESTROY,
            "recipients add": Kind.REMOTE_CHANGE,
            "insert|add|edit|generate|mv|cp|init|git": Kind.REMOTE_CHANGE,
            "*": Kind.SECRET,  # a bare name shows its password
        },
        switches="-c --clip -q --qrcode -o --password",
    ),
    "bw bws rbw lpass keeper dcli keepassxc-cli": service(
        {
            "get|show|export|clip|password|p|note|otp|code|totp|read|inject|find-password": Kind.SECRET,
            "attachment-export|clipboard-copy|backup, unlock --raw": Kind.SECRET,
            "get template|fingerprint|folder|collection|organization, send list|template": Kind.READ,
            "passwd|duplicate|share|confirm|db-edit, device-approval deny*": Kind.REMOTE_CHANGE,
            "share userls": Kind.READ,
            "generate": _generates,
            "run|exec": _RUNS,
            "list items": Kind.SECRET,
            "secret get|list": Kind.SECRET,
            "sync|lock|unlock|config|update|stop-agent|db-create": Kind.RUN,
        }
    ),
    "chamber credstash berglas akeyless conjur teller secrethub confidant": service(
        {
            "read|get|getall|access|export|env|sh|inject": Kind.SECRET,
            "get-secret-value|get-dynamic-secret-value": Kind.SECRET,
            "list -e|--expand": Kind.SECRET,
            "policy load|replace": Kind.REMOTE_CHANGE,
            "variable get": Kind.SECRET,
            "exec|run": _RUNS,
        }
    ),
    "safe": service({"get|read|cat|export": Kind.SECRET, "gen|ssh|rsa|paste|seal": Kind.REMOTE_CHANGE}),
    "aws-vault": cli(
        {"exec": _RUNS, "export, exec -j|--json, login -s|--stdout": Kind.SECRET, "clear": Kind.RUN}
    ),
    "envchain": _envchain,
    "summon": whole(launches("-p -f -e -D --provider --yaml --environment")),
    "dotenv-vault": service(
        {"keys|decrypt": Kind.SECRET, "rotatekey": Kind.REMOTE_CHANGE, "update": Kind.RUN}
    ),
    # Secrets that a repository keeps encrypted
    "sops": _sops,
    "git-crypt": cli({"export-key": Kind.SECRET}),
    "git-secret": cli({"cat": Kind.SECRET}),
    "transcrypt": cli({"-d|--display|-e|--export-gpg": Kind.SECRET, "-f|-r|-u|--rekey": Kind.DESTROY}),
    "ejson eyaml agenix": cli({"decrypt, -d|--decrypt": Kind.SECRET}),
    "blackbox_cat blackbox_decrypt_all_files": does(Kind.SECRET),
    "kubeseal": cli({"--recovery-unseal": Kind.SECRET}, otherwise=Kind.RUN),
    # The desktop's key rings
    "security": cli(
        {
            "find-generic-password|find-internet-password": _KEYCHAIN_PASSWORD,
            "dump-keychain|export": Kind.SECRET,
            "lock-keychain": Kind.RUN,
            "authorizationdb write|remove, default-keychain|login-keychain|list-keychains -s": Kind.SYSTEM,
        },
        changes=Kind.SYSTEM,
    ),
    "secret-tool keyring": cli({"lookup|search|get": Kind.SECRET}),
    "kwallet-query": cli({"-r|--read-password": Kind.SECRET, "-w|--write-password": Kind.REMOTE_CHANGE}),
    "lazagne mimikatz secretsdump.py impacket-secretsdump firefox_decrypt": does(Kind.SECRET),
    _CREDENTIAL_HELPERS: cli({"get": Kind.SECRET, "list|store|exit": Kind.RUN}, takes="--file"),
}
