"""Private keys, and what makes, shows, uses or deletes them: key rings, key stores and hardware tokens."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.files.text_rewriters import rewrites, write_outputs
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with, reads
from gatepost.effects.handlers.builders.verbs import cli, note, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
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
_REPLACES_A_KEY = (Kind.DESTROY, "replace a key on the hardware token, which has no copy")


def _gpg(call: Call) -> str | None:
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


def _gpg_agent(call: Call) -> None:
    words = {word.upper() for text in (*call.arguments, call.stdin or "") for word in text.split()}
    if "DELETE_KEY" in words:
        note(call, Kind.DESTROY)
    elif words & {"EXPORT_KEY", "GET_PASSPHRASE"}:
        note(call, Kind.SECRET)


def _openssl(call: Call) -> str:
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


def _age(call: Call) -> None:
    options = Options(call.arguments, "-o -r -R -i --output --recipient --recipients-file --identity")
    if options.has("-d --decrypt"):
        note(call, Kind.SECRET)
    call.read(*options.operands)
    write_outputs(call, options.values("-o --output"))


def _puttygen(call: Call) -> None:
    options = Options(call.arguments, "-o -O -t -b -C")
    if options.value("-O").startswith(("private", "text")):
        call.read(*options.operands)
    write_outputs(call, options.values("-o"))


def _ssh_agent(call: Call) -> str:
    """Alone, it prints only variables for `eval`."""
    call.add(Kind.RUN, call.name)
    return call.run(Options(call.arguments, "-a -t -E -P", in_order=True).operands)


PROGRAMS: dict[str, Program] = {
    "ssh-agent": _ssh_agent,
    # Files and key rings
    "gpg gpgsm": _gpg,
    "gpg-connect-agent": _gpg_agent,
    "openssl": _openssl,
    "age rage": _age,
    "ccrypt ccencrypt ccdecrypt": rewrites("-K -k -E -S", unless="-c|--cat"),
    "mcrypt": rewrites("-k -f -a -m", kind=Kind.DELETE, when="-u|--unlink"),
    "puttygen": _puttygen,
    "paperkey": does(Kind.SECRET),
    "melt": cli({"restore": Kind.REMOTE_CHANGE, "completion": Kind.READ}, otherwise=Kind.SECRET),
    "ssh2john ssh2john.py keepass2john gpg2john": reads(),
    "sq": mostly_unlisted(
        {"key export, key subkey export, decrypt": Kind.SECRET, "network ... publish": Kind.PUBLISH}
    ),
    "keybase": mostly_unlisted(
        {
            "decrypt|paperkey, pgp decrypt, pgp export -s|--secret": Kind.SECRET,
            "prove|follow|unfollow": Kind.PUBLISH,
        }
    ),
    "minisign signify": cli({"-G -f": Kind.DESTROY}, otherwise=Kind.RUN),
    "keychain": cli({"--clear|-k|--stop": Kind.SYSTEM}, otherwise=Kind.RUN),
    "systemd-creds": cli({"decrypt|cat": Kind.SECRET}),
    # Certificates and their stores
    "keytool": cli(
        {"-delete": Kind.DESTROY, "-storepasswd|-keypasswd, -cacerts -importcert|-import": Kind.SYSTEM},
        bundles=False,
        otherwise=Kind.RUN,
    ),
    "jarsigner": rewrites(
        "-keystore -storepass -keypass -storetype -sigalg -digestalg -tsa",
        kind=Kind.WRITE,
        unless="-verify",
        output="-signedjar",
    ),
    "certutil": cli(
        {
            "-D|-F|-T|-delstore|-delkey|-revoke": Kind.DESTROY,
            "-addstore": Kind.SYSTEM,
            "-exportPFX|-exportpfx": Kind.SECRET,
        },
        bundles=False,
        otherwise=Kind.RUN,
    ),
    "pk12util": cli({"-o": Kind.SECRET}, otherwise=Kind.RUN),
    "mkcert": does_with(
        "-install -uninstall --install --uninstall", Kind.SYSTEM, "change what the system trusts"
    ),
    "step": mostly_unlisted(
        {
            "certificate install": Kind.SYSTEM,
            "context": Kind.RUN,
            "crypto jwe decrypt, oauth": Kind.SECRET,
            "ca provisioner|admin add|update": Kind.REMOTE_CHANGE,
        }
    ),
    # Hardware tokens
    "ykman": cli(
        {
            "oath accounts code, oath code": Kind.SECRET,
            "piv|openpgp keys generate|import, otp chalresp|static|yubiotp|hotp|swap": _REPLACES_A_KEY,
            "config mode|set-lock-code, * access change*|set-*|unblock-pin": Kind.SYSTEM,
            "oath accounts add|uri|rename, fido fingerprints add|rename": Kind.SYSTEM,
            "config usb|nfc": with_flag("-l --list", Kind.READ, Kind.SYSTEM),
        },
        value_options="-d -r --device --reader",
    ),
    "gpg-card": cli(
        {"generate|writekey": _REPLACES_A_KEY, "passwd|forcesig|url|name|login|uif|kdf-setup": Kind.SYSTEM}
    ),
    "ykpersonalize": does(*_REPLACES_A_KEY, unless="-h -V"),
    "yubico-piv-tool": cli(
        {
            "-a=reset|-a=delete-*|-a=generate|-a=import-key|-areset|-agenerate": _REPLACES_A_KEY,
            "--action=generate|--action=import-key": _REPLACES_A_KEY,
        }
    ),
    "pkcs11-tool": cli({"--init-token|--init-pin|--change-pin|-b": Kind.DESTROY}),
    "pkcs15-init": cli({"-E|-C|-D|--create-pkcs15": Kind.DESTROY}),
    "softhsm2-util": cli({"--init-token": with_flag("--free", Kind.RUN, Kind.DESTROY)}),
    "fido2-token": cli({"-R|-D": Kind.DESTROY, "-C|-S": Kind.SYSTEM}, otherwise=Kind.READ),
    "tpm2_unseal": does(Kind.SECRET),
}
