"""The keys that an entry may have. The validator and the JSON Schema are both made from these tables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gatepost.core.action import Kind, Verdict
from gatepost.core.errors import PolicyError
from gatepost.core.text import nearest, shorten

Schema = dict[str, Any]

EFFECTS = """read run network-write lose-work force-push remote-change destroy database publish deploy message
    secret privilege kill system wipe-device""".split()
_PATH_EFFECTS = "read send write overwrite unpack delete move permissions".split()
_READINGS = "unlisted by-verb service platform all-but-queries routine toolchain".split()
_DEEPEST = 12


class Key(NamedTuple):
    """`holds` is a JSON type, or what `_Validator.value` calls a form, a list of them or a table."""

    holds: str
    description: str
    words: list[str] | None = None  # the strings that it may be


_VALUE_OPTIONS = Key("string", "The options that take a value, separated by spaces.")
_BUNDLES = Key("boolean", "False if -abc is one option.")
_SKIP = Key("integer", "How many operands to pass over.")
_OUTPUT = Key("string", "The options that name a file to write.")
_MEANING = Key("form", "An effect, or a table in one of the forms.", EFFECTS)
_EXPECTED = Key("string", "A verdict, or an effect that the command has.", [*Verdict, *Kind])

# Each form is named after the key that chooses it.
FORMS = {
    "effect": {
        "effect": Key("string", "The effect that it always has.", EFFECTS),
        "detail": Key("string", 'Completes "This would ...".'),
        "when": Key("string", "Only with one of these words."),
        "unless": Key("string", "Not with one of these words."),
    },
    "operands": {
        "operands": Key("string", "What it does to the paths that it is given.", _PATH_EFFECTS),
        "value_options": _VALUE_OPTIONS,
        "skip": _SKIP,
        "take": Key("integer", "How many operands count."),
        "if_none": Key("string", "The path that it takes if it is given none."),
        "values_of": Key("string", "The paths are the values of these options, and not the operands."),
        "output": _OUTPUT,
    },
    "wraps": {
        "wraps": Key("boolean", "It runs the command that follows its options."),
        "value_options": _VALUE_OPTIONS,
        "skip": _SKIP,
        "unless": Key("string", "With one of these options it runs nothing."),
        "output": _OUTPUT,
    },
    "starts": {"starts": Key("string", "The command that it hands its arguments to.")},
    "changes": {
        "changes": _MEANING._replace(description="The effect that it has, as far as only and unless let it."),
        "only": Key("usage", "The usages that have the effect."),
        "unless": Key("usage", "The usages that never have it."),
        "unless_query": Key("boolean", "Every verb has it, except list, show, status and their like."),
        "nouns": Key("integer", "With unless_query: how many words may stand before the verb."),
        "value_options": _VALUE_OPTIONS,
        "bundles": _BUNDLES,
        "any_case": Key("boolean", "Options are in any case, and may start with a slash."),
    },
    "if_given": {
        "if_given": Key("string", "The options or words that choose between then and else."),
        "then": _MEANING,
        "else": _MEANING,
    },
    "each": {"each": Key("forms", "Forms that all apply.")},
    "usages": {
        "usages": Key("usages", "From usages, such as 'db drop|reset', to effects."),
        "default": Key("form", "What applies where no usage fits.", [*_READINGS, *EFFECTS]),
        "change_is": Key("string", "With by-verb or all-but-queries: the effect of a change.", EFFECTS),
        "value_options": _VALUE_OPTIONS,
        "switches": Key("string", "The options without a value that may stand before a subcommand."),
        "dry_run": Key("string", "Its own options for a dry run."),
        "bundles": _BUNDLES,
    },
}
_ANY_ENTRY = {
    "also": Key("string", "More programs that this entry is for, separated by spaces."),
    "runners": Key("usages", "Subcommands that start a command, whose --help and --dry-run are not ours."),
    "runner_options": _VALUE_OPTIONS,
    "examples": Key("examples", "From commands to the verdict or effect that each must have."),
}
_NEEDS = {"if_given": "then", "nouns": "unless_query"}
_EXCLUDES = {"when": "unless", "unless_query": "only"}
_FOR_A_VERDICT = {
    "allow": 'To let it pass, write "run"',
    "ask": 'To have it ask, write what it does, such as "destroy"',
    "deny": 'Write what it does, such as "destroy", which asks; only a rule in policy.toml denies',
}
_A_TYPO = 0.8  # how alike it is to what was meant
_PACKAGED_ONLY = ("handler", "like")  # names of ours, which may change
_TYPES = {
    "string": (str, "text in quotes"),
    "usage": (str, "text in quotes"),
    "boolean": (bool, "true or false"),
    "integer": (int, "a whole number"),
    "forms": (list, "a list of tables"),
    "usages": (dict, "a table"),
    "examples": (dict, "a table"),
}


def validate(document: Mapping[str, object], file: str, *, is_packaged: bool = False) -> None:
    """Checks a parsed file, and raises PolicyError at its first mistake."""
    validator = _Validator(file, is_packaged)
    for name, form in document.items():
        if not isinstance(form, dict):
            raise validator.error(
                (name,), "must be in a table that is named after its program, as [mytool] is"
            )
        validator.form(form, (name,), _ANY_ENTRY)
        for each in (name, *form.get("also", "").split()):
            if not is_packaged and (each[:1] in "_" or "/" in each or " " in each or not each.isprintable()):
                raise validator.error(
                    (each,), "must be one program's name, with no folder; list more in also"
                )


class _Validator(NamedTuple):
    file: str
    is_packaged: bool

    def form(self, form: dict[str, Any], place: tuple[str, ...], also: Mapping[str, Key]) -> None:
        if len(place) > _DEEPEST:
            raise self.error(place, "is nested too deeply")
        if own := next(filter(form.__contains__, _PACKAGED_ONLY), None):
            if not self.is_packaged:
                raise self.error((*place, own), "is only for Gatepost's own entries")
            return
        chosen = [name for name in FORMS if name in form] or ["usages"] * ("default" in form)
        if len(chosen) > 1:
            raise self.error(
                place, f"has both {chosen[0]} and {chosen[1]}; to combine forms, list them in each"
            )
        keys = {key: each for name in chosen or FORMS for key, each in FORMS[name].items()} | dict(also)
        if (unknown := next((key for key in form if key not in keys), None)) is not None:
            hint = _hint(unknown, form[unknown], keys, place)
            raise PolicyError(f"{self.file}: unknown key {_dotted((*place, unknown))}; {hint}")
        if not chosen or form.get("wraps") is False:
            raise self.error(place, f"needs one of {', '.join(FORMS)} and default")
        for key, value in form.items():
            self.value(value, keys[key], (*place, key))
            if key in _NEEDS and _NEEDS[key] not in form:
                raise self.error((*place, key), f"needs {_NEEDS[key]} beside it")
            if _EXCLUDES.get(key) in form:
                raise self.error((*place, key), f"cannot stand beside {_EXCLUDES[key]}")

    def value(self, value: Any, key: Key, place: tuple[str, ...]) -> None:
        if key.holds == "form" and isinstance(value, dict):
            self.form(value, place, {})
            return
        self.shape(value, key, place)
        match key.holds:
            case "usage":
                self.usage(value, place)
            case "forms":
                for number, form in enumerate(value, 1):
                    self.form(form, (*place, str(number)), {})
            case "usages":
                for usage, form in value.items():
                    self.usage(usage, (*place, usage))
                    self.value(form, _MEANING, (*place, usage))
                    if place[-1] == "runners" and (isinstance(form, str) or "effect" in form):
                        raise self.error((*place, usage), "must start a command, as { wraps = true } does")
            case "examples":
                for command, expected in value.items():
                    self.value(expected, _EXPECTED, (*place, command))

    def shape(self, value: Any, key: Key, place: tuple[str, ...]) -> None:
        wanted, described = _TYPES.get(key.holds, (str, "an effect in quotes, or a table"))
        is_wanted = type(value) is wanted
        if not is_wanted or (key.holds == "forms" and not all(type(x) is dict for x in value)):
            raise self.error(place, f"must be {described}, not {_spell(value)}")
        if key.words and value not in key.words:
            if "destroy" in key.words and (advice := _FOR_A_VERDICT.get(value.lower())):
                problem = "that is a verdict, but an entry names an effect, which the policy then judges"
                raise self.error(place, f"cannot be {_spell(value)}: {problem}. {advice}")
            guess = nearest(value.lower(), key.words)
            raise self.error(place, f"cannot be {_spell(value)}; the nearest valid value is {_spell(guess)}")
        if place[-1] in ("nouns", "take") and key.holds == "integer" and not 0 <= value <= _DEEPEST:
            raise self.error(place, f"must be from 0 to {_DEEPEST}")

    def usage(self, usages: str, place: tuple[str, ...]) -> None:
        # Pasted from a web page, an invisible character would leave a usage that never fits.
        if hidden := [char for char in usages if not (char.isprintable() or char.isspace())]:
            raise self.error(place, f"holds the invisible character U+{ord(hidden[0]):04X}; retype it")
        for parts in map(str.split, usages.split(",")):
            if not parts or not all(choice for part in parts for choice in part.split("|")):
                raise self.error(place, "has an empty usage, or nothing on one side of a |")

    def error(self, place: Iterable[str], problem: str) -> PolicyError:
        return PolicyError(f"{self.file}: {_dotted(place)} {problem}")


def _hint(unknown: str, value: object, keys: Mapping[str, Key], place: tuple[str, ...]) -> str:
    """A key that is given an effect or a form, and is no typo, was meant as a subcommand."""
    is_a_table = isinstance(value, dict)
    fitting = [name for name, key in keys.items() if key.words or is_a_table]
    is_a_meaning = is_a_table or value in (*EFFECTS, *_FOR_A_VERDICT)
    if "usages" not in keys or not is_a_meaning or nearest(unknown, fitting, _A_TYPO):
        return f"the nearest valid key is {_spell(nearest(unknown, keys))}"
    hint = f"a subcommand goes under [{_dotted((*place, 'usages'))}]"
    return hint + ", and a program's name with a dot in it needs quotes" * (is_a_table and len(place) == 1)


def _dotted(place: Iterable[str]) -> str:
    return ".".join(key if key.replace("-", "_").isidentifier() else _spell(key) for key in place)


def _spell(value: object) -> str:
    return shorten(json.dumps(value, default=str), 120)


def json_schema() -> Schema:
    """Of a user's file."""
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Gatepost programs",
        "type": "object",
        "additionalProperties": _any_form(_ANY_ENTRY),
        "definitions": {"form": _any_form({})},
    }


def _any_form(also: Mapping[str, Key]) -> Schema:
    def one(name: str, keys: Mapping[str, Key]) -> Schema:
        return {
            "properties": {key: _shape(each) for key, each in {**keys, **also}.items()},
            "additionalProperties": False,
            "anyOf": [{"required": [key]} for key in (name, *["default"] * (name == "usages"))],
            "dependencies": {key: [other] for key, other in _NEEDS.items() if key in keys},
        }

    return {"type": "object", "anyOf": [one(name, keys) for name, keys in FORMS.items()]}


def _shape(key: Key) -> Schema:
    form, shape = {"$ref": "#/definitions/form"}, dict[str, Any](description=key.description)
    match key.holds:
        case "form":
            return shape | {"anyOf": [{"enum": key.words}, form]}
        case "forms":
            return shape | {"type": "array", "items": form}
        case "usages" | "examples":
            values = _shape(_MEANING if key.holds == "usages" else _EXPECTED)
            return shape | {"type": "object", "additionalProperties": values}
    return shape | ({"enum": key.words} if key.words else {"type": key.holds.replace("usage", "string")})
