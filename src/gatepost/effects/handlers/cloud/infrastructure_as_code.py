"""Infrastructure as code. Plans pass; applying them asks."""

from __future__ import annotations

from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.verbs import (
    runs_after_dashes,
)


def terragrunt(call: Call, *, program: Program) -> str | None:
    """`run --all -- destroy` has its verb after the dashes."""
    if "--" not in call.arguments:
        return program(call)
    if "exec" in call.arguments[: call.arguments.index("--")]:
        return runs_after_dashes(call, list(call.arguments))
    return call.run([word for word in call.argv if word != "--"])
