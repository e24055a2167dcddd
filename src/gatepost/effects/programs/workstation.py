"""Job queues, and app and model tooling: tools with verbs of their own."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import asks_for_help, does
from gatepost.effects.programs.general import read_generally
from gatepost.effects.programs.verbs import cli, service, with_flag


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
    "swift": cli({"package-registry publish": Kind.PUBLISH}, otherwise=Kind.RUN),
    "fastlane": _fastlane,
    "scancel qdel bkill condor_rm postsuper lprm": does(Kind.REMOTE_CHANGE),
    "kadmin kadmin.local": _kadmin,
    "hf huggingface-cli": service(
        {"upload|upload-large-folder": Kind.PUBLISH, "cache|delete-cache": Kind.RUN}
    ),
    "mlflow wandb": cli({"gc": Kind.DESTROY, "sweep": with_flag("--cancel --stop", Kind.REMOTE_CHANGE)}),
    "twilio": service(),
}
