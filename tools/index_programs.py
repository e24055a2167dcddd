"""Writes `effects/catalog/index.py`, through which a hook loads only the families that a call names."""

from __future__ import annotations

import importlib
import pkgutil
import textwrap
from pathlib import Path

from gatepost.effects import catalog, handlers
from gatepost.effects.catalog.entries import entries_in, read_family

INDEX = Path(catalog.__file__).with_name("index.py")
HEADER = '"""Which family knows each program. Written by `make index`."""\n\nFAMILIES = {\n'


def names_by_family() -> dict[str, list[str]]:
    found = [each.name for each in pkgutil.walk_packages(handlers.__path__, f"{handlers.__name__}.")]
    modules = {name.removeprefix("gatepost.effects."): importlib.import_module(name) for name in found}
    tables = {name: list(module.PROGRAMS) for name, module in modules.items() if hasattr(module, "PROGRAMS")}
    for path in INDEX.parent.glob("*/*.toml"):
        family = f"catalog.{path.parent.name}.{path.stem}"
        tables[family] = [name for entry in entries_in(read_family(family), "") for name in entry.names]
    return {family: sorted(" ".join(table).split()) for family, table in sorted(tables.items())}


def source() -> str:
    rows = []
    for family, names in names_by_family().items():
        lines = textwrap.wrap(" ".join(names), 96, break_on_hyphens=False)
        rows.append(f'"{family}": (' + "\n".join(f'" {line} "' for line in lines) + "),\n")
    return HEADER + "".join(rows) + "}\n"


if __name__ == "__main__":
    INDEX.write_text(source())
