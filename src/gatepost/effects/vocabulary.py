"""What the words in a subcommand's or a tool's name say that it does."""

from __future__ import annotations

import re

from gatepost.action import Kind

_WORDS_BY_KIND = {
    Kind.READ: """list ls get describe show view read cat inspect status info search find query fetch lookup
        check validate verify lint test diff plan preview help version log logs history count stat stats
        whoami explain print tail head watch download scan""",
    Kind.DESTROY: """delete del destroy purge terminate rm rmi rmr rmdir rb remove drop wipe erase nuke prune
        truncate flush flushall flushdb teardown deprovision decommission deregister unregister revoke
        unpublish yank undeploy expunge obliterate shred forget trash empty evict discard""",
    Kind.PUBLISH: "publish",
    Kind.DEPLOY: "deploy redeploy provision promote rollback",
    Kind.MESSAGE: "send broadcast tweet",
    Kind.REMOTE_CHANGE: "refund payout transfer charge pay",
}
KIND_OF_WORD = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}


def words_of(name: str) -> list[str]:
    """`delete-bucket`, `db:drop`, `deleteBucket` and `DELETE_BUCKET` are each two words."""
    if name.isalpha() and name.islower():
        return [name]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def kind_of(words: list[str]) -> Kind | None:
    """The first word that is a verb decides, so `list-deleted` and `get-delete-marker` only read."""
    for position, word in enumerate(words):
        if kind := KIND_OF_WORD.get(word):
            joined = words[position + 1 :]
            is_two_verbs = kind is Kind.READ and ("and" in joined or "then" in joined)
            return (kind_of(joined) if is_two_verbs else None) or kind
    return None
