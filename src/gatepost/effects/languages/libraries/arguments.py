"""A script's own command line, as `argparse` would hand it over."""

from __future__ import annotations

from gatepost.effects.engine.options import Options
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import NUMBER, Scope, Value, either, texts

_SWITCHES = ("store_true", "store_false", "count")


def declare(use: Use) -> Value:
    use.evaluator.parameters.append(use)
    return None


def parse_arguments(use: Use) -> Value:
    """Subcommands shift the operands, so an operand's parameter may be any of them."""
    declared = [(texts(each.arguments[1:]) or [""], each) for each in use.evaluator.parameters]
    value_options = [
        name for names, each in declared if each.option("action") not in _SWITCHES for name in names
    ]
    given = Options(texts(use.evaluator.argv[1:]), " ".join(value_options))
    found: Scope = {}
    for names, each in declared:
        values = given.values(" ".join(names)) if names[0].startswith("-") else given.operands
        name = texts(each.option("dest")) or [max(names, key=len).lstrip("-").replace("-", "_")]
        is_a_list = each.option("nargs") in ("*", "+") or each.option("action") == "append"
        value = list[Value](values) if is_a_list else either(values)
        found[name[0]] = NUMBER if each.option("action") in _SWITCHES else value or each.option("default")
    return found or None
