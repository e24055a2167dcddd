import pytest

from gatepost.core.action import Step
from gatepost.policy.subcommands import subcommand_of, widening


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("tracker delete ISSUE-1", "tracker delete"),
        ("tracker delete purge", "tracker delete"),
        ("tracker --host a issue delete 1 --yes", "tracker --host a issue delete"),
        ("gh release delete v1", "gh release delete"),
        ("npm run deploy now", "npm run deploy"),
        ("tracker deploy status", "tracker deploy status"),
        ("tracker show delete-me", "tracker show delete-me"),
        ("tracker frob ISSUE-1", ""),
        ("tracker ./delete.txt", ""),
        ("tracker", ""),
    ],
)
def test_a_subcommand_ends_at_its_verb_or_is_named_too_narrowly(line, named):
    assert " ".join(subcommand_of(Step(tuple(line.split()), ()))) == named


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ("A B --yes -q --reason old --format=json -json", ""),
        ("--allow-empty --no-force --force=false all-hands -- --all", ""),
        (
            "--all --all-projects --allUsers -force --force=true",
            "--all --all-projects --allUsers -force --force",
        ),
        ("-A -qrf --recurse --cascade --no-preserve-root", "-A -r -f --recurse --cascade --no-preserve-root"),
        ("* ISSUE-* all --scope=ALL --name=* -- *x", "* ISSUE-* all --scope=ALL --name=* *x"),
    ],
)
def test_what_widens_or_forces(arguments, found):
    assert widening(arguments.split()) == found.split()
