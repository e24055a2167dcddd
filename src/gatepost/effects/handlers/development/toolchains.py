"""Managers of dependencies, tool versions and build output. What they remove can be fetched or built."""

from __future__ import annotations

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.packages.other_languages import runs_a_task
from gatepost.effects.handlers.recipes.mise import read_mise
from gatepost.effects.handlers.recipes.session import with_recipes

_MISE_COMMANDS = """install i use u ls list ls-remote upgrade up trust tasks task doctor config settings set
    fmt generate plugins outdated where which version reshim current lock latest search registry help sync"""


def mise_task(call: Call, rest: list[str]) -> str | None:
    return with_recipes(lambda recipes: read_mise(recipes, rest), lambda call: runs_a_task(call, rest))(call)


def mise_word(call: Call, rest: list[str]) -> str | None:
    """A word that is none of its own commands is a task's name."""
    word = "".join(Options(rest, "-C --cd -E").operands[:1])
    if word and word not in _MISE_COMMANDS.split():
        return mise_task(call, rest)
    runs_a_task(call, rest)
    return None
