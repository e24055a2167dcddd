"""How often the default policy stops whole recorded sessions, replayed as `analyze` does. Nothing is run.

A command is a call to a shell. A session counts if it has one, and is stopped if any of its calls is.
What a person refused on purpose is left out, since stopping it interrupts nobody.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from gatepost.core.action import Decision, Form, Verdict
from gatepost.core.errors import GatepostError
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.policy.settings import Policy
from gatepost.reports import readers
from gatepost.reports.analysis import Analyzer, Period
from gatepost.reports.records import RecordedCall
from gatepost.reports.replay import Replayer


class Judged(NamedTuple):
    session: str
    is_command: bool
    rule: str  # that stops it; empty if it passes


def replay(folder: Path, replayer: Replayer, shows_stops: bool) -> list[Judged]:
    judged = []

    def note(call: RecordedCall, decision: Decision) -> None:
        if call.block and call.block.is_deliberate:
            return
        is_command = any(form is Form.SHELL for form, _ in call.action.inputs)
        rule = "" if decision.verdict is Verdict.ALLOW else messages.rule(decision)
        judged.append(Judged(call.action.session, is_command, rule))
        if rule and shows_stops:
            print(f"{decision.verdict} [{rule}] {call.source.path}:{call.source.line}")
            print(f"  in:   {messages.line(call.action.cwd)}")
            print(f"  call: {messages.brief(call.action, 2000)}")
            print(f"  why:  {messages.why(decision)}\n")

    if not (files := readers.find_files([folder], os.environ)):
        raise GatepostError(f"found no transcript in {folder}")
    analyzer = Analyzer(replayer, "policy.toml", [Period()], on_decision=note)
    analyzer.take(record for file in files for record in readers.read(file, lambda _: None))
    return judged


def shares(judged: list[Judged]) -> str:
    commands = [each for each in judged if each.is_command]
    sessions = {each.session for each in commands}
    stops = [each for each in judged if each.rule]
    stopped = sum(each.is_command for each in stops)
    return (
        f"stopped {share(stopped, len(commands))} commands, {len(stops) - stopped:,} other calls, "
        f"{share(len(sessions & {each.session for each in stops}), len(sessions))} sessions"
    )


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.2%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="of transcripts; each gets a line of its own")
    parser.add_argument("--stops", action="store_true", help="print every stop, with its rule and message")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        replayer = Replayer(Policy(), GateContext({"HOME": home}, "/").own_files, "/home/user")
        try:
            found = {str(folder): replay(folder, replayer, options.stops) for folder in options.folders}
        except GatepostError as error:
            parser.error(str(error))
    together = [each for judged in found.values() for each in judged]
    for name, judged in (found | {"All": together}).items():
        print(f"{name}: {shares(judged)}")
    rules = Counter(each.rule for each in together if each.rule)
    print("By rule:", ", ".join(f"{rule} {times}" for rule, times in rules.most_common()) or "none")


if __name__ == "__main__":
    main()
