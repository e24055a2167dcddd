"""What the words in a subcommand's or a tool's name say that it does."""

from __future__ import annotations

import re
from functools import lru_cache

from gatepost.core.action import Kind

# RUN is work on this machine. NETWORK_WRITE changes something: routine, unless the program is known
# to act on a live service.
_WORDS_BY_KIND = {
    Kind.READ: """list ls get describe show view read cat inspect status info search find query fetch lookup
        check validate verify lint diff plan preview help version history count stat whoami explain print
        tail head watch download scan grep top wait ping display retrieve simulate estimate exists compare
        peek""",
    Kind.RUN: """test build compile generate gen init new install login logout configure completion serve dev
        fmt format bundle render convert export dump pull clone open use select doctor analyze synth echo
        say""",
    Kind.NETWORK_WRITE: """create add update set put patch edit modify apply scale start stop restart enable
        attach import upload push sync migrate upgrade run exec execute invoke trigger commit rename move mv
        copy cp write insert assign grant replace resize register submit merge approve close pause resume
        up alter change unset toggle activate associate bind unbind link unlink lock unlock block unblock mute
        unmute silence snooze ack acknowledge resolve reject retry rerun replay requeue redrive reindex reload
        rebuild recreate rebalance reassign renew regenerate revert undo abort halt archive unarchive clean
        cleanup gc compact vacuum release launch invite unassign unsubscribe disconnect uncordon upsert
        undelete unsuspend unpause produce enqueue dequeue untag seek signal off reinstall swap restage
        reprovision reconfigure rekey hibernate shrink relocate evacuate shelve dismiss decline kick
        unschedule unshare unmap unexpose unseal downgrade deprecate redact anonymize interrupt eject
        rewind accept allocate unauthorize reschedule extend increase decrease reserve
        disallow expose unpin protect enroll initiate reactivate reinstate redistribute replicate resend
        resubmit finalize repair recover freeze unfreeze taint untaint reconcile reopen reclaim unmanage
        unmonitor unpeer unclaim ungroup unpair untrust unapprove adjust append increment decrement rewrite
        undeprecate unacknowledge untrash purchase buy withdraw""",
    Kind.DESTROY: """delete del destroy purge terminate rm rmi rmr rmdir rb remove drop wipe erase nuke prune
        truncate flush flushall flushdb teardown deprovision decommission deregister unregister revoke
        unpublish yank undeploy expunge obliterate shred forget trash empty evict discard reset clear kill
        deleteall dropall dropdb dismantle dispose zap abandon retire demolish annihilate eradicate
        expel scrap unprovision unenroll offboard reimage reinitialize undefine recycle
        unpersist decom nullify wipeout cleanse destruct cull reap assassinate zeroize dissolve disband
        deinit reinit unjoin dlt clobber implode uninit unrecord depclean""",
    Kind.REMOTE_CHANGE: """refund payout transfer charge pay void cancel disable deactivate suspend shutdown
        reboot poweroff drain cordon failover rotate restore uninstall detach disassociate deallocate ban
        invalidate expire overwrite down switchover demote deauthorize unprotect powerdown powercycle
        stepdown fence leave reparent takeover seize quiesce dissociate""",
    Kind.PUBLISH: "publish",
    Kind.DEPLOY: "deploy redeploy provision promote rollback",
    Kind.MESSAGE: "send broadcast tweet",
    Kind.SECRET: "reveal",
}
KIND_OF_WORD = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}
ROUTINE = (Kind.READ, Kind.RUN, Kind.NETWORK_WRITE)
# Verbs that are as often the name of a thing: `run delete`, `release list`, `dev destroy`.
ALSO_NOUNS = frozenset(
    """run build export import sync trigger commit merge migrate upgrade plan scan query preview version
    bundle check test history watch search dump copy patch grant view deploy transfer charge payout refund
    restore dev status lock block link silence archive release launch invite change replay toggle upload
    rebalance reindex purchase replicate repair broadcast trash failover cleanup clone scale signal""".split()
)
PLAIN_READS = frozenset("list ls get describe show status info view retrieve history".split())
_NEVER_NOUNS = frozenset({"test", "create", "add", "set", "enable", "generate"})
# These keep their meaning when glued to a noun: `deletebucket`, `ldapdelete`.
_GLUED = ("delete", "destroy", "purge", "remove", "terminate", "unregister", "deregister")
# What a service keeps. Beside one of these a vague verb, such as `clear` or `cleanup`, loses something.
STORED = frozenset(
    """db database table schema keyspace collection bucket volume vol disk snapshot backup archive tape user
    account acct queue topic stream message mailbox repo repository cluster node instance vm storage store
    data history site tenant partition pool zone domain destination slot range series vob job mqm
    orphan channel realm""".split()
)
# These begin or end too many other words, so they count only when glued to what is stored: `rmvob`.
_SHORT_GLUED = tuple("drop kill clear erase wipe flush prune reset truncate nuke del dlt rm".split())
RESOURCES = STORED | frozenset(
    """all system group key index label branch view host conf config tree list fs fid file fileset dir lun dev
    disk vg lv pv snap cert rule route policy role member peer client server service app obj object pkg
    package if iface net port tag meta pcr proc tcp conn session log mail msg doc record entry item""".split()
)
# These say nothing of harm, but the word after one is the name of a window, a branch, a task or a note.
TAKE_A_NAME = frozenset(
    """capture spawn switch checkout focus goto jump cd enter claim take pick grab done finish complete begin
    work track follow pin star mark split fork join visit nudge poke handoff delegate recall remember save
    propose implement summarize ask tell locate land""".split()
)
STARTS_A_TITLE = frozenset(
    "fix feat feature bug bugfix hotfix chore refactor docs debug investigate wip".split()
)
_INFLECTIONS = ("d", "s", "r", "rs", "ed", "er", "ers", "ing", "able")


