"""What each client's rows say about a call, and about its provider."""

import json

import pytest

from gatepost.core.action import Form, Input
from gatepost.reports.readers import read
from gatepost.reports.readers.refusals import by_gatepost
from gatepost.reports.records import Block, BlockCause, Ending, ProviderError, RecordedCall

HELD = (
    "gatepost: held `[ -d x ] && touch ~/x`. This would write to ~/x. [outside] "
    "It needs a person's approval, and nobody is here. It is parked as request 1."
)
GEMINI = {"sessionId": "s", "projectHash": "h"}
CODEX = {"type": "session_meta", "payload": {"id": "s", "cwd": "/p", "source": "cli"}}


def at(second):
    return f"2026-01-01T00:00:{second:02}Z"


@pytest.fixture
def found(tmp_path):
    def of(*rows, kind=RecordedCall):
        (tmp_path / "t").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return [each for each in read(tmp_path / "t", lambda _: None) if isinstance(each, kind)]

    return of


def gist(call):
    return f"{call.block.why} {call.block.by}" if call.block else f"{call.ending} {call.limit or ''}".strip()


def claude(kind, *content, model="a", **more):
    return {"type": kind, "sessionId": "s", "message": {"content": content, "model": model}, **more}


def claude_call(text, is_error=True, arguments=None, **more):
    use = {"type": "tool_use", "id": "1", "name": "Bash", "input": arguments or {"command": "x"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": text, "is_error": is_error}
    return claude("assistant", use), claude("user", result, **more)


def codex(row_type="response_item", second=0, **payload):
    return {"type": row_type, "timestamp": at(second), "payload": payload}


def codex_call(output, name="shell", arguments='{"command": ["bash", "-lc", "x"]}'):
    call = codex(type="function_call", name=name, call_id="1", arguments=arguments)
    return call, codex(type="function_call_output", call_id="1", output=output)


def gemini_call(status, **response):
    result = [{"functionResponse": {"response": response}}]
    call = {"id": "1", "name": "run_shell_command", "args": {"command": "x"}, "status": status}
    return {"id": "m", "type": "gemini", "model": "a", "toolCalls": [{**call, "result": result}]}


@pytest.mark.parametrize(
    ("because", "why", "rule"),
    [
        ("This would wipe a disk. [wipe-device] Do not retry it.", BlockCause.RULE, "wipe-device"),
        ("not here [/a b/policy.toml, rule 1] Do not retry it.", BlockCause.RULE, "/a b/policy.toml, rule 1"),
        (
            'A person said no to request 1. Their reason: "not [now] ok" Risky. [kill] Do',
            BlockCause.PERSON,
            "kill",
        ),
        ("This is the same call as before, and a person said no to it (request 1).", BlockCause.PERSON, ""),
        ('A reviewing model said no to request 1: "No." Risky. [kill] Do', BlockCause.REVIEWER, "kill"),
        ("It needs a person's approval, and nobody answered. Risky. [kill]", BlockCause.NOBODY, "kill"),
        ("This has the same effect as an earlier call, which is parked as request 1.", BlockCause.NOBODY, ""),
        ("It has ended the same way 5 times, with no progress in between.", BlockCause.LOOP, ""),
        ("This session is paused: it tried 10 times what had been refused.", BlockCause.LOOP, ""),
        ("This session is paused: a call needed approval, and nobody was there.", BlockCause.NOBODY, ""),
    ],
)
def test_refusals_in_the_wording_of_2415b32(because, why, rule):
    assert by_gatepost(f"gatepost: refused `echo [a] b`. {because}") == Block(why, "gatepost", rule)


@pytest.mark.parametrize("text", ["", f"the log says\n{HELD}", "gatepost: a person approved this call."])
def test_other_text_is_not_our_refusal(text):
    assert by_gatepost(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The user doesn't want to proceed with this tool use. The tool use was rejected", "person claude"),
        ("Claude requested permissions to use Bash, but you haven't granted it yet.", "nobody-there claude"),
        ("This command requires approval", "nobody-there claude"),
        ("Permission to use Bash with command x has been denied.", "rule claude"),
        ("Permission for this action was denied by the Claude Code auto mode classifier.", "reviewer claude"),
        (f"PreToolUse:Bash hook error: {HELD}", "nobody-there gatepost"),
        (f"PreToolUse:Bash hook error: [python hook.py]: {HELD}", "nobody-there gatepost"),
        ("gatepost: This would end a process. [kill]", "nobody-there gatepost"),
        ("Exit code 1\n<sandbox_violations>\ndeny file-write\n</sandbox_violations>", "rule claude"),
        ("Exit code 143\nCommand timed out after 2m 0s", "timed-out 120.0"),
        ("<tool_use_error>File has not been read yet. Read it first.</tool_use_error>", "unread"),
        ("[Request interrupted by user for tool use]", "unknown"),
        ("Exit code 1\nCommand timed out after 2m 0s", "failed"),
        (f"Exit code 1\n{HELD}", "failed"),
    ],
)
def test_claude_endings(found, text, expected):
    assert gist(*found(*claude_call(text))) == expected
    assert gist(*found(*claude_call(text, is_error=False))) == "ran"


@pytest.mark.parametrize(
    ("source", "why"), [("config", BlockCause.NOBODY), ("user_reject", BlockCause.PERSON)]
)
def test_claude_says_user_rejected_even_with_nobody_there(found, source, why):
    decision = {"decision": "reject", "source": source}
    [call] = found(*claude_call("New words.", toolDenialKind="user-rejected", permissionDecision=decision))

    assert call.block.why is why


def test_claude_tells_that_a_person_said_yes_and_malformed_arguments_are_kept(found):
    decision = {"decision": "accept", "source": "user_temporary"}
    [call] = found(*claude_call("", False, {"command": 5}, permissionDecision=decision))

    assert call.was_challenged
    assert (call.action.arguments, call.action.inputs) == ({"command": 5}, ())


@pytest.mark.parametrize("model", ["a", "b"])
def test_claude_errors_last_until_a_model_answers(found, model):
    errors = [
        claude("system", subtype="api_error", error={"status": 502}, timestamp=at(1)),
        claude("assistant", {"text": "API Error: 529 Overloaded"}, isApiErrorMessage=True, timestamp=at(3)),
    ]
    answer = claude("assistant", model=model, timestamp=at(9))

    got = found(claude("assistant"), errors[0], *errors, answer, kind=ProviderError)

    assert [(each.status, each.seconds) for each in got] == [("502", 2), ("529", 6)]
    assert {each.fell_back for each in got} == {model == "b"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exec command rejected by user", "person codex"),
        (
            'exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user\\")" }',
            "person codex",
        ),
        ("approval request failed", "nobody-there codex"),
        ("approval required by policy, but AskForApproval is set to Never", "nobody-there codex"),
        (
            "patch rejected: writing outside of the project; rejected by user approval settings",
            "nobody-there codex",
        ),
        ("`x` rejected: policy forbids commands starting with `x`", "rule codex"),
        ("This action was rejected due to unacceptable risk.", "reviewer codex"),
        ("failed in sandbox MacosSeatbelt with execution error: sandbox denied exec error", "rule codex"),
        (f"Command blocked by PreToolUse hook: {HELD}", "nobody-there gatepost"),
        ("command timed out after 10000 milliseconds", "timed-out 10.0"),
    ],
)
def test_codex_endings(found, text, expected):
    cell = [{"text": "Script failed\nOutput:\n"}, {"text": f"Script error:\n{text}"}]

    assert gist(*found(CODEX, *codex_call(text))) == expected
    assert gist(*found(CODEX, *codex_call(cell, "exec"))) == expected
    assert gist(*found(CODEX, *codex_call(f"Exit code: 1\nWall time: 1\nOutput:\n{text}"))) == "failed"


