"""One call on its way through the gate, and the receipts that it leaves."""

from __future__ import annotations

from gatepost import wording
from gatepost.action import Action, Decision
from gatepost.lean import cached_property
from gatepost.policy.settings import MEGABYTE
from gatepost.post import Post
from gatepost.ruling import Cause, Outcome, Ruling

MOVE_ON = (
    f"Do not retry it or work around the gate. {wording.SKIP} Go on with other work, and say so at the end."
)


class Case:
    def __init__(self, action: Action, decision: Decision, post: Post) -> None:
        self.action, self.decision, self.post = action, decision, post
        self.digest = action.request_digest(decision.scripts)
        self.saving: dict[str, object] | None = None  # the receipt's fields, once it has been tried
        self.began_a_pause = False

    @cached_property
    def _naming(self) -> dict[str, object]:
        return {**wording.describe(self.action), "digest": self.digest}

    def record(self, event: str, **fields: object) -> None:
        self.post.ledger.append(event, self.action.session, **{**self._naming, **fields})

    def record_decision(self, **fields: object) -> None:
        reasons = wording.reasons_as_json(self.decision)
        self.record(
            "decided", project=self.post.project, verdict=self.decision.verdict, reasons=reasons, **fields
        )

    def save(self) -> None:
        """Saves what the call would destroy. If that fails, the call is judged again, as a loss for good."""
        from gatepost.checkpoints.capture import capture
        from gatepost.checkpoints.model import CheckpointError
        from gatepost.checkpoints.save import save
        from gatepost.checkpoints.store import Store
        from gatepost.workspace.git import Git

        post, limits = self.post, self.post.policy.checkpoints
        call = {
            "project": post.project or "",
            "action": wording.summary(self.action),
            "session": self.action.session,
        }
        try:
            contents = capture(self.decision.checkpoint, Git(post.environ), limits.max_megabytes * MEGABYTE)
            saved = save(Store(post.locations.checkpoints), contents, limits, **call) if contents else None
        except CheckpointError as error:
            self.saving = {"error": str(error)}
            self.decision = post.decide(self.action, cannot_save=str(error))
        else:
            size = sum(map(len, contents.values()))
            self.saving = {"checkpoint": saved.id, "files": len(contents), "bytes": size} if saved else {}

    def ruling(self, outcome: Outcome, message: str = "", request_id: str = "") -> Ruling:
        return Ruling(outcome, self.decision, message, None, request_id)

    def refuse(self, cause: Cause, because: str = "", instead: str = "", /, **fields: object) -> Ruling:
        """Writes the call's one `refused` row."""
        self.record("refused", cause=cause, reasons=wording.reasons_as_json(self.decision), **fields)
        because = f"{because} {wording.why(self.decision)}".strip()
        instead = instead or f"{wording.advice(self.decision)} {MOVE_ON}".strip()
        message = wording.refusal(self.action, because, instead)
        return Ruling(Outcome.REFUSED, self.decision, message, cause, str(fields.get("request", "")))
