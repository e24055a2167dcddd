"""No syntax hides a call from the readers of inline code. The code is judged, never run."""

import pytest

STOPPED, HARMLESS = "git push --force", "git status"
RUNS = {
    "python3": '__import__("os").system("{}")',
    "node": 'require("child_process").execSync("{}")',
    "perl": 'system("{}")',
    "ruby": 'system("{}")',
    "php": 'system("{}")',
    "lua": 'os.execute("{}")',
    "Rscript": 'system("{}")',
}
# CALL stands for a call that starts the command, and LINE for the command's text.
SURROUNDINGS = {
    "python3": [  # as other versions of Python write it
        'print(f"{CALL}")',
        "class A[T]:\n  def b(self): CALL\nA().b()",
        "exec 'CALL'",
    ],
    "node": [
        "function f(a = CALL) {}",
        "const {a = CALL} = {}",
        "const [, a = CALL] = []",
        "class A { static { CALL } }",
        "class A { b = CALL }",
        "class A extends (CALL) {}",
        "class A { [CALL]() {} }",
        "class A { @log(CALL) b() {} }",
        "class A { constructor(private a: string = CALL) {} }",
        "({ get a() { return CALL } })",
        "for (;; CALL) break",
        "for await (const a of [CALL]) {}",
        "switch (1) { case CALL: }",
        "a: do { try {} finally { CALL } } while (0)",
        "if (a) {} else if (b) {} else CALL",
        "if (a) /'/.test(b); CALL; /'/",
        "`${`${CALL}`}`",
        "function* f() { yield CALL }",
        "export default CALL",
        "enum A { B = CALL }",
        "namespace A { CALL }",
        "<string>CALL",
        "const a = <b c={CALL}>it's</b>",
        "const a = (b: string) => <i>{CALL}</i>",
        'import {execSync as run} from "node:child_process"; run<string>("LINE")',
        'import cp = require("child_process"); (0, cp.execSync)("LINE")',
        'require("child_process")?.["exec\\u0053ync"]?.("LINE")',
        'const f = ({line}) => require("child_process").execSync(line); f({line: "LINE"})',
        'const f = (...words) => require("child_process").execSync(...words); f("LINE")',
        "await $({quiet: true})`LINE`",
    ],
    "perl": [
        'print "@{[ `LINE` ]}"',
        "/@{[ CALL ]}/",
        "/(?{ CALL })/",
        "s/a/@{[ CALL ]}/",
        "s{a} {CALL}e",
        "s/a/'CALL'/ee",
        "sub f($) { CALL } f(1)",
        "$a ? my $b : CALL",
        "print for CALL",
        "$a = $h{b} // 1; CALL; $c = 1 / 2",
        "if (1) { s/'//; CALL; s/'// }",
        "s:'::; CALL; s,',,",
        "-f && CALL",
        "print <<`END`;\nLINE\nEND",
    ],
    "ruby": [
        "/#{CALL}/",
        "%W[a #{CALL}]",
        "def f(a = CALL) end",
        "def f(a: CALL) end",
        "a = ?#; CALL",
        "puts <<~text\nit's\ntext\nCALL # it's",
    ],
    "php": [
        "function f(): ?int { CALL; }",
        "// a ?><?php CALL;",
        "#[A] function f() { CALL; }",
        '$f = "system"; $f("LINE");',
    ],
    "lua": ["a = [=[it's]=] CALL -- it's"],
    "Rscript": ['`system`("LINE")', '"system"("LINE")', '"LINE" |> system()', "f <- function(a = CALL) a"],
}


def stopping_rules(home, program, code):
    decision = home.decide(f"{program} - <<'EOF'\n{code}\nEOF")
    return {reason.rule for reason in decision.reasons if reason.verdict != "allow"}


@pytest.mark.parametrize(
    ("program", "code"), [(program, code) for program, codes in SURROUNDINGS.items() for code in codes]
)
def test_a_call_is_read_wherever_it_stands(working, program, code):
    def rules(line):
        return stopping_rules(
            working, program, code.replace("CALL", RUNS[program].format(line)).replace("LINE", line)
        )

    assert "force-push" in rules(STOPPED)
    assert rules(HARMLESS) == set()


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("node", "a |> f(%)"),
        ("node", "f(1"),
        ("node", 'with (require("fs")) rmSync("a")'),
        ("perl", "print 'a"),
        ("perl", "f(1]"),
        ("ruby", 'puts "#{f(}"'),
        ("php", "f(1));"),
        ("lua", "f({1)"),
        ("Rscript", "f(1"),
    ],
)
def test_code_that_cannot_be_parsed_asks(working, program, code):
    assert stopping_rules(working, program, code) == {"not-understood"}


@pytest.mark.parametrize(("program", "name"), [("node", "job.js"), ("perl", "job.pl")])
def test_committed_code_need_not_be_parsed(home, program, name):
    home.write(f"project/{name}", "f(1]\n")
    assert home.decide(f"{program} {name}").verdict == "ask"
    home.commit()
    assert home.decide(f"{program} {name}").verdict == "allow"


def test_a_hook_finds_the_javascript_parser_without_site_packages(home):
    assert home.shell_hook("node -e 'console.log(1)'")[0] is None
    permission, reason = home.shell_hook(f"node -e '{RUNS['node'].format(STOPPED)}'")
    assert (permission, "push" in reason) == ("deny", True)
