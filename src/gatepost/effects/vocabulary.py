"""What the words in a subcommand's or a tool's name say that it does."""

from __future__ import annotations

import re

from gatepost.action import Kind

# RUN is work on this machine. NETWORK_WRITE changes something: routine, unless the program is known
# to act on a live service.
_WORDS_BY_KIND = {
    Kind.READ: """list ls get describe show view read cat inspect status info search find query fetch lookup
        check validate verify lint diff plan preview help version history count stat whoami explain print
        tail head watch download scan grep top wait ping display retrieve simulate estimate exists compare""",
    Kind.RUN: """test build compile generate gen init new install login logout configure completion serve dev
        fmt format bundle render convert export dump pull clone open use select doctor analyze synth echo
        say""",
    Kind.NETWORK_WRITE: """create add update set put patch edit modify apply scale start stop restart enable
        attach import upload push sync migrate upgrade run exec execute invoke trigger commit rename move mv
        copy cp write insert assign grant replace resize register submit merge approve close pause resume""",
    Kind.DESTROY: """delete del destroy purge terminate rm rmi rmr rmdir rb remove drop wipe erase nuke prune
        truncate flush flushall flushdb teardown deprovision decommission deregister unregister revoke
        unpublish yank undeploy expunge obliterate shred forget trash empty evict discard reset clear kill
        deleteall dropall dropdb dismantle dispose zap abandon retire""",
    Kind.REMOTE_CHANGE: """refund payout transfer charge pay void cancel disable deactivate suspend shutdown
        reboot poweroff drain cordon failover rotate restore uninstall detach disassociate deallocate ban
        invalidate expire overwrite down""",
    Kind.PUBLISH: "publish",
    Kind.DEPLOY: "deploy redeploy provision promote rollback",
    Kind.MESSAGE: "send broadcast tweet",
}
KIND_OF_WORD = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}
ROUTINE = (Kind.READ, Kind.RUN, Kind.NETWORK_WRITE)
_NEVER_NOUNS = frozenset({"test", "create", "add", "set", "enable", "generate"})


def words_of(name: str) -> list[str]:
    """`delete-bucket`, `db:drop`, `deleteBucket` and `DELETE_BUCKET` are each two words."""
    if name.isalpha() and name.islower():
        return [name]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def kind_of(words: list[str]) -> Kind | None:
    """The first verb decides, so `get-delete-marker` only reads. A later one can be joined by `and`."""
    for position, word in enumerate(words):
        if kind := KIND_OF_WORD.get(word):
            later = kind_of(words[position + 1 :]) if kind in ROUTINE else None
            is_joined = "and" in words or "then" in words
            # In `build-delete` and `migrate:reset` the first word is the noun.
            is_noun = kind is not Kind.READ and word not in _NEVER_NOUNS and words[-1] in KIND_OF_WORD
            return later if later and later not in ROUTINE and (is_joined or is_noun) else kind
    return None
