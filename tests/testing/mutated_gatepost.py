"""`gatepost` with a broken terminal check: `python mutated_gatepost.py MUTANT ARGUMENT...`."""

import os
import sys

from gatepost.__main__ import main
from gatepost.core.causes import Cause
from gatepost.gate.approval import terminal
from gatepost.gate.approval.channel import Answer

confirm = terminal.confirm


def only_if_isatty(*descriptors):
    def mutant(*question):
        return confirm(*question) if all(map(os.isatty, descriptors)) else Answer(Cause.NOBODY_PRESENT)

    return mutant


MUTANTS = {
    "isatty on both": only_if_isatty(0, 1),
    "isatty on stdin": only_if_isatty(0),
    "isatty on stdout": only_if_isatty(1),
    "always yes": lambda *_: Answer(None),
    "always no": lambda *_: Answer(Cause.NOBODY_PRESENT),
}

if __name__ == "__main__":
    terminal.confirm = MUTANTS[sys.argv.pop(1)]
    main()
