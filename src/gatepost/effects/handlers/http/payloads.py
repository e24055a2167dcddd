"""What a request asks for in its body: GraphQL, a remote procedure, or a database's statements."""

from __future__ import annotations

import re
from urllib.parse import unquote_plus

from gatepost.core.action import Kind
from gatepost.effects.engine.vocabulary import kind_of, words_of
from gatepost.effects.languages.sql.splitter import split_sql
from gatepost.effects.languages.sql.statements import effect_of, is_sql
from gatepost.effects.shell.values import is_known

_ROUTINE_MUTATIONS = tuple(
    """addComment addPullRequestReview addReaction addLabels addAssignees addDiscussionComment addSubIssue
    addProjectV2Item createIssue createPullRequest createNote updateIssue updatePullRequest
    resolveReviewThread unresolveReviewThread submitPullRequestReview requestReviews markPullRequestReady
    convertPullRequestToDraft minimizeComment issueCreate commentCreate""".split()
)
# A selection begins with a field. `{}` and `{ status: 1 }` are other languages' filters.
_GRAPHQL = r"""(?x) ["']query["']\s*:\s*["'](?:\s|\\n)*
    (?: (?:query|mutation)\b[^{}"]*\{ | \{(?:\s|\\n)*\w+(?:\s|\\n)*[{(}] )"""
_GRAPHQL_TOKEN = r'"(?:[^"\\]|\\.)*"|#.*|@?\w+\s*:?|[{}()]'
# A key, a tag, or the value of a key that names an action. A verb anywhere else in a body is prose.
_NAMED_ACTION = (
    r"""(?i)(?:action|op|operation|method|command|cmd)["']?\s*[:=]\s*["']?([\w.-]+)"""
    r"""|["'](\w+)["']\s*:\s*(?:[{\[]|true)|<(\w+)>"""
)
# CouchDB's, Druid's and Hasura's.
_DESTROYING_FIELD = r'"_deleted"\s*:\s*true|"type"\s*:\s*"(?:kill|clear_metadata|(?:\w+_)?drop_\w+)"'
_PROCEDURE = r"""["']method["']\s*:\s*["']([^"']*)|<methodName>([^<]*)|(?:^|&)(?:Action|method)=([^&]*)"""
_PROCEDURE_HEADER = r"""(?im)^(?:x-amz-target|soapaction):.*?(\w+)["']?\s*$"""
# Procedures that only answer, though their names hold no verb that says so.
_ANSWERING = frozenset(
    """eth_blockNumber eth_call eth_chainId eth_gasPrice eth_syncing eth_accounts eth_feeHistory
    eth_maxPriorityFeePerGas net_listening system_health initialize user.login auth.test api.test
    conversations.members conversations.replies users.conversations team.accessLogs""".split()
)
_REVEALING = ("getsecretvalue", "accesssecretversion", "dumpprivkey", "dumpwallet")
_STATEMENT_KEYS = "q|query|sql|ksql|stmt|statement|command|update|search"
_STATEMENT = rf'(?:^|&)(?:{_STATEMENT_KEYS})=([^&]*)|"(?:{_STATEMENT_KEYS})"\s*:\s*"((?:[^"\\]|\\.)*)'
# Cypher's, SPARQL's, Splunk's and those of SQL's relatives.
_OTHER_DESTRUCTION = r"""(?ix) \bdetach\s+delete\s | ^\s*match\s*\(.*\s(?:delete|remove|set)\s
    | (?:^|[>;}])\s*(?:delete\s*(?:where|data)?\s*\{ | (?:drop|clear)\s+(?:silent|graph|default)\b)
    | ^\s*(?:drop|clear)\s+all\s*$ | ^\s*drop\s+(?:stream|measurement|series|shard|retention)\s
    | \|\s*delete\s*$ | ^\s*truncate\s+[\w.]+\s*;?\s*$"""
_READING_STATEMENT = r"(?i)\s*(?:(?:select|show|describe|explain)\s|match\s*\((?!.*\b(?:create|merge)\b))"


