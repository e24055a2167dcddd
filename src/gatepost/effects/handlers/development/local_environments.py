"""Development environments on this machine. Stopping one is routine; deleting its data is not."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.platforms import in_place, split_command
from gatepost.effects.handlers.builders.verbs import Subcommand, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted


def xcrun(call: Call) -> str | None:
    if call.arguments[:1] == ("simctl",):
        return call.run(call.arguments)
    return mostly_unlisted({"altool": with_flag("--upload-app --upload-package", Kind.PUBLISH)})(call)


def sharing_home(value_options: str, *, skip: int) -> Subcommand:
    """Runs a command in a container that sees the home and the current folder as we do."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        call.add(Kind.RUN, call.name)
        mounts = tuple((path, path) for path in (call.facts.home, call.state.cwd))
        place = Place(f"a container of {call.name}", is_container=True, mounts=mounts)
        return in_place(call, place, split_command(rest, value_options, skip)[1], call.state.cwd)

    return subcommand
