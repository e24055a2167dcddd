"""Changes values inside JSON, since changed bytes seldom get past its decoder."""

from __future__ import annotations

import json
import random

import atheris
from support.parsers import places_in

_ODD = (
    None,
    True,
    -1,
    10**400,
    float("nan"),
    float("inf"),
    "",
    "\0",
    "\ud800",
    "~\0",
    "{",
    [],
    [[]],
    [{}],
    {},
)


def mutate_json_lines(data: bytes, most: int, seed: int) -> bytes:
    chance = random.Random(seed)
    try:
        rows = [json.loads(line) for line in data.splitlines()]
    except (ValueError, RecursionError):
        rows = []
    places = list(places_in(rows))
    if not places or chance.random() < 0.1:
        return atheris.Mutate(data, most)
    for holder, key in chance.choices(places, k=1 + len(places) // 100):
        if isinstance(value := holder[key], str) and chance.random() < 0.6:
            text = value.encode(errors="replace")
            holder[key] = atheris.Mutate(text, len(text) + 40).decode(errors="replace")
        else:
            other, other_key = chance.choice(places)
            holder[key] = json.loads(json.dumps(chance.choice([other[other_key], chance.choice(_ODD)])))
    return "\n".join(map(json.dumps, rows)).encode()[:most]
