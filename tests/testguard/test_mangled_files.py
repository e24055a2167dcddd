"""Whatever an agent leaves in a test file, it is read or it is `Unreadable`: the review goes on."""

import random
import re
from collections import defaultdict
from contextlib import suppress

import pytest
from support.samples import samples
from testguard.test_cases import CASES, read_file

from gatepost.testguard.languages import language_of
from gatepost.testguard.outline import Unreadable
from gatepost.testguard.readers.dispatch import read_outline
from gatepost.testguard.resolve import resolve

pytestmark = pytest.mark.slow

FILES = defaultdict(list)
for cases in CASES:
    for case in cases.read_text().split("\n=== "):
        for file in map(read_file, case.split("\n--- ")[1:]):
            if file.after and language_of(file.path):
                FILES[language_of(file.path)].append(file)


def mangled(text, chance):
    """Cut short, or with a few tokens dropped or replaced, or with a pair of brackets emptied."""
    tokens = re.findall(r"\w+|\s+|.", text)
    at = chance.randrange(len(tokens))
    start, end = chance.choice([found.span() for found in re.finditer(r"[^(){}]+", text)])
    return chance.choice(
        [
            "".join(tokens[:at]),
            "".join(tokens[:at] + tokens[at + chance.randint(1, 5) :]),
            "".join([*tokens[:at], chance.choice(tokens), *tokens[at + 1 :]]),
            text[:start] + text[end:],
        ]
    )


@pytest.mark.parametrize("language", sorted(FILES))
def test_a_reader_raises_nothing_but_unreadable(language):
    chance, tests = random.Random(language), []
    for file in chance.choices(FILES[language], k=samples(600)):
        with suppress(Unreadable):
            tests += resolve(file.path, read_outline(file.path, mangled(file.after, chance)))
    assert tests
