"""One reader for every language that has a table: nodes become forms, and forms an outline."""

from __future__ import annotations

from gatepost.testguard.languages import parse_loosely
from gatepost.testguard.outline import Outline, Unreadable
from gatepost.testguard.readers.generic.dialect import Dialect
from gatepost.testguard.readers.generic.lowering import COMMON, Lowerer
from gatepost.testguard.readers.generic.suites import File


def read(path: str, text: str, dialect: Dialect) -> Outline:
    root = parse_loosely(path, dialect.prepare(text))
    if root.is_error:
        raise Unreadable("syntax error")
    return File(dialect.arrange(Lowerer({**COMMON, **dialect.shapes})(root)), dialect).outline()
