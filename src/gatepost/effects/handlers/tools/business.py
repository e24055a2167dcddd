"""Whether a tool's name says that it acts on money, accounts, people, personal data or privileges.

Neither a verb nor a noun tells alone: `close_account` and `issue_credit` do, `close_issue` does not.
So a name is read as a verb and what it acts on, in either order.
"""

from __future__ import annotations

from itertools import groupby, takewhile

from gatepost.core.action import Kind
from gatepost.effects.engine.vocabulary import ALSO_NOUNS, KIND_OF_WORD


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MONEY = _set(
    """money fund cash credit debit refund payout payment repayment charge chargeback transfer wire deposit
    withdrawal remittance disbursement reimbursement settlement transaction balance fee debt loan invoice bill
    payroll salary bonus compensation expense claim dispute discount coupon voucher giftcard rebate cashback
    order purchase trade stock share crypto bid donation subscription membership booking reservation contract
    creditnote creditlimit paymentintent paymentmethod payee beneficiary escrow dividend
    billing trial autopay kyc raise commission mandate"""
)
_PRIVILEGES = _set(
    """admin administrator superuser moderator owner ownership role permission privilege access acl
    entitlement collaborator password credential apikey accesskey sshkey mfa sudo consent"""
)
_PEOPLE = _set(
    """account user customer member employee staff contractor patient subscriber tenant organization org
    merchant vendor seller applicant candidate student person people contact profile identity wallet"""
)
_PERSONAL_DATA = _set("pii phi ssn personaldata userdata customerdata patientdata accountdata")
_COMPOUNDS = _MONEY | _PRIVILEGES | _PERSONAL_DATA
# No list of verbs is complete. Before one of these, a word that we do not know is taken for a verb.
_GRAVE = _set(
    """account refund payout payment funds money cash credit fee debt loan invoice subscription membership
    admin privileges ownership"""
)
_QUALIFIERS = _set(
    "my last latest next current recent first total open due overdue unpaid default one bank service"
)

# These need no object.
_ALWAYS = _set(
    """reimburse disburse remit impersonate deanonymize reidentify liquidate foreclose garnish repay layoff
    whitelist allowlist optout loginas"""
)
_HIDES = _set("anonymize anonymise pseudonymize deidentify redact scrub mask obfuscate")
# These end, join or expose what they act on, or take it from its owner.
_ENDS = _HIDES | _set(
    """close end merge freeze unfreeze lock
    unlock block unblock blacklist unban restrict fire hire dismiss kick reject decline deny approve discharge
    unsubscribe unlink reactivate reinstate unsuspend credit debit bill invoice fund topup elevate escalate
    invite onboard enroll downgrade takeover
    combine consolidate activate shut lift expel"""
)
_ENDS |= {word for word, kind in KIND_OF_WORD.items() if kind in (Kind.DESTROY, Kind.REMOTE_CHANGE)}
_ACTS = (
    _ENDS
    | {word for word, kind in KIND_OF_WORD.items() if kind not in (Kind.READ, Kind.RUN)}
    | _set(
        """issue make give place process capture reverse settle waive forgive writeoff wire deposit sell book
        sign award redeem collect confirm authorize raise lower share post file record mark offer lend borrow
        exchange ship fulfill fulfil assume delegate allow override switch claim donate schedule comp join"""
    )
)
_CREATES = _set("create add register provision open new")
_DISCLOSES = _set("export share disclose upload sell dump")
# A verb, and what it acts on for good beside the classes above.
_ALSO = {
    "share": _set("document doc file folder drive record"),
    "close": _set("position"),
    "convert": _set("point"),
    "attach": _set("policy"),
    "change": _set("plan tier email phone address"),
    "switch": _set("plan tier"),
    "checkout": _set("cart basket order"),
    "book": _set("flight hotel room trip travel car"),
    "mint": _set("token coin nft"),
    "swap": _set("token coin"),
    "redeem": _set("point reward mile"),
    "sign": _set("agreement document lease"),
    "generate": _set("refund payout coupon voucher giftcard apikey accesskey"),
} | dict.fromkeys(("cancel", "downgrade", "upgrade", "terminate"), _set("plan tier"))
_CONTACT_DETAILS = _set("email phone address name history")
_ON_A_DATABASE = _set("start open commit abort end close")
_ON_A_BANK_CARD = _set("issue freeze unfreeze block unblock activate replace reissue")
_SPENDS = _set("buy purchase sell")  # whatever their object
_GROUPS = _set("group team org organization workspace")

