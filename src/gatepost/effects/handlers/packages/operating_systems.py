"""The package managers of operating systems. Installing is adding a dependency; removing is not."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.builders.verbs import note


def apt_install(call: Call, rest: list[str]) -> None:
    """`name-` asks for its removal."""
    removes = any(word.endswith("-") and word[0] != "-" for word in rest)
    note(call, Kind.SYSTEM if removes else Kind.RUN)


def nix_shell(call: Call, rest: list[str]) -> str | None:
    call.add(Kind.RUN, call.name)
    start = next((n for n, word in enumerate(rest, 1) if word in ("-c", "--command")), len(rest))
    return call.run(rest[start:])


def nix_run(call: Call, rest: list[str]) -> str | None:
    """`nixpkgs#name` is most often the program of that name."""
    call.add(Kind.RUN, call.name)
    name = next((word.partition("#")[2] for word in rest if word.startswith("nixpkgs#")), "")
    return call.run([name, *rest[rest.index("--") + 1 :]]) if name and "--" in rest else None
