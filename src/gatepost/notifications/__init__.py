"""Telling a person, through Apprise, that something waits for them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.post import Post


def announce(post: Post, about: str, session: str, title: str, body: str, page: str = "/") -> None:
    """Never raises, and does not wait for the delivery. `page` is a path in the inbox."""
