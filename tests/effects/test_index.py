import runpy
from collections import Counter
from pathlib import Path

from gatepost.effects.catalog.index import FAMILIES

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools/index_programs.py"))


def test_the_index_is_up_to_date():
    indexed = {(family, name) for family, names in FAMILIES.items() for name in names.split()}
    tabled = {(family, name) for family, names in TOOL["names_by_family"]().items() for name in names}
    assert sorted(indexed ^ tabled) == [], "run `make index`"


def test_no_program_has_two_entries():
    counts = Counter(name for names in TOOL["names_by_family"]().values() for name in names)
    assert [name for name, count in counts.items() if count > 1] == []
