"""Why a call failed, in the few words that its receipt keeps. Pure."""

from __future__ import annotations

import json
import re

from gatepost.core import outputs
from gatepost.core.redact import redact
from gatepost.core.text import shorten

_END_READ = 16_000
_LONGEST_REASON = 200
# Most hosts give the status only in the text for the model.
_STATUS = r"""(?im)(?:^|<[\w :]*)exit code:? (-?\d{1,3})>?$|"exit_code": (-?\d{1,3})\b"""
_TELLING = r"(?i)error|fatal|fail|panic|exception|denied|refused|not found|no such|cannot|timed out"
_SAYS_NOTHING = (
    r"(?i)(?:error|signal): \(none\)|process group|make(?:\[\d+\])?: \*\*\*|npm (?:error|err!) a complete"
)


def explain(output: str) -> dict[str, object]:
    """The fields `exit_code` and `failure`, as far as the output tells them."""
    text = outputs.as_read(_unwrapped(output))
    fields: dict[str, object] = {}
    if status := re.search(_STATUS, output) or re.search(_STATUS, text):
        fields["exit_code"] = int(status[1] or status[2])
    if reason := _reason(text):
        fields["failure"] = reason
    return fields


def _unwrapped(output: str) -> object:
    try:
        return json.loads(output)
    except (ValueError, RecursionError):
        return output


def _reason(text: str) -> str:
    """The last line that names a fault, or else the last. A lone word may be part of a key, so it is none."""
    # The line that the cut runs through goes, since half a secret would no longer be recognised.
    end = text if len(text) <= _END_READ else text[-_END_READ:].partition("\n")[2]
    lines = [line.strip(" \t=") for line in redact(end).splitlines()]
    lines = [e for e in lines if " " in e and not re.search(_STATUS, e) and not re.match(_SAYS_NOTHING, e)]
    telling = [line for line in lines if re.search(_TELLING, line)]
    return shorten((telling or lines or [""])[-1], _LONGEST_REASON)
