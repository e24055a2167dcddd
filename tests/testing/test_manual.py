"""The manual's example, run by a pytest of its own in each way that changes pytest's descriptors."""

import re
import sys
from pathlib import Path

import pytest

from gatepost.testing import Cell, TerminalRun

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs/reference/pytest-kit.md"


@pytest.mark.parametrize(
    ("options", "cell"),
    [
        pytest.param([], Cell.NO_TERMINAL, id="captured, as in CI"),
        pytest.param(["-s"], Cell.TERMINAL, id="uncaptured, on a terminal"),
        pytest.param(["-p", "xdist.plugin", "-n", "1"], Cell.TERMINAL, id="xdist"),
    ],
)
def test_the_example_passes_and_never_skips(tmp_path, options, cell):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (tmp_path / "test_example.py").write_text("\n\n".join(examples))
    argv = [sys.executable, "-m", "pytest", "-q", "--color=no", f"--basetemp={tmp_path / 'tmp'}", *options]
    environment = {"PATH": "/usr/bin:/bin", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with TerminalRun(argv, cwd=tmp_path, env=environment, cell=cell, timeout=120) as run:
        assert run.finish() == 0, run.transcript()
    assert "7 passed in" in run.screen + run.stdout
