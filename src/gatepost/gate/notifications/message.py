"""The words of a notification. An agent wrote most of them, and any service may read them as markup."""

from __future__ import annotations

import re
from typing import NamedTuple

from gatepost.core.locations import LOCAL_INBOX
from gatepost.core.redact import MASK, redact
from gatepost.core.text import shorten, visible
from gatepost.gate.notifications.flood import WINDOW_MINUTES, Turn
from gatepost.policy.settings import Policy

_LONGEST_LINE = 180
_LONGEST_NAME = 80
_MOST_LINES = 5
# No escape means the same to every service, so these become their full-width twins.
_MARKUP = r"[<>@*`\[\]~|#\\]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=//)"
_TO_FULL_WIDTH = 0xFEE0


class Notification(NamedTuple):
    about: str
    session: str
    title: str
    body: str
    page: str
    command: str


def compose(
    notification: Notification, policy: Policy, project: str | None, turn: Turn, inbox: str
) -> tuple[str, str]:
    """The title and the body. The agent's lines stand behind a bar, so that none can pose as ours."""
    body = notification.body
    for url in policy.notify.urls:
        body = body.replace(url, MASK)
    lines = [f"│ {inert(line, _LONGEST_LINE)}" for line in _few(redact(body).strip().split("\n"))]
    if notification.session:
        lines.append(f"Session: {inert(notification.session, _LONGEST_NAME)}")
    lines.append(f"Inbox: {visible(redact(inbox or LOCAL_INBOX))}{visible(notification.page)}")
    if command := notification.command or _command_for(notification, policy):
        lines.append(f"Or run: {inert(command, _LONGEST_LINE)}")
    if turn.held_back:
        lines.append(f"Held back before this one: {turn.held_back}.")
    if turn.is_last:
        lines.append(f"More like this are held back for up to {WINDOW_MINUTES} minutes. The inbox has them.")
    where = f" in {inert(project.rpartition('/')[2], _LONGEST_NAME)}" if project else ""
    return f"Gatepost: {inert(notification.title, _LONGEST_NAME)}{where}", "\n".join(lines)


def inert(text: str, limit: int) -> str:
    """One line that is no markup, link, mention or header. It is redacted before it is cut."""
    line = shorten(visible(redact(text)[: limit + 1].replace("\t", " ")), limit)
    return re.sub(_MARKUP, lambda found: chr(ord(found[0]) + _TO_FULL_WIDTH), line)


def _few(lines: list[str]) -> list[str]:
    """The last line stays, because the reasons follow the command."""
    if len(lines) <= _MOST_LINES:
        return lines
    kept = _MOST_LINES - 2
    return [*lines[:kept], f"… {len(lines) - kept - 1:,} more lines …", lines[-1]]


def _command_for(notification: Notification, policy: Policy) -> str:
    needs_the_inbox = policy.team.url or policy.approvals.require_passkey
    is_ours_to_answer = notification.page.startswith("/requests/") and not needs_the_inbox
    return f"gatepost approve {notification.page.rpartition('/')[2]}" if is_ours_to_answer else ""
