"""The output that `gatepost run` kept, which goes when its receipts do."""

from __future__ import annotations

import os

from gatepost.storage.ledger.reader import Reader

_RUNS = """SELECT event, session, json_extract(fields, '$.call_id'), json_extract(fields, '$.attempt')
    FROM receipts WHERE seq <= ? AND event IN ('started', 'completed')
    AND CASE WHEN json_valid(fields) THEN json_extract(fields, '$.call_id') GLOB 'run-*' END ORDER BY seq"""


def finished(reader: Reader, folder: str, last_seq: int) -> list[str]:
    """Of the runs that had ended by that row. One whose outcome is unknown is still evidence."""
    started, ended = {}, set()
    for event, session, call_id, attempt in reader.execute(_RUNS, [last_seq]):
        if event == "started":
            started[session, call_id] = os.path.basename(str(attempt))
        elif (session, call_id) in started:
            ended.add(started.pop((session, call_id)))
    # A receipt only picks among the folder's own entries. It never supplies a path.
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(ended.intersection(names))]
