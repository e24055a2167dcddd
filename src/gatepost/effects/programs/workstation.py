"""Media, keys, devices, virtual machines and job queues: tools with verbs of their own."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.places import Place
from gatepost.effects.programs.entries import asks_for_help, does, inert
from gatepost.effects.programs.general import read_generally
from gatepost.effects.programs.verbs import Meaning, cli, service, with_flag
from gatepost.paths import SOME_FILES
from gatepost.shell.values import Origin, unknown


def _flag(flags: str, meaning: Meaning) -> Program:
    return lambda call: with_flag(flags, meaning)(call, list(call.arguments))


def _writes_its_last_operand(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    if len(call.arguments) > 1 and "." in call.arguments[-1] and not call.arguments[-1].startswith("-"):
        call.write(call.arguments[-1], append=call.name == "ffmpeg" and "-y" not in call.arguments)


def _edits_images(call: Call) -> None:
    """exiftool keeps the originals unless it is told not to. mogrify never does."""
    call.add(Kind.RUN, call.name)
    if call.name == "mogrify" or any(word.startswith("-overwrite_original") for word in call.arguments):
        paths = [word for word in call.arguments if word[:1] != "-" and ("/" in word or "." in word)]
        call.affect(Kind.OVERWRITE, *paths)


def _openssl(call: Call) -> str:
    options = Options(call.arguments, "-in -out -keyout -key -inkey", bundles=False)
    text = call.unknown_output(call.read(*options.values("-in")))
    if options.has("-d"):
        text += unknown("by openssl", Origin.DECODED)
    if options.operands[:1] == ["s_client"]:
        call.send(call.stdin or "")
    for path in options.values("-out -keyout"):
        call.write(path, text)
    return text


def _deduplicates(call: Call) -> None:
    options = Options(call.arguments)
    if options.has("-d --delete -L --link-hard") or "-deleteduplicates" in call.arguments:
        call.affect(Kind.DELETE, *(f"{path}/{SOME_FILES}" for path in options.operands if path != "true"))


def _editor(call: Call) -> None:
    options = Options(call.arguments, "-c -u -S -p --cmd")
    commands = options.values("-c --cmd") + [word[1:] for word in options.operands if word[:1] == "+"]
    for command in commands:
        if (line := command.lstrip(": ").removeprefix("silent").lstrip()).startswith("!"):
            call.shell(line[1:])
    call.affect(Kind.WRITE, *(word for word in options.operands if word[:1] != "+"))


def _device_shell(call: Call, rest: list[str]) -> str | None:
    line = " ".join(Options(rest, "-s -t", in_order=True).operands)
    return call.elsewhere(
        Place("the device", is_container=True), lambda state: call.shell(line or "sh", state=state)
    )


def _kadmin(call: Call) -> None:
    words = Options(call.arguments, "-q -p -r -w").value("-q").split() or list(call.arguments)
    if any(word.startswith(("del", "purge", "mod", "cpw", "change")) for word in words[:1]):
        does(Kind.REMOTE_CHANGE)(call)


def _fastlane(call: Call) -> None:
    if not asks_for_help(call) and {"deliver", "pilot", "supply", "release", "beta"}.intersection(
        call.arguments[:2]
    ):
        does(Kind.PUBLISH)(call)
    else:
        read_generally(call, call.arguments)


PROGRAMS: dict[str, Program] = {
    "tldr cheat cowsay figlet say notify-send pbpaste": inert,
    "ed ex vi vim nvim nano": _editor,
    "ffmpeg magick convert sox": _writes_its_last_operand,
    "exiftool mogrify": _edits_images,
    "openssl": _openssl,
    "fdupes jdupes rdfind": _deduplicates,
    "bleachbit": _flag("-c --clean -s --shred -w --wipe-free-space", Kind.DESTROY),
    "swift": cli({"package-registry publish": Kind.PUBLISH}, otherwise=Kind.RUN),
    "fastlane": _fastlane,
    "adb": cli({"shell|exec-out": _device_shell, "push|kill-server|emu": Kind.RUN}, takes="-s -t -H -P"),
    "fastboot": does(Kind.DESTROY, unless="devices getvar"),
    "virsh VBoxManage vboxmanage prlctl vmrun xl xe": service(takes="-c --connect -T"),
    "scancel qdel bkill condor_rm postsuper lprm": does(Kind.REMOTE_CHANGE),
    "kadmin kadmin.local": _kadmin,
    "hf huggingface-cli": service(
        {"upload|upload-large-folder": Kind.PUBLISH, "cache|delete-cache": Kind.RUN}
    ),
    "mlflow wandb": cli({"gc": Kind.DESTROY, "sweep": with_flag("--cancel --stop", Kind.REMOTE_CHANGE)}),
    "twilio": service(),
}
