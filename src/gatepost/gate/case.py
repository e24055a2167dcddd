"""One call on its way through the gate, and the receipts that it leaves."""

from __future__ import annotations

from gatepost.core.action import Action, Decision
from gatepost.core.causes import Cause
from gatepost.core.lean import cached_property
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.gate.ruling import Outcome, Ruling
from gatepost.policy.settings import MEGABYTE

MOVE_ON = (
    f"Do not retry it or work around the gate. {messages.SKIP} Go on with other work, and say so at the end."
)


class Case:
    def __init__(self, action: Action, decision: Decision, context: GateContext) -> None:
        self.action, self.decision, self.context = action, decision, context
        self.digest = action.request_digest(decision.scripts)
        self.saving: dict[str, object] | None = None  # the receipt's fields, once it has been tried
        self.began_a_pause = False

    @cached_property
    def _naming(self) -> dict[str, object]:
        return {**messages.describe(self.action), "digest": self.digest}

    def record(self, event: str, **fields: object) -> None:
        self.context.ledger.append(event, self.action.session, **{**self._naming, **fields})

    def record_decision(self, **fields: object) -> None:
        reasons = messages.reasons_as_json(self.decision)
        self.record(
            "decided", project=self.context.project, verdict=self.decision.verdict, reasons=reasons, **fields
        )

    def save(self) -> None:
        """Saves what the call would destroy. If that fails, the call is judged again, as a loss for good."""
        from gatepost.storage.checkpoints.capture import capture
        from gatepost.storage.checkpoints.model import CheckpointError
        from gatepost.storage.checkpoints.save import save
        from gatepost.storage.checkpoints.store import Store
        from gatepost.storage.workspace.git import Git

        context, limits = self.context, self.context.policy.checkpoints
        call = {
            "project": context.project or "",
            "action": messages.summary(self.action),
            "session": self.action.session,
        }
        try:
            contents = capture(
                self.decision.checkpoint, Git(context.environ), limits.max_megabytes * MEGABYTE
            )
            saved = save(Store(context.locations.checkpoints), contents, limits, **call) if contents else None
        except CheckpointError as error:
            self.saving = {"error": str(error)}
            self.decision = context.decide(self.action, cannot_save=str(error))
        else:
            size = sum(map(len, contents.values()))
            self.saving = {"checkpoint": saved.id, "files": len(contents), "bytes": size} if saved else {}

    def ruling(self, outcome: Outcome, message: str = "", request_id: str = "") -> Ruling:
        return Ruling(outcome, self.decision, message, None, request_id)

    def refuse(self, cause: Cause, because: str = "", instead: str = "", /, **fields: object) -> Ruling:
        """Writes the call's one `refused` row."""
        self.record("refused", cause=cause, reasons=messages.reasons_as_json(self.decision), **fields)
        because = f"{because} {messages.why(self.decision)}".strip()
        instead = instead or f"{messages.advice(self.decision)} {MOVE_ON}".strip()
        message = messages.refusal(self.action, because, instead)
        return Ruling(Outcome.REFUSED, self.decision, message, cause, str(fields.get("request", "")))
