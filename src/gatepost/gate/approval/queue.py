"""The lifecycle, applied to stored requests and grants: on one machine and on a team's server alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from gatepost.core.budgets import Reservation
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.requests import Arguments, Grant, Reach, Request, State
from gatepost.gate.approval import lifecycle
from gatepost.gate.approval.matching import Entitlement, edit_of, entitlement, fits, forbids, outranked_until


class Records(Protocol):
    """Where requests and grants are kept. Rows come back as stored, oldest first."""

    def find(self, request_id: str) -> Request | None: ...
    def in_state(self, state: State) -> list[Request]: ...
    def for_call(self, digest: str) -> list[Request]: ...
    def claimed(self, digest: str) -> list[Request]: ...
    def due(self, now: float) -> list[Request]:
        """The open ones whose time has passed, or has yet to come."""

    def save(self, request: Request) -> None: ...
    def grants(self) -> list[Grant]: ...
    def save_grant(self, grant: Grant) -> None: ...
    def remove_grant(self, grant_id: str) -> None: ...
    def record_answer(self, request: Request, detail: Mapping[str, object]) -> None: ...


class NoSuchRequest(GatepostError):
    pass


class RequestQueue:
    """As things stand at `now`. Changes need a transaction, and a yes must be a person's."""

    def __init__(
        self, records: Records, now: float, is_gone: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`is_gone` tells of a folder, where the disk can be seen."""
        self._records, self._now, self._is_gone = records, now, is_gone

    def find(self, request_id: str) -> Request | None:
        stored = self._records.find(request_id)
        return stored and self._current(stored)

    def get(self, request_id: str) -> Request:
        if found := self.find(request_id):
            return found
        raise NoSuchRequest(f"there is no request {request_id}; `gatepost pending` lists the open ones")

    def in_state(self, state: State) -> list[Request]:
        return self._live(self._records.in_state(state), state)

    def for_call(self, digest: str, *states: State) -> list[Request]:
        return self._live(self._records.for_call(digest), *states)

    def showing(self, call: Reach, state: State) -> Request | None:
        """A request that shows all that the call would do."""
        return next((each for each in self.for_call(call.digest, state) if fits(call, each.reach)), None)

    def grants(self) -> list[Grant]:
        return [grant for grant in self._records.grants() if lifecycle.is_in_force(grant, self._now)]

    def file(self, draft: Request) -> Request:
        """The same call twice is one request. One that does more replaces the earlier."""
        approved = self.for_call(draft.reach.digest, State.APPROVED)
        usable = entitlement(
            draft.reach, approved, self.in_state(State.DENIED) if approved else [], []
        ).approval
        if edit := edit_of(draft.reach, approved):  # its claim will hear of that
            return self.get(edit.request)
        if earlier := usable or self.showing(draft.reach, State.PENDING):
            return self.join(earlier, draft.session)
        self.replace_by(draft)
        return self.add(draft)

    def replace_by(self, draft: Request) -> None:
        for earlier in self.for_call(draft.reach.digest, State.PENDING, State.APPROVED):
            if fits(earlier.reach, draft.reach) and not fits(draft.reach, earlier.reach):
                self.expire(earlier, f"Request {draft.id} replaces it.")

    def add(self, draft: Request) -> Request:
        self._sweep()
        self._records.save(request := lifecycle.filed(draft, self._now))
        self._apply_grants([request])
        return self.get(request.id)

    def join(self, request: Request, session: str) -> Request:
        if request.state is State.PENDING and session not in request.reach.sessions:
            reach = request.reach._replace(sessions=[*request.reach.sessions, session])
            self._records.save(request := request._replace(reach=reach))
        return request

    def approve(
        self,
        request: Request,
        by: str,
        seconds: float,
        via: str = "",
        edit: Arguments | None = None,
        **detail: object,
    ) -> None:
        approved = lifecycle.advance(request, "approve", self._now, seconds)
        self._answer(approved._replace(by=by, via=via, edit=edit), detail)
        if request.state is State.DENIED:
            self._apply_grants()

    def grant(
        self, shown: Request, by: str, seconds: float | None, cover: str = "", via: str = "", **detail: object
    ) -> None:
        """Without `seconds`, for the sessions that `shown` names."""
        grant = lifecycle.granted(shown, self._now, seconds, by, cover)
        covers = [scope.label for scope in grant.scopes]
        self.settle(self.get(shown.id), by, via, covers=covers, seconds=seconds, **detail)
        self._records.save_grant(grant)
        self._apply_grants()

    def settle(self, request: Request, by: str, via: str = "", **detail: object) -> None:
        """Marks it as answered by a grant."""
        self._records.save(granted := lifecycle.advance(request, "grant", self._now)._replace(by=by, via=via))
        detail = {**granted.answer_json(), **detail}
        self._records.record_answer(granted._replace(action=request.action), detail)  # to tell, not to keep

    def deny(self, request: Request, by: str, reason: str = "", via: str = "", **detail: object) -> None:
        denied = lifecycle.advance(request, "deny", self._now)._replace(by=by, via=via, reason=reason)
        self._answer(denied, {"reason": redact(reason), **detail})
        self._records.remove_grant(request.id)
        self._apply_grants([])

    def withdraw(self, approved: Request, by: str) -> None:
        """Unlike a denial, it leaves the agent free to ask again."""
        self._records.save(lifecycle.advance(approved, "withdraw", self._now)._replace(by=by, via=""))

    def revoke(self, grant: Grant, by: str) -> None:
        """Ends it for its own request, and for those that it settled and no other grant covers."""
        self._records.remove_grant(grant.id)
        others = self.grants()
        for request in self.in_state(State.GRANTED):
            is_covered = entitlement(request.reach, [], [], others).grants
            was_covered = entitlement(request.reach, [], [], [*others, grant]).grants
            if request.id == grant.id or (request.changed >= grant.given and was_covered and not is_covered):
                self._records.save(lifecycle.advance(request, "revoke", self._now)._replace(by=by, via=""))

    def stranded(self) -> list[Request]:
        """Those that would wait, if their folder were still there."""
        stored = (lifecycle.as_of(each, self._now) for each in self._records.in_state(State.PENDING))
        return [each for each in stored if each.state is not self._current(each).state]

    def expire(self, request: Request, why: str = "") -> None:
        self._records.save(lifecycle.advance(request, "expire", self._now)._replace(reason=why))

    def claim(self, call: Reach) -> Entitlement:
        """Spends an approval that fits the call, or else finds the edit of it, or the grants for it."""
        self._sweep()
        own, grants = self.for_call(call.digest, State.APPROVED), self.grants()
        edits = [each for each in self.in_state(State.APPROVED) if each.edit] if call.edit_key else []
        denied = self.in_state(State.DENIED) if own or edits or grants else []
        found = entitlement(call, [*edits, *own], denied, grants)
        may_be_replaced = call.is_private and not (found.approval and found.approval.edit)
        if may_be_replaced and (edit := edit_of(call, [*own, *self._records.claimed(call.digest)])):
            return Entitlement(edit=edit)
        if found.approval:
            self._records.save(lifecycle.advance(found.approval, "claim", self._now))
        return found

    def reserve(self, call: Reach, take: Callable[[], Reservation]) -> Reservation | Request:
        """Or the denial that outranks the budget. With a reservation, the call no longer waits."""
        if denials := [each for each in self.in_state(State.DENIED) if forbids(each.reach, call)]:
            return denials[-1]
        if edit_of(call, self.for_call(call.digest, State.APPROVED)):  # given since the call's claim
            return Reservation(False, {})
        if (reservation := take()).is_made:
            for request in self.for_call(call.digest, State.PENDING, State.APPROVED):
                self.expire(request, "The call has since fitted its budget.")
        return reservation

    def _answer(self, request: Request, detail: Mapping[str, object]) -> None:
        self._records.save(request)
        self._records.record_answer(request, {**request.answer_json(), **detail})

    def _apply_grants(self, pending: list[Request] | None = None) -> None:
        """Settles the requests that grants cover, and makes denials outlast the grants that they outrank."""
        if not (grants := self.grants()):
            return
        denied = self.in_state(State.DENIED)
        for request in denied:
            if (until := outranked_until(request.reach, grants)) > request.expires:
                self._records.save(request._replace(expires=until))
        for request in self.in_state(State.PENDING) if pending is None else pending:
            if not request.server and (used := entitlement(request.reach, [], denied, grants).grants):
                self.settle(request, used[0].by, grants=[grant.id for grant in used])

    def _sweep(self) -> None:
        """For good, so that no later change of the clock brings one back."""
        for stored in self._records.due(self._now):
            if (request := lifecycle.as_of(stored, self._now)) is not stored:
                self._records.save(request)
        for grant in self._records.grants():
            if not lifecycle.is_in_force(grant, self._now):
                self._records.remove_grant(grant.id)

    def _live(self, stored: Iterable[Request], *states: State) -> list[Request]:
        return [request for request in map(self._current, stored) if request.state in states]

    def _current(self, stored: Request) -> Request:
        """A missing folder is not written down, since it may be on a disk that comes back."""
        request = lifecycle.as_of(stored, self._now)
        is_stranded = request.state is State.PENDING and request.folder and self._is_gone(request.folder)
        return lifecycle.without_its_folder(request) if is_stranded else request
