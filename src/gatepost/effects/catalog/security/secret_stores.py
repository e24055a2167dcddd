"""Secret stores and password managers. Names may be listed, and values handed to a program, but not shown."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.verbs import cli, note, service, with_flag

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


def runs_with_secrets(call: Call, rest: list[str]) -> str | None:
    """The command follows `--` or the options, or is the value of `--command`."""
    options = Options(rest, "--command -p -c --project --config --env --path", in_order=True)
    line = options.value("--command")
    argv = line.split() or (rest[rest.index("--") + 1 :] if "--" in rest else options.operands)
    if argv[:1] == ["printenv"] or argv == ["env"]:
        note(call, Kind.SECRET)
    call.add(Kind.RUN, call.name)
    return call.shell(line) if line else call.run(argv)


def _generates(call: Call, rest: list[str]) -> None:
    """Given an entry's name as well as a length, it replaces that entry's password."""
    if call.name in ("lpass", "rbw") and len(Options(rest).operands) > 1:
        note(call, Kind.REMOTE_CHANGE)


PROGRAMS: dict[str, Program] = {
    "vault bao": service(
        {
            "read": _vault_read,
            "kv get": Kind.SECRET,
            "unwrap": Kind.SECRET,
            "print token, login -token-only": Kind.SECRET,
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
            "document get, get item|document|totp": Kind.SECRET,
            "item get --format=json": Kind.SECRET,
            "item share, user confirm|reactivate|recovery": Kind.REMOTE_CHANGE,
            "signin --raw": Kind.SECRET,
            "update|signout|plugin, account add|forget": Kind.RUN,
            "run": runs_with_secrets,
        }
    ),
    "doppler": service(
        {
            "secrets": with_flag("--only-names", Kind.READ, Kind.SECRET),
            "secrets set|upload": Kind.REMOTE_CHANGE,
            "secrets delete": Kind.DESTROY,
            "configure": Kind.RUN,
            "configure get token": Kind.SECRET,
            "run": runs_with_secrets,
        }
    ),
    "infisical": service(
        {
            "secrets|export": Kind.SECRET,
            "secrets set, secrets folders create": Kind.REMOTE_CHANGE,
            "secrets folders get, secrets generate-example-env": Kind.READ,
            "user get token": Kind.SECRET,
            "secrets delete": Kind.DESTROY,
            "run": runs_with_secrets,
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
            "get template|username|uri|exposed|fingerprint|folder|collection|organization": Kind.READ,
            "passwd|duplicate|share|confirm|db-edit, device-approval deny*": Kind.REMOTE_CHANGE,
            "share userls, send list|template": Kind.READ,
            "generate": _generates,
            "run|exec": runs_with_secrets,
            "list items, serve": Kind.SECRET,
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
            "exec|run": runs_with_secrets,
        }
    ),
    "prs pa pash kure": cli({"show|s|cat|copy|grep|totp": Kind.SECRET}),
    "totp-cli cotp": cli({"generate|g|dump|extract|export": Kind.SECRET}),
    "enpass-cli": cli({"show|copy|pass": Kind.SECRET}),
    "kpcli": cli({"--command=show*|--command=get*|--command=export*": Kind.SECRET}),
    "passbolt": service({"get resource, export": Kind.SECRET, "share": Kind.REMOTE_CHANGE}),
    "pass-cli": service({"item view|totp, inject": Kind.SECRET, "run": runs_with_secrets}),
    "ksm": service({"secret get|notation|totp, profile export": Kind.SECRET, "exec": runs_with_secrets}),
    "phase": service({"secrets get|export, secrets list --show": Kind.SECRET, "run": runs_with_secrets}),
    "esc": service({"open, env open, --show-secrets": Kind.SECRET, "run": runs_with_secrets}),
    "vals fnox": cli({"get|eval|env|export": Kind.SECRET, "exec": runs_with_secrets}),
    "safe": service({"get|read|cat|export": Kind.SECRET, "gen|ssh|rsa|paste|seal": Kind.REMOTE_CHANGE}),
    "dotenv-vault": service(
        {"keys|decrypt": Kind.SECRET, "rotatekey": Kind.REMOTE_CHANGE, "update": Kind.RUN}
    ),
    # Secrets that a repository keeps encrypted
    "sops": _sops,
    "git-crypt": cli({"export-key": Kind.SECRET, "lock -f|--force": Kind.LOSE_WORK}),
    "git-secret": cli({"cat": Kind.SECRET}),
    "transcrypt": cli({"-d|--display|-e|--export-gpg": Kind.SECRET, "-f|-r|-u|--rekey": Kind.DESTROY}),
    "ejson eyaml agenix": cli({"decrypt, -d|--decrypt": Kind.SECRET}),
    "blackbox_cat blackbox_decrypt_all_files": does(Kind.SECRET),
    "kubeseal": cli({"--recovery-unseal": Kind.SECRET}, otherwise=Kind.RUN),
}
