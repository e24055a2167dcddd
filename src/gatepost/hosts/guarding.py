"""Where a hook meets the test guard, which it imports only when needed. The guard fails open."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.breakers import pauses
from gatepost.errors import GatepostError, PolicyError
from gatepost.hosts.events import Reply
from gatepost.lean import find_installed_packages
from gatepost.ledger import LedgerError
from gatepost.ledger.fields import storable
from gatepost.post import Post


def ensure_baseline(post: Post, *, is_start: bool = False) -> None:
    """Tried at a start and at the first event only, so that no later call pays for it."""
    key = [storable(post.session)]
    try:
        if not is_start and post.ledger.execute("SELECT 1 FROM guarded WHERE session = ?", key):
            return
        if post.session and post.project and not _is_off(post):
            _take_baseline(post, post.project)
            post.ledger.execute("INSERT OR IGNORE INTO guarded VALUES (?)", key)
    except LedgerError:  # the call's own answer reports that
        return


def review_stop(post: Post, flags: Mapping[str, str]) -> Reply:
    try:
        if not post.session or not post.project or _is_off(post):
            return Reply()
        find_installed_packages()
        from gatepost.tamper.session.guard import at_stop

        stop = at_stop(post, flags, is_paused=bool(pauses.find(post.ledger, post.session)))
    except Exception as error:
        return Reply(warning=_record_failure(post, error))
    return Reply(context=stop.objection, warning=stop.warning)


def _is_off(post: Post) -> bool:
    try:
        return post.policy.tests.mode == "off"
    except PolicyError:  # it may be mended before the stop, when a baseline would come too late
        return False


def _take_baseline(post: Post, project: str) -> None:
    try:
        from gatepost.tamper.session.guard import begin

        begin(post, project)
    except Exception as error:
        _record_failure(post, error)


def _record_failure(post: Post, error: Exception) -> str:
    problem = str(error) if isinstance(error, GatepostError) else repr(error)
    post.ledger.append("test-review", post.session, outcome="error", error=problem)
    return f"gatepost: the tests were not reviewed: {problem}"
