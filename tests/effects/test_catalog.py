"""The packaged entries are valid, and their examples hold."""

import sys

import pytest
from jsonschema import Draft7Validator

from gatepost.effects.catalog.entries import entries_in, file_of, find_packaged, read_family
from gatepost.effects.catalog.index import FAMILIES
from gatepost.effects.catalog.schema import json_schema, validate
from gatepost.policy.examples import wrong_examples

DOCUMENTS = {file_of(family): read_family(family) for family in FAMILIES if family.startswith("catalog.")}
ENTRIES = [entry for file, document in DOCUMENTS.items() for entry in entries_in(document, file)]


def test_every_file_is_valid():
    assert len(DOCUMENTS) > 90
    for file, document in DOCUMENTS.items():
        validate(document, file, is_packaged=True)


def test_every_name_has_a_program():
    """A handler that is not there, or a key that it does not take, fails here."""
    assert [name for name in " ".join(FAMILIES.values()).split() if not find_packaged(name)] == []


def test_every_example_holds(working):
    assert sum(len(entry.form.get("examples", ())) for entry in ENTRIES) >= 50
    assert list(wrong_examples(ENTRIES, working.decide)) == []


def test_an_entry_without_a_handler_can_be_copied_into_a_users_file():
    copied = {entry.names[0]: entry.form for entry in ENTRIES if not has_key(entry.form, {"handler", "like"})}
    assert len(copied) > 1000
    validate(copied, "copied.toml")
    Draft7Validator.check_schema(json_schema())
    Draft7Validator(json_schema()).validate(copied)


def has_key(value, keys):
    if isinstance(value, dict):
        return not keys.isdisjoint(value) or has_key(list(value.values()), keys)
    return isinstance(value, list) and any(has_key(each, keys) for each in value)


@pytest.mark.parametrize(("command", "files"), [("ls | grep x", []), ("helm list", ["kubernetes.toml"])])
def test_a_call_reads_only_the_families_that_it_names(home, command, files):
    code = f"""
import os, sys
sys.addaudithook(lambda event, about: event == "open" and "/catalog/" in str(about[0]) and print(about[0]))
from gatepost.core.action import Action
from gatepost.gate.context import GateContext
GateContext(os.environ, os.getcwd()).decide(Action.shell({command!r}, os.getcwd()))
"""
    opened = home.run(sys.executable, "-c", code).split()
    assert [path.rpartition("/")[2] for path in opened if path.endswith(".toml")] == files
