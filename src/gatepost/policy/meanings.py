"""What each key of a policy file means, for the starter file and the JSON Schema. No hook imports this."""

MEANINGS = {
    "profile": '"strict" also asks before unsaved work is lost, an unknown program runs, or anything is '
    "written over the network.",
    "approvals": "What happens to a call that needs a person's yes.",
    "approvals.mode": '"manual": a person answers. "smart": a [[reviewer]] model looks first. '
    '"off": such calls pass, but whatever is denied stays denied.',
    "approvals.unattended": 'With nobody there: "park" the request for later, "deny" it, or "halt" the '
    "session.",
    "approvals.timeout": "Seconds to wait for an answer at a terminal.",
    "approvals.wait": "Seconds that a hook waits for an answer before it parks the request.",
    "approvals.valid_for": "Seconds within which an approval must be spent.",
    "execution": "Commands that `gatepost run` starts.",
    "execution.enabled": "With false, it refuses everything.",
    "execution.timeout": "Seconds after which it ends the command.",
    "checkpoints": "Unsaved work is copied before a call destroys it, for `gatepost undo`.",
    "checkpoints.max_megabytes": "A call that would lose more megabytes than this asks instead.",
    "checkpoints.max_files": "A call that would lose more files than this asks instead.",
    "checkpoints.keep_days": "Days for which a checkpoint is kept.",
    "checkpoints.store_megabytes": "Megabytes for all checkpoints together. The oldest go first.",
    "supervision": "Judging the programs that a command starts, and the files that they change.",
    "supervision.mode": "With required, a command is refused where it cannot be supervised.",
    "loops": "An agent that repeats a call and gets nowhere.",
    "loops.warn_after": "Repeats after which it is warned.",
    "loops.hard_stop_after": "Repeats after which it is stopped.",
    "autonomy": "When a session is paused, until `gatepost resume`.",
    "autonomy.max_consecutive_failures": "Failed calls in a row. Left unset, max_consecutive_failures is "
    "20 for coding agents and 3 in the Python library.",
    "autonomy.timeout_minutes": "Minutes that a session may work unattended. 0 is no limit.",
    "tests": "The guard against an agent that weakens tests to make them pass.",
    "tests.mode": '"block" keeps such a session from finishing, "warn" only says so, and "off" does not '
    "look.",
    "tests.paths": "Globs of test files that no convention names.",
    "tests.ignore": "Globs of files that are never reviewed.",
    "git": "Which pushes need a person's yes.",
    "git.protected_branches": "A push to one of these names or globs asks, as does one to the remote's "
    "default branch.",
    "team": "A server that answers this machine's requests. `gatepost join` sets it.",
    "team.url": "The server's address.",
    "team.allow_http": "With true, the token may go to another host without TLS.",
    "notify": "Where you are told that something waits.",
    "notify.urls": "Apprise URLs, such as ntfy://TOPIC. They hold secrets, so keep this file private.",
    "notify.inbox": "The address of the inbox to link to, if not the team's.",
    "rule": "Your own verdict on some calls. Each rule has exactly one of command, tool and path.",
    "rule.command": "Shell words, each a glob, matched against each command of a line.",
    "rule.tool": "A regular expression for the tool's name.",
    "rule.path": "A glob for the files that a call affects.",
    "rule.verdict": '"allow" the call, "ask" a person, or "deny" it.',
    "rule.reason": "Shown to the agent.",
    "reviewer": 'A model that looks first when approvals.mode is "smart". Each is the fallback of the one '
    "before.",
    "reviewer.url": "The API's base address, such as http://127.0.0.1:11434/v1.",
    "reviewer.model": "The model's name.",
    "reviewer.api": "Whose API the address speaks.",
    "reviewer.key_env": "The name of the environment variable that holds the key.",
    "reviewer.timeout": "Seconds for the whole exchange.",
}
