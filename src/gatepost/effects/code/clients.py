"""What a method of a service's client does, told by the verb in its name."""

from __future__ import annotations

import re

from gatepost.action import Kind
from gatepost.effects.code.packages import Role
from gatepost.effects.code.use import Use
from gatepost.effects.code.values import Thing, contents
from gatepost.effects.endpoints import is_aimed_at_a_live_system, is_loopback, split_url
from gatepost.effects.vocabulary import KIND_OF_WORD, kind_of, words_of

# Alone, these are methods of a list, a file or a connection, or a step in building a query.
_OF_ANY_OBJECT = frozenset(
    """clear discard reset flush empty dispose append extend add copy close disconnect execute exec run
    resolve reject bind release lock unlock seek commit ack acknowledge register attach off up down abort
    write sync link retry block signal change reload removelistener removealllisteners removeeventlistener
    removehandler invalidatecache clearcache clearinstancecache deleteapp deletemodel clearscroll
    deleterevisions replace removeprefix removesuffix dropduplicates dropcolumns dropnulls resetindex
    setindex""".split()
)
_PARTS_OF_A_CLIENT = frozenset("config headers events options logger params consumer watch stubber".split())
_CLASSES_OF_DATA = frozenset("options request error exception config policy".split())
_OF_DATA_TOO = frozenset("remove update insert apply truncate".split())
_YIELDS_DATA = frozenset("json dict dataframe df pandas arrow read decode".split())
_ASKS = frozenset("query report statement".split())
_TRANSFERS = frozenset("put putfo upload rename".split())
_SETS_UP = frozenset("create add set invoke make register".split())
# What exists only on the client's side, and what is routine on any service.
_HARMLESS_TO_SET_UP = frozenset(
    """client session connection config configuration credential credentials default logger log level header
    headers handler listener middleware option options parser argument timeout retry retries proxy context
    request response signer presigned signed url ref reference model paginator waiter stream comment
    note pull issue review reaction draft mergerequest token debuglevel pasv cache app api""".split()
)
_NAMES_A_CHANGE = frozenset(
    "save store stor storbinary storlines batch bulk make mkdir authorize schedule".split()
)
_WRITES_A_KEY = frozenset("hset hmset mset setex lpush rpush sadd zadd xadd incr decr index".split())
_DROPS = frozenset(
    """unlink rmd rmtree dele hdel xdel xtrim ltrim srem zrem zremrangebyscore zremrangebyrank getdel
    recreatecollection recreateindex deletebyquery batchclear""".split()
)
# What a verb means to one kind of client only.
_OWN_VERBS = {
    Role.STORE: {"drain": Kind.DESTROY, "clean": Kind.DESTROY, "empty": Kind.DESTROY, "clear": Kind.DESTROY},
    Role.SERVICE: {"clear": Kind.DESTROY},
    Role.MAIL: dict.fromkeys("deliver reply submit tweet toot".split(), Kind.MESSAGE),
}
_POSTS = r"(?i)(messages|calls)\.create$|(create_?tweet|update_?status|status_post|webhook\.execute)$"
_HOST = r"[\w-]+(\.[\w-]+)*\.(com|net|org|io|dev|cloud|internal)(:\d+)?|\d+(\.\d+){3}(:\d+)?|\w[\w+]*://.*"


def kind_of_method(use: Use, client: Thing, role: Role) -> Kind | None:
    words = words_of(use.method.removesuffix("Command"))
    if not words or _is_on_the_client(use, words) or _is_on_data(use, words) or _is_rehearsal(use):
        return None
    kind = _kind_of_verb(use, words, role)
    if kind in (None, Kind.READ, Kind.RUN, Kind.SECRET):
        return None
    if kind is Kind.DESTROY:
        return kind
    if _is_a_class(use):
        return None
    if role is Role.ENGINE:
        return Kind.PUBLISH if words[0] in ("push", "upload") else None
    if role is Role.SSH:
        return Kind.REMOTE_CHANGE if not _TRANSFERS.isdisjoint(words) else None
    if role is Role.MAIL:
        return kind if kind is Kind.MESSAGE else None
    if not _is_shared(use, client, role):
        return None
    if kind is Kind.NETWORK_WRITE:
        return None if _is_routine(use, words) else Kind.REMOTE_CHANGE
    return kind


def _kind_of_verb(use: Use, words: list[str], role: Role) -> Kind | None:
    plain = "".join(words)
    if plain in _DROPS or (role is Role.MAIL and _flags_as_deleted(use)):
        return Kind.DESTROY
    if role is Role.MAIL and re.search(_POSTS, use.name):
        return Kind.MESSAGE
    if kind := _OWN_VERBS.get(role, {}).get(plain):
        return kind
    if plain in _OF_ANY_OBJECT or (plain == "send" and "aws-sdk" in use.name):
        return None
    if plain == "cancel" and not use.arguments:  # a future's
        return None
    kind = kind_of(words)
    is_a_change = words[0] in _NAMES_A_CHANGE or plain in _WRITES_A_KEY
    return kind or (Kind.NETWORK_WRITE if is_a_change else None)


def _flags_as_deleted(use: Use) -> bool:
    return any(text.strip("(\\)") == "Deleted" for text in use.strings) and "select" not in use.method


def _is_rehearsal(use: Use) -> bool:
    return use.option("DryRun dry_run dryRun validate_only") not in (None, 0)


def _is_a_class(use: Use) -> bool:
    return use.method[0].isupper() and not use.method.endswith("Command")


def _owner(use: Use) -> str:
    """The last word in the name of what the method belongs to."""
    return "".join(words_of(use.name.rpartition(".")[0].rpartition(".")[2])[-1:])


def _is_on_the_client(use: Use, words: list[str]) -> bool:
    """Whether it only sets up or closes the client, or builds a value for it."""
    if words in (["destroy"], ["terminate"]) and not use.arguments:
        return _owner(use) in ("client", "firestore", "pool", "connection", "connect")
    return _owner(use) in _PARTS_OF_A_CLIENT or (_is_a_class(use) and words[-1] in _CLASSES_OF_DATA)


def _is_routine(use: Use, words: list[str]) -> bool:
    """By what the verb acts on: the end of the method's name, or else of its owner's."""
    if not _ASKS.isdisjoint(words) or words[:2] == ["invoke", "endpoint"]:
        return True
    if words == ["create"]:
        words = ["create", _owner(use).removesuffix("s")]
    return words[0] in _SETS_UP and words[-1] in _HARMLESS_TO_SET_UP


def _is_on_data(use: Use, words: list[str]) -> bool:
    """Whether the method is one of a list, a string or a table that the service has answered with."""
    earlier = [words_of(part) for part in use.name.split(".")[1:-1]]
    if any(not _YIELDS_DATA.isdisjoint(each) and "from" not in each for each in earlier):
        return True
    if len(words) > 1 or not any(KIND_OF_WORD.get(word) is Kind.READ for each in earlier for word in each):
        return False
    if words[0] == "clear" or use.option("columns axis") is not None:
        return True
    return words[0] in _OF_DATA_TOO and bool(use.arguments) and not use.named


def _is_shared(use: Use, client: Thing, role: Role) -> bool:
    """A service is unless its client is aimed at an emulator. A store is if its host says so."""
    hosts = [split_url(word)[0] for word in contents(client).split() if re.fullmatch(_HOST, word)]
    if role is Role.STORE:
        return is_aimed_at_a_live_system(use.call, *hosts)
    return not any(map(is_loopback, hosts))
