"""What a supervisor is told before it asks: whether to supervise, and which changes need no question."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from contextlib import suppress

from gatepost.core.paths import fixed_directory, is_within
from gatepost.gate import allowances
from gatepost.gate.allowances import Allowance
from gatepost.gate.messages import DOCTOR, FOR_THE_PERSON
from gatepost.policy.rules import guarded_by
from gatepost.policy.zones import Zone
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.guarded import has_receipt
from gatepost.storage.ledger.messages import leave_notice
from gatepost.storage.snapshots.checkpoints import new_id
from gatepost.storage.workspace.layout import linked_work_trees
from gatepost.supervisor.asking import Decider, Refused, View, has_approval
from gatepost.supervisor.launch import REFUSE, RUN
from gatepost.supervisor.programs import rerun_unsupervised


def find_call(argv: Sequence[str], cwd: str, decider: Decider) -> Allowance:
    """With no `argv`, or if no hook has told of them, a call that is allowed nothing."""
    session = decider.environ.get("CLAUDE_CODE_SESSION_ID") or decider.environ.get("GATEPOST_SESSION", "")
    with suppress(LedgerError):
        if argv and (call := allowances.take(decider.ledger, argv, cwd, session)):
            return call
    name = os.urandom(4).hex()
    return Allowance(session or f"supervised-{name}", name, cwd, checkpoint=new_id())


def runs_unsupervised(call: Allowance, decider: Decider) -> bool:
    """If so, that is on record, unless the policy wants no supervision at all."""
    context = decider.view(call.session).context
    if context.known_policy().supervision.mode == "off":
        return True
    if why := call.unsupervised or _approved_rerun(call, decider):
        record(decider, call.session, receipts.Unsupervised(call.action, why))
    return bool(why)


def _approved_rerun(call: Allowance, decider: Decider) -> str:
    rerun = rerun_unsupervised(call)
    if call.length and has_approval(decider.view(call.session).context, rerun.digest()):
        with suppress(Refused):
            decider.for_waiting().ask(rerun, decider.decide(rerun), call._replace(action=""))
            return "a person approved that"
    return ""


def despite(obstacle: str, call: Allowance, decider: Decider) -> tuple[str, str]:
    """The order where no supervisor can start, and what to say on standard error."""
    if decider.view(call.session).context.known_policy().supervision.mode == "required":
        record(decider, call.session, receipts.Unsupervised(call.action, obstacle, is_refused=True))
        return REFUSE, f"gatepost: refused, because the policy requires supervision, and {obstacle}. {DOCTOR}"
    line = f"gatepost: commands run unsupervised here, because {obstacle}."
    with suppress(LedgerError):
        if has_receipt(decider.ledger, "", "unsupervised", obstacle):
            return RUN, ""
        decider.ledger.record("", receipts.Unsupervised("", obstacle))
        if call.length and not call.call_id.startswith("run-"):  # only the model reads a host's command
            leave_notice(decider.ledger, [call.session], FOR_THE_PERSON, line)
            return RUN, ""
    return RUN, line


def record(decider: Decider, session: str, receipt: receipts.Unsupervised) -> None:
    with suppress(LedgerError):  # the hook has told of that
        decider.ledger.record(session, receipt)


def places(view: View, unheld: Sequence[str], covered: Collection[str]) -> dict[str, bool]:
    """As `Terms` takes them. Of the other projects, only those that a snapshot has `covered` are free."""
    zones, facts = view.zones, view.zones.facts
    roots, guarded = dict(zones.roots), [*unheld, *zones.records, *zones.settings]
    guarded += [fixed_directory(target) for _, target in view.refused if target.startswith("/")]
    roots = dict.fromkeys(map(fixed_directory, facts.other_projects.named), Zone.OUTSIDE) | roots
    for project in zones.projects:
        if project != zones.project and project not in covered:
            roots[project] = Zone.OUTSIDE
        elif roots.get(project) is Zone.PROJECT and (repository := facts.repository(project)):
            roots |= {tree: zones.locate(tree)[0] for tree in linked_work_trees(repository)}
            guarded.append(repository.common_dir)
    rules = view.context.with_their_rules(view.context.known_policy()).rules
    by_rules = list(filter(None, (guarded_by(rule, facts) for rule in rules if rule.path)))
    free = {root for root, zone in roots.items() if zone is not Zone.OUTSIDE}
    free -= {root for root in free for folder in by_rules if is_within(root, folder)}
    inside = {f"{path.rstrip('/')}/": path in free for path in roots}
    inside |= {f"{path.rstrip('/')}/": False for path in (*guarded, *by_rules)}
    return dict.fromkeys((*roots, *guarded, *by_rules), False) | inside
