"""A first policy file. It changes nothing until a line is uncommented."""

from __future__ import annotations

import json
import textwrap
from itertools import groupby

from gatepost.policy.meanings import MEANINGS
from gatepost.policy.schema import KEYS
from gatepost.policy.settings import Policy

_USERS = "Your Gatepost policy, for every project."
_PROJECTS = (
    "This project's Gatepost policy. It can only tighten each user's own, until they run `gatepost trust`."
)
_HOW = """\
# Each setting is shown with its default. To change one, remove its # and edit
# the value. To see what is in force: gatepost policy show
"""
_RULE = """\
#     [[rule]]
#     command = "make release*"
#     verdict = "deny"
#     reason = "Releases are made by CI."
"""
_PERSONAL = ("team", "notify")  # a project's file is shared, and has no say in these


def starter(*, for_project: bool = False) -> str:
    parts = [_comment(_PROJECTS if for_project else _USERS) + _HOW]
    for table, names in groupby(KEYS, lambda name: name.rpartition(".")[0]):
        if not (for_project and table in _PERSONAL):
            heading = f"{_comment(MEANINGS[table])}[{table}]\n" if table else ""
            parts.append(heading + "".join(map(_setting, names)))
    parts.append(_comment(f"{MEANINGS['rule']} There are none by default. An example:") + _RULE)
    return "\n".join(parts)


def _setting(name: str) -> str:
    field, default = name.rpartition(".")[2], Policy().setting(name)
    if default is None:  # no one value would leave things as they are
        return _comment(MEANINGS[name]) + "#\n"
    return f"{_comment(MEANINGS[name])}#{field} = {json.dumps(default)}\n"


def _comment(text: str) -> str:
    return textwrap.fill(text, 79, initial_indent="# ", subsequent_indent="# ") + "\n"