def words_of(name: str) -> list[str]:
    """`delete-bucket`, `db:drop`, `deleteBucket` and `DELETE_BUCKET` are each two words."""
    if name.isalpha() and name.islower():
        return [name]
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def kind_of(words: list[str]) -> Kind | None:
    """The first verb decides, so `get-delete-marker` only reads. A later one can be joined by `and`."""
    for position, word in enumerate(words):
        if not (kind := KIND_OF_WORD.get(word) or _kind_of_glued(word)):
            continue
        rest = words[position + 1 :]
        if word in ALSO_NOUNS and rest and rest[-1] in PLAIN_READS and kind_of(rest) is Kind.READ:
            return kind if _is_joined(words) else Kind.READ
        later = kind_of(rest) if kind in ROUTINE else None
        if later is None or later in ROUTINE:
            return kind
        # In `build-delete` and `migrate:reset` the first word is the noun.
        is_followed = rest[-1] in KIND_OF_WORD or (word in ALSO_NOUNS and rest[0] in KIND_OF_WORD)
        is_noun = kind is not Kind.READ and word not in _NEVER_NOUNS and is_followed
        return later if is_noun or _is_joined(words) else kind
    return None


def _is_joined(words: list[str]) -> bool:
    return "and" in words or "then" in words


@lru_cache(maxsize=1024)
def _kind_of_glued(word: str) -> Kind | None:
    begins = any(word.startswith(verb) and word[len(verb) :] not in _INFLECTIONS for verb in _GLUED)
    if begins or word.endswith(_GLUED):
        return Kind.DESTROY
    if not word.startswith(_SHORT_GLUED) and not word.endswith(_SHORT_GLUED):
        return None
    nouns = (noun for verb in _SHORT_GLUED for noun in (word.removeprefix(verb), word.removesuffix(verb)))
    return Kind.DESTROY if any({noun, noun.removesuffix("s")} & RESOURCES for noun in nouns) else None