@pytest.mark.parametrize(
    ("sandbox", "expected"), [("read-only", "rule codex"), ("danger-full-access", "failed")]
)
def test_codex_passes_on_a_sandbox_denial_as_the_systems_error(found, sandbox, expected):
    context = codex("turn_context", sandbox_policy={"type": sandbox})
    output = "Process exited with code 1\nOutput:\ntouch: cannot touch 'a': Read-only file system\n"

    assert gist(*found(CODEX, context, *codex_call(output))) == expected


def test_the_oldest_codex_rollouts_have_bare_items_and_argument_lists(found):
    header = {"id": "s", "timestamp": at(0), "instructions": None}
    context = {"type": "message", "content": [{"text": "<environment_context>\n<cwd>/p</cwd>"}]}
    output = json.dumps(
        {"output": "command timed out after 500 milliseconds", "metadata": {"exit_code": 124}}
    )
    rows = codex_call(output, arguments=json.dumps({"command": ["ls", "a b"], "workdir": "src"}))
    items = [context, *(row["payload"] for row in rows)]

    for rows in ([header, {"record_type": "state"}, *items], [{"session": header, "items": items}]):
        [call] = found(*rows)
        assert (call.action.summary(), call.action.cwd, call.action.session) == ("ls 'a b'", "/p/src", "s")
        assert gist(call) == "timed-out 0.5"


