"""What the readers share."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.owned import Resource
from gatepost.core.paths import is_glob
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import is_known


def only(arguments: Sequence[str], switches: str, value_options: str = "") -> Options | None:
    """None if there is any other option."""
    options, known = Options(arguments, value_options), f"{switches} {value_options}".split()
    return options if all(name in known for name, _ in options.given) else None


def is_exact(resource: Resource) -> bool:
    return bool(resource.name) and is_known(resource.name + resource.where) and not is_glob(resource.name)


def makes(call: Call, *resources: Resource) -> None:
    """Only for what is new if the command succeeds."""
    call.lifecycle = call.lifecycle._replace(makes=tuple(filter(is_exact, resources)))


def ends(call: Call, *resources: Resource, removes: bool = True) -> None:
    call.lifecycle = call.lifecycle._replace(
        ends=tuple(each for each in resources if each not in call.state.made),
        removes=tuple(filter(is_exact, resources)) if removes else (),
    )


def absence(resource: Resource) -> Resource:
    """What removing it makes: the knowledge that the next of its name is new."""
    return resource._replace(kind=f"removed {resource.kind}")


def is_absent(call: Call, resource: Resource) -> bool:
    return absence(resource) in call.state.made or call.facts.owner.has_made(absence(resource))
