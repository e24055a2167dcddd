"""Secret stores and key rings. Names may be listed, and values handed to a program, but not shown."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.verbs import Subcommand, cli, note, runs_after_dashes, service, with_flag

_GPG_TAKES = "-o -r -u --output --recipient --local-user --homedir --passphrase --passphrase-file --keyring"
_VAULT_PUBLIC_PATHS = ("sys/", "auth/", "identity/")


def _vault_read(call: Call, rest: list[str]) -> None:
    paths = Options(rest, "-field -format -namespace -address", bundles=False).operands
    if not all(path.startswith(_VAULT_PUBLIC_PATHS) or "/metadata/" in path for path in paths):
        note(call, Kind.SECRET)


def _gpg(call: Call) -> str | None:
    options = Options(call.arguments, _GPG_TAKES)
    names = [name for name, _ in options.given]
    if any(name.startswith("--delete") for name in names):
        note(call, Kind.DESTROY)
    elif any(name.startswith("--export-secret") for name in names) or options.has("-d --decrypt"):
        note(call, Kind.SECRET)
    elif options.has("--send-keys --send-key"):
        note(call, Kind.PUBLISH)
    printed = call.unknown_output(call.read(*options.operands))
    for path in options.values("-o --output"):
        if path != "-":
            call.write(path, printed)
    return printed


def _sops(call: Call) -> str | None:
    options = Options(call.arguments, "--config --input-type --output-type --output --age --kms --extract")
    verb, *rest = options.operands or [""]
    if verb in ("exec-env", "exec-file"):
        return call.shell(" ".join(rest[1:]))
    if (verb == "decrypt" or options.has("-d --decrypt")) and not options.has("-h --help"):
        note(call, Kind.SECRET)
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
        }
    ),
    "op": service(
        {
            "read|inject": Kind.SECRET,
            "item get": with_flag("--reveal --otp --fields --field", Kind.SECRET, Kind.READ),
            "document get": Kind.SECRET,
            "run": _RUNS,
        }
    ),
    "doppler": service(
        {
            "secrets": with_flag("--only-names", Kind.READ, Kind.SECRET),
            "secrets set|upload": Kind.REMOTE_CHANGE,
            "secrets delete": Kind.DESTROY,
            "configure": Kind.RUN,
            "run": _RUNS,
        }
    ),
    "infisical": service(
        {
            "secrets|export": Kind.SECRET,
            "secrets set": Kind.REMOTE_CHANGE,
            "secrets delete": Kind.DESTROY,
            "run": _RUNS,
        }
    ),
    "pass gopass passage": cli(
        {
            "ls|list|find|search|version": Kind.READ,
            "git log|status|pull|fetch": Kind.READ,
            "rm|remove|delete": Kind.DESTROY,
            "insert|add|edit|generate|mv|cp|init|git": Kind.REMOTE_CHANGE,
            "*": Kind.SECRET,  # a bare name shows its password
        },
        switches="-c",
    ),
    "bw bws rbw lpass keeper dcli keepassxc-cli": service(
        {
            "get|show|export|clip|password": Kind.SECRET,
            "list items": Kind.SECRET,
            "secret get|list": Kind.SECRET,
            "sync|lock|unlock": Kind.RUN,
        }
    ),
    "chamber credstash berglas akeyless conjur teller": service(
        {
            "read|get|getall|access|export|env|get-secret-value": Kind.SECRET,
            "variable get": Kind.SECRET,
            "exec|run": _RUNS,
        }
    ),
    "aws-vault": cli({"exec": runs_after_dashes, "export": Kind.SECRET, "clear": Kind.RUN}),
    "security": cli(
        {
            "find-generic-password|find-internet-password": _KEYCHAIN_PASSWORD,
            "dump-keychain|export": Kind.SECRET,
        },
        changes=Kind.SYSTEM,
    ),
    "secret-tool keyring": cli({"lookup|search|get": Kind.SECRET}),
    "gpg": _gpg,
    "sops": _sops,
}