_COMPUTES = _set(
    """calculate calc compute quote forecast predict summarize summarise classify categorize evaluate assess
    suggest recommend track sort filter parse extract is has can should"""
)
_READS = _COMPUTES | {word for word, kind in KIND_OF_WORD.items() if kind is Kind.READ} - {"plan", "top"}
_LEAVES_ALONE = _set(
    "draft format render plot analyze analyse review audit tag label flag match select load test manage"
)
_VERBS = _ALWAYS | _ACTS | _CREATES | _DISCLOSES | _READS | set(_ALSO) | _LEAVES_ALONE
_PREPOSITIONS = _set("to for from on of by with in into as at via about")
# These may follow the object without being it, as in `close_account_permanently`.
_FILLERS = _set(
    """now permanently immediately all bulk batch async tool v id paid record entry detail info information
    amount level right mode restriction hold"""
)


def is_a_business_action(words: list[str]) -> bool:
    return any(map(_acts, _clauses(words)))


def only_computes(words: list[str]) -> bool:
    """In `calculate_refund` and `refund_policy`, `refund` is no verb."""
    if len(_clauses(words)) != 1:
        return False
    verb = next((word for word in words if word in _VERBS), "")
    is_a_topic = words[-1] in ("policy", "eligibility", "calculator", "quote", "estimate", "summary")
    is_destructive = any(KIND_OF_WORD.get(word) is Kind.DESTROY for word in words)
    is_read = verb in _COMPUTES or verb == "draft" or (verb in _MONEY and verb != "transfer" and is_a_topic)
    return is_read and not is_destructive and not _MONEY.isdisjoint(words)


def _clauses(words: list[str]) -> list[list[str]]:
    runs = groupby(words, lambda word: word in ("and", "then", "or"))
    return [list(run) for is_joint, run in runs if not is_joint]


def _acts(words: list[str]) -> bool:
    words = _joined(words)
    for place, verb in enumerate(words):
        if verb not in _VERBS:
            continue
        if verb in _READS or "draft" in words:
            return False
        before, after = words[:place], words[place + 1 :]
        if _acts_on(verb, _head(after) or _head(before), after):
            return True
        if verb not in _MONEY and verb not in ALSO_NOUNS:  # else it may be a noun: `credit_apply`
            return False
    return _has_an_unknown_verb(words)


def _has_an_unknown_verb(words: list[str]) -> bool:
    if len(words) < 2 or words[-1] not in _GRAVE or not _VERBS.isdisjoint(words[:-1]):
        return False
    first = words[0]
    is_a_noun = first in _PEOPLE or first in _COMPOUNDS or first in KIND_OF_WORD
    return not (is_a_noun or first in _QUALIFIERS or first.endswith(("ed", "ing", "ly", "able")))


def _acts_on(verb: str, noun: str, after: list[str]) -> bool:
    if verb in _ALWAYS or noun in _ALSO.get(verb, ()):
        return True
    if verb in _SPENDS:
        return noun not in _READS and noun != "order"
    if noun in _CONTACT_DETAILS and not _PEOPLE.isdisjoint(after):
        return verb in _HIDES
    if noun == "transaction" and verb in _ON_A_DATABASE:
        return False
    if noun == "card":
        return verb in _ON_A_BANK_CARD
    if noun in _PERSONAL_DATA:
        return verb in _ENDS or verb in _DISCLOSES
    if noun in _GROUPS and not _PRIVILEGES.isdisjoint(after):
        return verb in _ACTS
    if noun in _PEOPLE:
        joins = verb in _ACTS and any(_singular(word) in _GROUPS | _PRIVILEGES for word in after)
        is_new_login = verb in _CREATES and noun in ("user", "account", "member")
        return verb in _ENDS or joins or is_new_login
    return (noun in _MONEY or noun in _PRIVILEGES) and (verb in _ACTS or verb in _CREATES)


def _head(words: list[str]) -> str:
    """The last noun before any preposition: a `note` in `add_account_note_for_user`."""
    phrase = map(_singular, takewhile(lambda word: word not in _PREPOSITIONS, words))
    return next((word for word in reversed(list(phrase)) if word not in _FILLERS), "")


def _joined(words: list[str]) -> list[str]:
    """`gift_card` and `write_off` are one word each."""
    joined: list[str] = []
    for word in words:
        whole = "".join(joined[-1:]) + _singular(word)
        if joined and (whole in _COMPOUNDS or whole in _VERBS):
            joined[-1] = whole
        else:
            joined.append(word)
    return joined


def _singular(word: str) -> str:
    if word.endswith(("ss", "us")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
