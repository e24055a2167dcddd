"""What a method of a service's client does, told by the verb in its name."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system, is_loopback, split_url
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, STORED, kind_of, words_of
from gatepost.effects.languages.libraries.packages import Role
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import Symbol, contents

# Alone, these are methods of a list, a file or a connection, or a step in building a query.
_OF_ANY_OBJECT = frozenset(
    """clear discard reset flush empty dispose append extend add copy replace close disconnect execute exec
    run resolve reject bind unbind release lock unlock seek commit ack acknowledge register attach off up down
    abort write sync link retry block signal change reload""".split()
)
# These change only the client, or an answer that it holds. Without underscores, in lower case.
_STAYS_HERE = frozenset(
    """removelistener removealllisteners removeeventlistener removehandler invalidatecache clearcache
    clearinstancecache deleteapp deleterevisions clearscroll enabledebug starttls startat startafter
    removeprefix removesuffix dropduplicates dropcolumns dropnulls resetindex setindex teardown
    flushasynclogging""".split()
)
_PARTS_OF_A_CLIENT = frozenset("headers logger consumer watch stubber value name".split())
_SETTINGS = frozenset("config events options params".split())  # in a store, these may be collections
_CLIENTS = frozenset("client firestore pool connection connect".split())
_CLASSES_OF_DATA = frozenset("options request error exception config policy".split())
_OF_DATA_TOO = frozenset("remove update insert apply truncate".split())
_YIELDS_DATA = frozenset("json dict dataframe df pandas arrow read decode".split())
_HANDLES = STORED | {"worksheet", "container", "blob", "index"}

_ASKS = frozenset("query report statement".split())
_SETS_UP = frozenset("create add set invoke make register".split())
# What exists only on the client's side, and what is routine on any service.
_HARMLESS_TO_SET_UP = frozenset(
    """client session connection config configuration credential credentials default logger log level header
    headers handler listener middleware option options parser argument timeout retry retries proxy context
    request response signer presigned signed url ref reference model paginator waiter stream comment note pull
    issue review reaction draft mergerequest token debuglevel pasv cache app api mode auth""".split()
)

# Verbs that the shell's vocabulary lacks, or that mean more in a library.
_NAMES_A_CHANGE = frozenset(
    """save store storbinary storlines make mkdir authorize schedule seal capture hset hmset mset
    setex lpush rpush sadd zadd xadd incr decr""".split()
)
_DROPS = frozenset(
    """unlink rmd rmtree dele hdel xdel xtrim ltrim srem zrem zremrangebyscore zremrangebyrank getdel
    recreatecollection recreateindex batchclear""".split()
)
_OWN_VERBS = {
    Role.STORE: dict.fromkeys("drain clean empty clear".split(), Kind.DESTROY),
    Role.SERVICE: {"clear": Kind.DESTROY},
    Role.MAIL: dict.fromkeys("deliver reply submit tweet toot".split(), Kind.MESSAGE),
}
_CHANGES_A_MACHINE = frozenset("put putfo upload open rename sendconfigset".split())
_CHANGES_A_CHANNEL = frozenset("archive kick ban rename".split())
_POSTS = r"(?i)(messages|calls)\.create$|(create_?tweet|update_?status|status_post|webhook\.execute)$"
_HOST = r"[\w-]+(\.[\w-]+)*\.(com|net|org|io|dev|cloud|internal)(:\d+)?|\d+(\.\d+){3}(:\d+)?|\w[\w+]*://.*"


def kind_of_method(use: Use, client: Symbol, role: Role) -> Kind | None:
    words = words_of(use.method.removesuffix("Command"))
    if not words or _is_on_the_client(use, words, role) or _is_on_data(use, words) or _is_rehearsal(use):
        return None
    kind = _kind_of_verb(use, words, role)
    if kind in (None, Kind.READ, Kind.RUN, Kind.SECRET):
        return None
    if kind is Kind.DESTROY:
        return kind
    return None if _is_a_class(use) else _kind_of_change(use, client, role, words, kind)


def _kind_of_change(use: Use, client: Symbol, role: Role, words: list[str], kind: Kind) -> Kind | None:
    """Which changes short of a loss ask depends on what the client talks to."""
    match role:
        case Role.ENGINE:
            return Kind.PUBLISH if words[0] in ("push", "upload") else None
        case Role.SSH:
            is_a_change = not _CHANGES_A_MACHINE.isdisjoint([*words, "".join(words)])
        case Role.MAIL if kind is not Kind.MESSAGE:
            is_a_change = words[-1] in _CHANGES_A_CHANNEL
        case _ if role is not Role.MAIL and not _is_shared(use, client, role):
            return None
        case _ if kind is Kind.NETWORK_WRITE:
            is_a_change = not _is_routine(use, words)
        case _:
            return kind
    return Kind.REMOTE_CHANGE if is_a_change else None


def _kind_of_verb(use: Use, words: list[str], role: Role) -> Kind | None:
    plain = "".join(words)
    if plain in _DROPS or (role is Role.MAIL and _flags_as_deleted(use)):
        return Kind.DESTROY
    if role is Role.MAIL and re.search(_POSTS, use.name):
        return Kind.MESSAGE
    is_a_reset = "WRITE_TRUNCATE" in contents(use.named) or (plain == "reset" and use.named)
    if role is Role.SERVICE and is_a_reset:
        return Kind.DESTROY
    if kind := _OWN_VERBS.get(role, {}).get(plain):
        return kind
    if plain in _OF_ANY_OBJECT or (plain == "send" and "aws-sdk" in use.name):
        return None
    if plain == "open" and role in (Role.REMOTE_FILES, Role.SSH):
        return Kind.REMOTE_CHANGE if use.value(1, "mode") in ("w", "wb", "wt") else None
    if plain == "cancel" and not use.arguments:  # a future's
        return None
    kind = kind_of(words)
    return kind or (Kind.NETWORK_WRITE if words[0] in _NAMES_A_CHANGE else None)


def _flags_as_deleted(use: Use) -> bool:
    return any(text.strip("(\\)") == "Deleted" for text in use.strings) and "select" not in use.method


def _is_rehearsal(use: Use) -> bool:
    return use.option("DryRun dry_run dryRun validate_only") not in (None, 0)


def _is_a_class(use: Use) -> bool:
    return use.method[0].isupper() and not use.method.endswith("Command")


def _owner(use: Use) -> str:
    """The last word in the name of what the method belongs to."""
    return "".join(words_of(use.name.rpartition(".")[0].rpartition(".")[2])[-1:])


def _is_on_the_client(use: Use, words: list[str], role: Role) -> bool:
    """Whether it only sets up or closes the client, or builds a value for it."""
    if words in (["destroy"], ["terminate"]) and not use.arguments:
        return _owner(use) in _CLIENTS
    if "".join(words) in _STAYS_HERE or use.name.startswith(("mongoose.Schema.", "mongoose.deleteModel")):
        return True
    if _owner(use) in _SETTINGS and role is not Role.STORE:
        return True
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
    asked = (word for each in earlier if _HANDLES.isdisjoint(each[-1:]) for word in each)
    if len(words) > 1 or Kind.READ not in map(KIND_OF_WORD.get, asked):
        return False
    if words[0] == "clear" or use.option("columns axis") is not None:
        return True
    return words[0] in _OF_DATA_TOO and bool(use.arguments) and not use.named


def _is_shared(use: Use, client: Symbol, role: Role) -> bool:
    """A service is unless its client is aimed at an emulator. A store is if its host says so."""
    hosts = [split_url(word)[0] for word in contents(client).split() if re.fullmatch(_HOST, word)]
    if role is Role.STORE:
        return is_aimed_at_a_live_system(use.call, *hosts)
    return not any(map(is_loopback, hosts))
