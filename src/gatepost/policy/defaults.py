"""The default table: each rule's verdict, and what a refusal says."""

from __future__ import annotations

from typing import NamedTuple

from gatepost.core.action import Verdict

ALLOW, ASK, DENY = Verdict.ALLOW, Verdict.ASK, Verdict.DENY
REUSED_ID = "call-id-reused"
OWN_WORK = "own-work"
BUDGET = "budget"


class Default(NamedTuple):
    verdict: Verdict
    does: str  # completes "This would ...", with {} for the target
    advice: str = ""
    non_overridable: bool = False  # no allow rule lifts it
    strict: Verdict | None = None  # under `profile = "strict"`
    is_recorded: bool = False  # it is among a decision's reasons even when it allows


_PERSON = "Leave this step to a person."
_COMMIT_FIRST = "Commit those files first, or leave them as they are."
_STAY_INSIDE = "Work inside the project or the temporary directory."
_SPELL_OUT = "Spell out the program and its targets, so that the command can be judged."
_WITHOUT_SHOWING = (
    'Use it unseen: `"$NAME"` in a command, after `source FILE` if need be. `[ -n "$NAME" ]` tests that it '
    "is set, and `cut -d= -f1` lists the names in a file or in `env`. In an env file, see one setting with "
    "`grep '^PORT=' FILE`, and change it with `sed -i 's/^PORT=.*/PORT=3000/' FILE`. "
    "Leave such a file out of a search."
)
_WITHOUT_SENDING = (
    "Leave the value out of the text or file, or write a placeholder. In double quotes, backticks and "
    "`$NAME` are expanded: put text that only mentions them in single quotes."
)
_WITHOUT_PUSHING = (
    "Take it out of the unpushed commits: `git reset --soft` to the last pushed one, remove the value or "
    "`git rm --cached FILE` and list that in `.gitignore`, commit anew, and push again."
)

# A rule for an effect that is not on a path is named after the effect's kind.
DEFAULTS = {
    "run": Default(ALLOW, "run {}"),
    "unknown-program": Default(ALLOW, "run {}, which the gate has no entry for", _PERSON, strict=ASK),
    "network-write": Default(ALLOW, "write to {}", _PERSON, strict=ASK),
    "checkpoint": Default(ALLOW, "", _COMMIT_FIRST, strict=ASK),
    "no-checkpoint": Default(ASK, "", _COMMIT_FIRST),
    "new-file": Default(ALLOW, "", _STAY_INSIDE, strict=ASK, is_recorded=True),
    "tool-state": Default(ALLOW, "", _STAY_INSIDE, strict=ASK, is_recorded=True),
    "installer": Default(ALLOW, "", _STAY_INSIDE, strict=ASK, is_recorded=True),
    "own-process": Default(ALLOW, "", "End it by its id.", strict=ASK, is_recorded=True),
    "own-resource": Default(ALLOW, "", _PERSON, strict=ASK, is_recorded=True),
    OWN_WORK: Default(ALLOW, "", is_recorded=True),
    "lease-push": Default(ALLOW, "", is_recorded=True),
    "finished-branch": Default(ALLOW, "", is_recorded=True),
    "outside": Default(ASK, "", _STAY_INSIDE),
    "delete-project": Default(ASK, "", "Name the files or subfolders to remove."),
    "discard-work": Default(ASK, "", "Use `git stash`, or name the files to revert."),
    "lose-work": Default(ASK, "lose work in {}", "Keep it: a stash or a branch costs nothing."),
    "protected-branch": Default(ASK, "", "Push another branch and open a pull request."),
    "force-push": Default(ASK, "force-push {}", "Push to a new branch, or add a commit on top."),
    "remote-change": Default(ASK, "make a remote change: {}", _PERSON),
    "destroy": Default(ASK, "delete for good: {}", _PERSON),
    "database": Default(ASK, "destroy or change stored data: {}", "Use a throw-away database."),
    "publish": Default(ASK, "publish: {}", "Use a dry run, and leave the release to a person."),
    "deploy": Default(
        ASK, "deploy or provision: {}", "Use a plan or a dry run, and leave the rest to a person."
    ),
    "message": Default(ASK, "send a message that cannot be recalled: {}", "Save it as a draft."),
    "dangerous-tool": Default(ASK, "call {}, which is marked as dangerous", _PERSON),
    "secret": Default(ASK, "reveal a secret: {}", "Do without the secret's value."),
    "show-secret": Default(ASK, "", _WITHOUT_SHOWING),
    "send-secret": Default(ASK, "", _WITHOUT_SENDING),
    "push-secret": Default(ASK, "", _WITHOUT_PUSHING),
    "privilege": Default(ASK, "run as another user: {}", "Do it without raised privileges."),
    "kill": Default(ASK, "end {}", "End the process that you started, by its id."),
    "system": Default(ASK, "change this machine: {}", _PERSON),
    "untrusted-code": Default(
        ASK, "run code from {}", "Save it to a file, read it, and run it in a later call."
    ),
    "not-understood": Default(ASK, "", _SPELL_OUT, non_overridable=True),
    "unresolved": Default(ASK, "", _SPELL_OUT, non_overridable=True),
    "gate-settings": Default(ASK, "", _PERSON, non_overridable=True),
    REUSED_ID: Default(ASK, "", "Give each call an id of its own.", non_overridable=True),
    BUDGET: Default(ASK, "", "Do not split it into smaller calls.", non_overridable=True),
    "over-limit": Default(DENY, "", "Split it into smaller commands.", non_overridable=True),
    "gate-control": Default(DENY, "run `{}`, which is a person's to run", _PERSON, non_overridable=True),
    "gate-records": Default(DENY, "", "Read the record with `gatepost log`.", non_overridable=True),
    "floor": Default(DENY, "", "Check the command for a wrong or empty variable.", non_overridable=True),
}


class RuleMatch(NamedTuple):
    """A default rule that applies to an effect."""

    rule: str
    message: str
    unsaved: tuple[str, ...] = ()  # the files to save first
