"""Tests and migrations whose database is another machine's."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.core.database_addresses import host_of, is_address_variable
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.dotenv import file_that_set
from gatepost.effects.handlers.databases.hosts import is_elsewhere
from gatepost.effects.handlers.databases.loading import environment_of
from gatepost.effects.handlers.databases.runners import Run, as_migration, as_tests_or_script
from gatepost.effects.shell.values import is_known

_ADDRESS = re.compile(
    r"(?:jdbc:)?(?:postgres|mysql|mariadb|mongodb|mssql|sqlserver|cockroach|sqlite)[\w+]*://.*"
)


def check_database(call: Call) -> None:
    """For any command. Migration tools call `check_migration` from their entries."""
    if run := as_tests_or_script(call):
        _check(call, run)


def check_migration(call: Call) -> None:
    _check(call, as_migration(call))


def _check(call: Call, run: Run) -> None:
    on_the_line = [
        found[0] for word in call.arguments if " " not in word and (found := _ADDRESS.search(word))
    ]
    addresses = {f"#{n}": each for n, each in enumerate(on_the_line)} or _in_use(
        environment_of(call, run), run.is_test
    )
    for name, address in addresses.items():
        if is_known(host := host_of(address)) and is_elsewhere(call, host):
            does = f"run {'tests' if run.is_test else 'a migration'} against the database on {host}"
            if not on_the_line:
                file = file_that_set(call, name, address)
                does += f" ({name} in {file or 'the environment'})"
            call.add(Kind.DATABASE, f"the database on {host}", does)
            return


def _in_use(environment: Mapping[str, str], is_test: bool) -> dict[str, str]:
    """Tests prefer an address of their own, and a whole address outranks a host's name."""
    found = {name: value for name, value in environment.items() if value and is_address_variable(name)}
    for_tests = {name: value for name, value in found.items() if "TEST" in name}
    found = (
        for_tests if is_test and for_tests else {name: found[name] for name in found if name not in for_tests}
    )
    if whole := {name: value for name, value in found.items() if "HOST" not in name}:
        return whole
    return {} if environment.get("DB_CONNECTION") == "sqlite" else found