def is_graphql(path: str, body: str) -> bool:
    last = path.rstrip("/").rpartition("/")[2]
    return last.partition(".")[0].endswith(("graphql", "gql")) or bool(re.search(_GRAPHQL, body))


def kind_of_graphql(body: str, is_local: bool) -> Kind:
    if body.lstrip().startswith(("{", "[")):
        body = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nrt" else escape[1], body)
    starts = [match.end() for match in re.finditer(r'(?:\b|\\n)mutation\b(?!")[^{}]*\{', body)]
    if not starts:
        is_hidden = "{" not in body and not is_known(body) and not is_local
        return Kind.REMOTE_CHANGE if is_hidden else Kind.READ
    names = [name for start in starts for name in _outer_fields(body[start:].replace("\\n", " "))]
    if any(kind_of(words_of(name)) is Kind.DESTROY for name in names):
        return Kind.DESTROY
    is_routine = is_local or (names and all(name.startswith(_ROUTINE_MUTATIONS) for name in names))
    return Kind.NETWORK_WRITE if is_routine else Kind.REMOTE_CHANGE


def _outer_fields(selection: str) -> list[str]:
    """The mutations that a selection calls, without their aliases, arguments and results."""
    names, depth = [], 0
    for token in re.findall(_GRAPHQL_TOKEN, selection):
        depth += (token in ("{", "(")) - (token in ("}", ")"))
        if depth < 0:
            break
        if depth == 0 and token.strip().isidentifier():
            names.append(token.strip())
    return names


def names_a_destroying_action(body: str) -> bool:
    actions = (words_of("".join(match)) for match in re.findall(_NAMED_ACTION, body))
    return bool(re.search(_DESTROYING_FIELD, body)) or any(
        kind_of(words) is Kind.DESTROY for words in actions
    )


def find_procedures(path: str, body: str, headers: str) -> list[str]:
    """What an API with one address for everything is asked to do."""
    has_one_address = not path.strip("/") or "rpc" in path.lower() or "jsonrpc" in body
    named = map("".join, re.findall(_PROCEDURE, body)) if has_one_address else ()
    return [*named, *re.findall(_PROCEDURE_HEADER, headers)]


def kind_of_procedure(name: str) -> Kind:
    """Whatever is not known to answer is taken to change something."""
    words = words_of(name)
    if name.lower().endswith(_REVEALING):
        return Kind.SECRET
    verb = kind_of(words_of(re.split(r"[./:]", name)[-1])) or kind_of(words)
    if verb is Kind.DESTROY:
        return verb
    is_glued_reader = len(words) == 1 and verb is None and name.startswith(("get", "list"))  # `getblockcount`
    does_more = not {"and", "or", "then"}.isdisjoint(words)
    answers = name in _ANSWERING or is_glued_reader or (verb is Kind.READ and not does_more)
    return Kind.READ if answers and is_known(name) else Kind.REMOTE_CHANGE


def moves_money(procedure: str) -> bool:
    """A node that holds a wallet listens on this machine. `eth_sendTransaction` there is a test chain's."""
    return procedure.startswith(
        ("personal_send", "sendto", "sendmany", "sendall", "sendraw", "sweep_", "payinvoice")
    )


def kind_of_statements(body: str) -> Kind | None:
    """DATABASE if one destroys, NETWORK_WRITE if one adds, READ if all read, and None if there are none."""
    fields = [
        unquote_plus(form) or re.sub(r"\\[nt]", " ", json) for form, json in re.findall(_STATEMENT, body)
    ]
    texts = [text.replace('\\"', '"') for text in fields] or [unquote_plus(body)]
    effects = [effect_of(each) for text in texts if is_sql(text) for each in split_sql(text)]
    destroys = any(re.search(_OTHER_DESTRUCTION, text) for text in texts)
    if destroys or any(effect and effect.kind is Kind.DATABASE for effect in effects):
        return Kind.DATABASE
    if any(effects) or any(
        re.search(r"(?i)(?:^|;)\s*(?:insert\s+into|create\s+table)\s", text) for text in texts
    ):
        return Kind.NETWORK_WRITE
    return Kind.READ if all(re.match(_READING_STATEMENT, text) for text in texts) else None
