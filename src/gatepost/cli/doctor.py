"""`gatepost doctor`."""

from __future__ import annotations

from pathlib import Path

import click

from gatepost.cli.output import console, plain, print_json
from gatepost.core.redact import redact
from gatepost.hosts.doctor import CheckResult, Status, run_checks
from gatepost.hosts.setup import HOSTS

_MARKS = {
    Status.OK: ("ok", "green"),
    Status.NOTE: ("note", "dim"),
    Status.WARNING: ("warn", "yellow"),
    Status.FAILED: ("FAIL", "bold red"),
}


@click.command()
@click.argument("hosts", nargs=-1, type=click.Choice(list(HOSTS), case_sensitive=False), metavar="[HOST]...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each finding.")
def doctor(hosts: tuple[str, ...], as_json: bool) -> None:
    """Check that the gate is live in each coding agent, and not merely installed.

    Run it in your project, whose settings can switch hooks off. With no HOST, it checks every agent
    that has the gate. Exits 1 if a check fails, and says how to fix it. It changes nothing.

    \b
    Example:
      gatepost doctor
      gatepost doctor codex --json
    """
    report = {
        subject: [each._replace(message=redact(each.message)) for each in dict.fromkeys(results)]
        for subject, results in run_checks(hosts, Path.cwd()).items()
    }
    failed = [name for name, found in report.items() if any(each.status is Status.FAILED for each in found)]
    if as_json:
        for subject, results in report.items():
            for result in results:
                print_json({"subject": subject, **result._asdict()})
    else:
        for subject, results in report.items():
            _show(_title(subject), results)
        verdict = f"Needs fixing: {', '.join(map(_title, failed))}." if failed else _all_live(report)
        click.secho(verdict, fg="red" if failed else "green")
    click.get_current_context().exit(1 if failed else 0)


def _all_live(report: dict[str, list[CheckResult]]) -> str:
    ungated = [name for name, found in report.items() if all(each.status is Status.NOTE for each in found)]
    return "The gate is live" + f", but not in {', '.join(map(_title, ungated))}" * bool(ungated) + "."


def _title(subject: str) -> str:
    return HOSTS[subject].title if subject in HOSTS else "Gatepost"


def _show(title: str, results: list[CheckResult]) -> None:
    click.secho(title, bold=True)
    screen = console()
    for status, check, message, fix in results:
        mark, style = _MARKS[status]
        # Left for the terminal to wrap, so that a path or a command can be copied whole.
        screen.print(plain(f"  {mark:4}", style), plain(f" {check:11} "), plain(message), soft_wrap=True)
        if fix:
            screen.print(plain(f"{'Fix:':>25}", "bold"), plain(fix), soft_wrap=True)
    click.echo()
