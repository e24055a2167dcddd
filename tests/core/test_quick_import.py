"""The hook's importer must never run other code than Python's own would."""

import shutil
import subprocess
import sys
from pathlib import Path

import gatepost

SHOW = """
import sys; sys.path.append(sys.argv[1])
from gatepost import quick_import
quick_import.install()
from gatepost.inner import probe
print(probe.VALUE, type(probe.__loader__).__name__, probe.__file__.endswith("probe.py"))
"""


def test_cached_bytecode_is_used_only_while_it_is_its_sources(tmp_path):
    (inner := tmp_path / "gatepost/inner").mkdir(parents=True)
    for name in ("__init__.py", "quick_import.py"):
        shutil.copy(Path(gatepost.__file__).with_name(name), inner.parent)
    (inner / "__init__.py").write_text("")

    def imported():
        return subprocess.check_output([sys.executable, "-I", "-S", "-c", SHOW, tmp_path], text=True).split()

    for value in ("1", "22"):
        (inner / "probe.py").write_text(f"VALUE = {value}\n")
        assert imported() == [value, "SourceFileLoader", "True"]
        assert imported() == [value, "_Loader", "True"]
    [cached] = inner.glob("__pycache__/probe*")
    cached.write_bytes(b"of another Python" + cached.read_bytes()[17:])
    assert imported() == ["22", "SourceFileLoader", "True"]
