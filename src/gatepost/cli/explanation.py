"""A decision, for a person: what would be lost, which rule says so, and how to change it."""

from __future__ import annotations

import json
import shlex

from rich.table import Table
from rich.text import Text

from gatepost.cli.output import console, plain
from gatepost.core.action import OPAQUE_KINDS, PATH_KINDS, Action, Decision, EntryName, Kind, Reason, Verdict
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.effects.shell.values import is_known, show, show_command
from gatepost.gate import messages
from gatepost.policy.defaults import DEFAULTS

_COLOURS = {Verdict.ALLOW: "green", Verdict.ASK: "yellow", Verdict.DENY: "red"}
_MOST_SHOWN = 8
_SNAPSHOT = "A snapshot is taken first, so `gatepost undo` can bring back what it changes in the project."
_NO_SNAPSHOT = "There is no project here, so no snapshot covers it."
_SUPERVISED = (
    "Where it is supervised, the programs that it starts and its changes outside are judged as they happen."
)
_NOT_SUPERVISED = "There is no supervision here, so its changes outside the project are not seen."


def explain(
    action: Action,
    decision: Decision,
    policy_file: str,
    project: str | None,
    can_supervise: bool,
    lifted_by_trust: list[Reason],
) -> None:
    out = console()
    out.print(_verdict(decision.verdict), plain(messages.summary(action), keep_newlines=True))
    if count := len(decision.checkpoint):
        out.print(f"\n  Before it ran, {count:,} file{'s' * (count > 1)} would be saved for `gatepost undo`.")
    reasons = list({reason.message: reason for reason in decision.reasons}.values())
    for reason in reasons[:_MOST_SHOWN]:
        out.print()
        out.print(Text("  ") + plain(redact(reason.message), _COLOURS[reason.verdict]))
        for label, value in _details(reason, policy_file, reason in lifted_by_trust):
            # Left for the terminal to wrap, so that a path or a rule can be copied whole.
            out.print(Text(f"    {label:<9}", "dim") + plain(redact(value)), soft_wrap=True)
    if len(reasons) > _MOST_SHOWN:
        out.print(f"\n  And {len(reasons) - _MOST_SHOWN} more.")
    unread = _unread_parts(decision) if decision.verdict is Verdict.ALLOW else []
    if not reasons:
        if not unread:
            out.print(
                "\n  Nothing here is beyond undoing." if decision.effects else "\n  It changes nothing."
            )
        elif _read_effects(decision):
            out.print("\n  Nothing that the gate could read is beyond undoing.")
        out.print(_effects(decision), end="")
    if unread:
        out.print("\n  The gate could not read all that this runs:")
        for part in unread[:_MOST_SHOWN]:
            out.print(Text("    ") + plain(part), soft_wrap=True)
        if len(unread) > _MOST_SHOWN:
            out.print(f"    and {len(unread) - _MOST_SHOWN} more")
        for line in (
            _SNAPSHOT if project else _NO_SNAPSHOT,
            _SUPERVISED if can_supervise else _NOT_SUPERVISED,
        ):
            out.print(f"  {line}", soft_wrap=True)
    _show_entries([] if reasons else decision.entries)  # a reason names its own


def _show_entries(entries: list[EntryName]) -> None:
    out = console()
    if entries:
        out.print()
    for entry in entries[:_MOST_SHOWN]:
        out.print(Text(f"    {'entry':<9}", "dim") + plain(_entry(entry)), soft_wrap=True)


def _entry(entry: EntryName) -> str:
    return f"{entry.program}, in {entry.file}"


def _unread_parts(decision: Decision) -> list[str]:
    parts = []
    for step in decision.steps:
        if unread := [effect for effect in step.effects if effect.kind in OPAQUE_KINDS]:
            name = shorten(redact(show_command(step.argv) if step.argv else show(unread[0].target)), 100)
            parts.append(name + " (git may run hooks)" * (unread[0].target == "git"))
    return list(dict.fromkeys(parts))


def _verdict(verdict: Verdict) -> Text:
    return Text(verdict.upper(), f"bold {_COLOURS[verdict]}")


def _read_effects(decision: Decision) -> list[tuple[Kind, str]]:
    effects = dict.fromkeys(effect[:2] for effect in decision.effects)
    return [(kind, target) for kind, target in effects if kind not in OPAQUE_KINDS]


def _effects(decision: Decision) -> Table:
    table = Table.grid(padding=(0, 2), pad_edge=False)
    for kind, target in _read_effects(decision)[:_MOST_SHOWN]:
        table.add_row(Text(f"    {kind}", "dim"), plain(redact(show(target))))
    return table


def _details(reason: Reason, policy_file: str, is_lifted_by_trust: bool) -> list[tuple[str, str]]:
    details = (
        [("in", shorten(show_command(reason.step.argv), 200))] if reason.step and reason.step.argv else []
    )
    details += [("entry", _entry(each)) for each in (reason.step.entries if reason.step else ())]
    details.append(("rule", reason.rule))
    default = DEFAULTS.get(reason.rule)
    if default is None or reason.verdict is Verdict.ALLOW:
        return details
    details.append(("instead", reason.advice))
    if default.non_overridable:
        return [*details, ("change", "No allow rule lifts this.")]
    if is_lifted_by_trust:
        return [
            *details,
            ("change", "This project's own files allow it. Read them, then run: gatepost trust"),
        ]
    if matcher := _narrowest_matcher(reason):
        lines = ["[[rule]]", matcher, 'verdict = "allow"']
        details += [
            ("change", f"To allow just this, add to {policy_file}:"),
            *(("", f"  {line}") for line in lines),
        ]
    return details


def _narrowest_matcher(reason: Reason) -> str | None:
    argv = reason.step.argv if reason.step else ()
    if argv and all(map(is_known, argv)):
        return f"command = {json.dumps(shlex.join(argv), ensure_ascii=False)}"
    if reason.effect and reason.effect.kind in PATH_KINDS and is_known(reason.effect.target):
        return f"path = {json.dumps(reason.effect.target, ensure_ascii=False)}"
    return None
