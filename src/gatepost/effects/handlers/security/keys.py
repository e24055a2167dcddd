"""Private keys, and what makes, shows, uses or deletes them: key rings, key stores and hardware tokens."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.files.text_rewriters import write_outputs
from gatepost.effects.shell.values import Origin, unknown

_GPG_VALUE_OPTIONS = (
    "-o -r -u --output --recipient --local-user --homedir --passphrase --passphrase-file --keyring"
)
_GPG_SETTINGS = frozenset(
    f"{_GPG_VALUE_OPTIONS} -q -v --quiet --batch --yes --no-tty --pinentry-mode --passphrase-fd".split()
)
_GPG_DECRYPTS = "-d --decrypt --decrypt-files"
_GPG_EDITS_AWAY = frozenset("delkey deluid revkey revuid keytocard passwd factory-reset".split())
_OPENSSL_VALUE_OPTIONS = "-in -out -keyout -key -inkey"
_OPENSSL_KEYS = ("rsa", "dsa", "ec", "pkey", "pkcs8")


def gpg(call: Call) -> str | None:
    options = Options(call.arguments, _GPG_VALUE_OPTIONS)
    names = [name for name, _ in options.given]
    edits = options.has("--edit-key --card-edit --edit-card")
    typed = [*options.operands, *(call.stdin or "").split()] if edits else []
    if any(name.startswith(("--delete", "--quick-revoke")) for name in names) or _GPG_EDITS_AWAY & {*typed}:
        note(call, Kind.DESTROY)
    elif any(name.startswith("--export-secret") for name in names) or options.has(_GPG_DECRYPTS):
        note(call, Kind.SECRET)
    elif set(names) <= _GPG_SETTINGS and any(path.endswith((".gpg", ".pgp")) for path in options.operands):
        note(call, Kind.SECRET)  # with no command, it decrypts
    elif options.has("--passwd --change-passphrase"):
        note(call, Kind.SYSTEM)
    elif options.has("--send-keys --send-key"):
        note(call, Kind.PUBLISH)
    printed = call.unknown_output(call.read(*options.operands))
    for path in options.values("-o --output"):
        if path != "-":
            call.write(path, printed)
    return printed


def gpg_agent(call: Call) -> None:
    words = {word.upper() for text in (*call.arguments, call.stdin or "") for word in text.split()}
    if "DELETE_KEY" in words:
        note(call, Kind.DESTROY)
    elif words & {"EXPORT_KEY", "GET_PASSPHRASE"}:
        note(call, Kind.SECRET)


def openssl(call: Call) -> str:
    options = Options(call.arguments, _OPENSSL_VALUE_OPTIONS, bundles=False)
    command = "".join(options.operands[:1])
    is_public = options.has("-pubout -pubin -nokeys") or (options.has("-noout") and not options.has("-text"))
    holds_a_key = command in _OPENSSL_KEYS or (command == "pkcs12" and options.has("-nodes -noenc"))
    text = call.unknown_output("" if holds_a_key and is_public else call.read(*options.values("-in")))
    if holds_a_key and not is_public and not options.has("-out -help"):
        note(call, Kind.SECRET)
    if options.has("-revoke"):
        note(call, Kind.DESTROY)
    if options.has("-d"):
        text += unknown("by openssl", Origin.DECODED)
    if command == "s_client":
        call.send(call.stdin or "")
    for path in options.values("-out -keyout"):
        call.write(path, text)
    return text


def age(call: Call) -> None:
    options = Options(call.arguments, "-o -r -R -i --output --recipient --recipients-file --identity")
    if options.has("-d --decrypt"):
        note(call, Kind.SECRET)
    call.read(*options.operands)
    write_outputs(call, options.values("-o --output"))


def puttygen(call: Call) -> None:
    options = Options(call.arguments, "-o -O -t -b -C")
    if options.value("-O").startswith(("private", "text")):
        call.read(*options.operands)
    write_outputs(call, options.values("-o"))


def ssh_agent(call: Call) -> str:
    """Alone, it prints only variables for `eval`."""
    call.add(Kind.RUN, call.name)
    return call.run(Options(call.arguments, "-a -t -E -P", in_order=True).operands)
