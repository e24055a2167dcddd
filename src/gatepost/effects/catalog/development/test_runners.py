"""Test runners. Their operands name tests, so `pytest -k delete` deletes nothing."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import runs_on_code
from gatepost.effects.handlers.builders.runners import launches, whole

_RUNNERS = """runtests.py behave nosetests nose2 mutmut jest vitest mocha ava playwright cypress karma
    jasmine uvu wdio testcafe nightwatch stryker cucumber-js gotestsum ginkgo richgo ctest
    lcov gcovr rspec cucumber busted phpunit pest paratest phpspec behat codecept infection
    bats"""


def _pytest(call: Call) -> None:
    runs_on_code(call)
    # It empties this folder before the first test.
    call.affect(Kind.DELETE, *Options(call.arguments, "--basetemp").values("--basetemp"))


def _coverage(call: Call) -> str | None:
    runs_on_code(call)
    if call.arguments[:1] != ("run",):
        return None
    options = Options(call.arguments[1:], "--source --rcfile --include --omit --data-file", in_order=True)
    return call.run(["python", *["-m"] * options.has("-m"), *options.operands])


PROGRAMS: dict[str, Program] = {
    _RUNNERS: runs_on_code,
    "pytest py.test": _pytest,
    "coverage": _coverage,
    "c8 nyc": whole(launches("-r -o -x -n --reporter --reports-dir --exclude --include --require")),
}