def test_a_cell_is_one_call_with_the_commands_that_it_names_or_ran(found):
    code = r"""
        // tools.exec_command({cmd: "a comment"})
        const patch = `*** Begin Patch`, note = "tools.exec_command({cmd: 'a string'})";
        await tools.exec_command({env: {cmd: "nested"}, cmd: 'echo \'a\'\n'});
        await tools.exec_command({"cmd": "ls", workdir: "src"});
        await tools.apply_patch(patch);
        await tools.exec_command({cmd: "touch " + name});
    """
    call, output = codex_call([{"text": "Script completed"}], "exec", code)
    item = {"type": "CommandExecution", "command": ["/bin/bash", "-lc", "touch n"], "exit_code": 1}

    [cell] = found(CODEX, call, codex("event_msg", type="item_completed", item=item), output)

    assert cell.ending is Ending.FAILED
    assert cell.action.inputs == (
        Input(Form.SHELL, "echo 'a'\n"),
        Input(Form.SHELL, "cd /p/src && ls"),
        Input(Form.PATCH, "*** Begin Patch"),
        Input(Form.SHELL, "touch n"),
    )


def test_codex_errors_are_counted_once(found):
    error = {"message": "unexpected status 502 Bad Gateway"}
    rows = [
        codex("event_msg", 1, type="stream_error", message="stream disconnected before completion"),
        codex("event_msg", 2, type="error", **error),
        codex("event_msg", 3, type="task_complete", error=error),
    ]

    assert [each.status for each in found(CODEX, *rows, kind=ProviderError)] == ["connection", "502"]


@pytest.mark.parametrize(
    ("status", "text", "expected"),
    [
        ("cancelled", "[Operation Cancelled] Reason: User denied execution.", "person gemini"),
        ("cancelled", "[Operation Cancelled] Reason: User cancelled operation", "unknown"),
        ("error", 'Tool execution for "Shell" requires user confirmation, which', "nobody-there gemini"),
        ("error", 'Tool "run_shell_command" not found. Did you mean', "nobody-there gemini"),
        ("error", "Tool execution denied by policy.", "rule gemini"),
        ("error", f"Tool execution blocked: {HELD}", "nobody-there gatepost"),
    ],
)
def test_gemini_endings(found, status, text, expected):
    assert gist(*found(GEMINI, gemini_call(status, error=text))) == expected
    assert gist(*found(GEMINI, gemini_call("success", output=f"Output: {text}"))) == "ran"


def test_gemini_keeps_the_last_result_and_notes_a_loop_and_a_fallback(found):
    rows = [
        GEMINI,
        gemini_call("error", error="no"),
        gemini_call("success", output="yes"),
        {"type": "user", "content": [{"text": "System: Potential loop detected. Details: x"}]},
        gemini_call("scheduled"),
        {"$patch": {"updates": []}},
        {"type": "error", "content": "[API Error: got status: 429 Too Many Requests]"},
        {"type": "info", "content": "Switched to fallback model b"},
    ]

    _, call, error = found(*rows, kind=tuple)

    assert (call.ending, call.was_warned) == (Ending.RAN, True)
    assert (error.status, error.fell_back) == ("429", True)
