"""Formats receipts for people: a heading for each run of one session, then an entry a row."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby, pairwise

from rich.console import Console
from rich.text import Text

from gatepost.cli.output import console, plain
from gatepost.core.text import shorten
from gatepost.gate.messages import exposed_credential, rotate, without_supervision
from gatepost.reports.timeline import STOPPED, Receipt, has_failed, stopped, why_failed

_STYLES = {"allow": "green", "ask": "yellow", "deny": "bold red", "exposed": "bold red"} | dict.fromkeys(
    ("refused", "failed", STOPPED), "red"
)
_SHOWN_ELSEWHERE = {"seq", "time", "session", "event", "host", "project", "action", "reasons", "altered"}
_ONLY_IN_JSON = {"hash", "digest", "call_id", "cwd", "tool", "typed", "position"}
_ADDED_BY_A_TEAM = {"about", "agent", "machine", "recorded_by", "links", "shown"}
_MAX_LINE = 400


def print_timeline(receipts: Sequence[Receipt]) -> None:
    out, overruled = console(), set(map(id, stopped(receipts)))
    receipts = [{**each, "verdict": STOPPED} if id(each) in overruled else each for each in receipts]
    seq_width = max((len(str(receipt["seq"])) for receipt in receipts), default=0)
    label_width = max((len(_label(receipt)) for receipt in receipts), default=0)
    runs = groupby(
        receipts, lambda receipt: (_when(receipt, "%a %d %b %Y"), _origin(receipt), receipt["session"])
    )
    for index, ((day, origin, session), group) in enumerate(runs):
        run = list(group)
        if index:
            out.print()
        out.print(_heading(day, origin, session, run))
        for previous, receipt in pairwise([{}, *run]):
            margin = plain(f"  {receipt['seq']!s:>{seq_width}}  {_when(receipt, '%H:%M:%S')}  ", "dim")
            label = _label(receipt)
            label_cell = plain(f"{label:<{label_width}}  ", _STYLES.get(label, "cyan"))
            _print_beside(out, Text.assemble(margin, label_cell), list(_lines(_news(receipt, previous))))


def _heading(day: str, origin: list[object], session: object, run: Sequence[Receipt]) -> Text:
    known = {key: value for receipt in run for key, value in receipt.items() if value}
    parts = [plain(day, "bold"), *(plain(_brief(each)) for each in origin if each)]
    parts += [plain(_brief(known[key])) for key in ("host", "project") if key in known]
    parts.append(plain(f"session {_brief(session)}" if session else "no session", "dim"))
    return Text(" · ").join(parts)


def _origin(receipt: Receipt) -> list[object]:
    """Of a row from a team's database."""
    return [receipt.get("agent"), receipt.get("machine")] if "recorded_by" in receipt else []


def _label(receipt: Receipt) -> str:
    if has_failed(receipt):
        return "failed"
    verdict = receipt.get("verdict") if receipt["event"] == "decided" else None
    return shorten(str(verdict or receipt["event"]), 20)


def _news(receipt: Receipt, previous: Receipt) -> Receipt:
    """A later row of the same call leaves out what the row above it has just said."""
    if receipt["event"] in ("decided", "entered") or receipt.get("action") != previous.get("action"):
        return receipt
    return {k: v for k, v in receipt.items() if k not in ("action", "reasons") or v != previous.get(k)}


def _lines(receipt: Receipt) -> Iterator[Text]:
    """The action, the reasons, then whatever else the row holds, so that any event reads well."""
    if receipt.get("altered") is True:
        yield plain("Do not believe this row: it does not fit its chain.", "bold red")
    if action := receipt.get("action"):
        yield plain(_brief(action))
    reasons = receipt.get("reasons") or []
    for reason in reasons if isinstance(reasons, list) else [reasons]:
        match reason:
            case {"rule": rule, "message": message}:
                yield Text.assemble(plain(_brief(message), "italic"), plain(f" [{_brief(rule)}]", "dim"))
            case _:
                yield plain(_brief(reason), "italic")
    if sentences := _sentences(receipt):
        yield from (plain(_brief(each), "italic") for each in sentences if each)
    elif details := ", ".join(f"{key}: {_brief(value)}" for key, value in _details(receipt).items()):
        yield plain(details, "dim")


def _sentences(receipt: Receipt) -> list[str]:
    """For the events whose fields would not explain themselves."""
    if has_failed(receipt):
        return [why_failed(receipt)]
    match receipt:
        case {"event": "lost"}:
            work, unheld = _paths(receipt, "work"), _paths(receipt, "unheld")
            saved = receipt.get("checkpoint")
            lines = [work and f"Destroyed {work}.", unheld and f"Destroyed, and in no snapshot: {unheld}."]
            return list(filter(None, [*lines, f"To bring it back: gatepost undo {saved}" if saved else ""]))
        case {"event": "paused", "reason": str(reason), "resume": str(token)}:
            return [reason, str(receipt.get("summary", "")), f"To resume it: gatepost resume {token}"]
        case {"event": "exposed"}:
            return [rotate(exposed_credential(receipt))]
        case {"event": "not-saved", "why": str(why)}:
            paths = _paths(receipt, "paths")
            return [
                f"No snapshot holds {paths}: {why}." if paths else f"This session gets no snapshots: {why}."
            ]
        case {"event": "overridden", "why": str(why)}:
            return [why]
        case {"event": "unsupervised", "why": str(why)}:
            sentence = without_supervision(why, is_refused=bool(receipt.get("is_refused")))
            return [sentence] if receipt.get("action") else ["Every command", sentence]
    return []


def _paths(receipt: Receipt, key: str) -> str:
    paths = found if isinstance(found := receipt.get(key), list) else []
    return ", ".join(str(path).removeprefix(f"{receipt.get('project')}/") for path in paths)


def _details(receipt: Receipt) -> Receipt:
    """The remaining fields, less those that would only repeat the label."""
    label = _label(receipt)
    if label in ("allow", STOPPED) and not receipt.get("reasons"):
        return {}  # most rows: one line each keeps the others easy to spot
    hidden = _SHOWN_ELSEWHERE | _ONLY_IN_JSON | ({"diff"} if label == "test-review" else set())
    hidden |= _ADDED_BY_A_TEAM if _origin(receipt) else set()
    return {k: v for k, v in receipt.items() if k not in hidden and v not in (label, None, "", [], {})}


def _print_beside(out: Console, margin: Text, lines: list[Text]) -> None:
    """Every line stays right of the margin, so that an agent's text cannot pose as a row."""
    if not out.soft_wrap:
        width = max(out.width - margin.cell_len, 20)
        lines = [part for line in lines for part in line.wrap(out, width)]
    for line in lines or [Text()]:
        entry = margin + line
        entry.rstrip()
        out.print(entry, soft_wrap=True)
        margin = Text(" " * margin.cell_len)


def _brief(value: object) -> str:
    return shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), _MAX_LINE)


def _when(receipt: Receipt, form: str) -> str:
    """In local time. A time that was edited into nonsense is shown as it is."""
    try:
        return datetime.fromisoformat(str(receipt["time"])).astimezone().strftime(form)
    except (ValueError, OverflowError):
        return shorten(str(receipt["time"]), 24)
