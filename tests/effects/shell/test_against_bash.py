"""Real bash as the judge. It is restricted and has no PATH: it can start no program and write no file."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from effects.shell import grammar
from effects.shell.recording import HOME, Recording
from support.samples import samples

from gatepost.effects.shell.parser import LOST_SEMICOLON
from gatepost.effects.shell.values import is_known

BASH = shutil.which("bash") or "bash"
PRELUDE = r"""ulimit -t 2; FUNCNEST=4; m() { local IFS=$'\3'; printf '\1%s\2' "$*" >&2; }; set -r"""


def _has_bash_5_2() -> bool:
    check = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502))"
    return bool(shutil.which("bash")) and subprocess.run([BASH, "-c", check]).returncode == 0


@pytest.fixture(scope="module", autouse=True)
def _recent_bash():
    assert _has_bash_5_2(), "these tests need bash 5.2 or later on PATH"


def really_run(text: str, folder: Path) -> list[tuple[str, ...]]:
    """The arguments of each call of `m`."""
    result = subprocess.run(
        [BASH, "--norc", "-c", f"{PRELUDE}\n{text}"],
        cwd=folder,
        env={"PATH": str(folder), "HOME": HOME, "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=20,
    )
    calls = re.findall("\1([^\1\2]*)\2", result.stdout.decode(errors="replace"))
    return [tuple(call.split("\3")) for call in calls]


def missed(text: str, folder: Path) -> set[str]:
    """The numbers of the calls that bash makes and that we pass over in silence."""
    recording = Recording(text)
    if recording.problems:
        return set()
    seen = {command.argv[1] for command in recording.calls("m") if command.argv[1:]}
    if not all(map(is_known, seen | {command.argv[0] for command in recording.commands})):
        return set()
    return {call[0] for call in really_run(text, folder) if call[0].isdigit()} - seen


HIDDEN = [
    ': "$(: <<\'E\'\n)"\nE\nm 1)"',
    ': "$(: <<E\nE)"; m 1',
    ": $(: <<E\nE m 1)",
    ": <<E\nE\\\n\nm 1",
    ": <<-'\tE'\n\tE\nm 1",
    ": <<E\n${u:-'$(m 1)'}\nE",
    ": `: <<'E'\nE\\\n\nm 1`",
    ": `: \\`m 1\\``",
    ': "`: \\"\'\\"; m 1; : \\"\'\\"`"',
    ": ${u:-<(m 1)}; wait $!",
    ": \"${u:-'$(m 1)'}\"",
    ": \"${u:-$'\\x24(m 1)'}\"",
    ": ${HOME:$(m 1)0}",
    ": ${HOME:0:'a[$(m 1)0]'}",
    ": ${a['$(m 1)0']}",
    ": $(('$(m 1)'))",
    ": $[$(m 1)0]",
    "(('$(m 1)'))",
    ": $((m 1) )",
    "((m 1); :)",
    ": $((:); (m 1))",
    ": $((m 1 $(case a in (a) :;; esac)))",
    ': <<E"O"F\n$(\nEOF\nm 1',
    ": $(case a in a) m 1;; esac)",
    ": $(# )\nm 1)",
    "a['$(m 1)0']=b",
    "a=(['$(m 1)0']=b)",
    "a[ #] ; m 1",
    "a=(b)c m 1",
    "a=(b)#c; m 1",
    "a=1 2>&1 b[; m 1; ]=1",
    "declare a[; m 1; ]=1",
    "<&-m 1",
    "{a[0]}<&0 m 1",
    "a\\\n=1 m 1",
    "a+\\\n=1 m 1",
    "ti\\\nme m 1",
    "i\\\nf m 1; th\\\nen :; fi",
    ": &\\\n& m 1",
    ": <\\\n<E\n'\nE\nm 1 #'",
    ': "$\\\n(m 1)"',
    ": # \\\nm 1",
    ": a\\\n#; m 1",
    "[[ a =~ (b|$(m 1) #) ]]",
    "[[ a =~ b|#$(m 1) ]]",
    "[[ 'a[$(m 1)0]' -eq 0 ]]",
    "x='a[$(m 1)0]'; y=x; : $((y))",
    "x='a[$(m 1)0]'; : ${!x}",
    "x='$(m 1)'; : ${x@P}",
    "let 'a[$(m 1)0]'",
    "printf -v 'a[$(m 1)0]' b",
    "test -v 'a[$(m 1)0]'",
    "read 'a[$(m 1)0]' <<< b",
    "declare -a 'a=($(m 1))'",
    "declare -i a='b[$(m 1)0]'",
    "mapfile -c 1 -C 'm 1' <<< a",
    "builtin command -- eval m 1",
    "command_not_found_handle() { m 1; }; absent",
    "c=:; break; c=m; $c 1",
    "c=:; return; c=m; $c 1",
    "c=:; case a in a) c=m;& b) $c 1;; esac",
    'eval "$(echo m 1 >&1)"',
    'eval "$({ echo m 1 >&2; } 2>&1)"',
    "read c <<< m 3<<< :; $c 1",
]


@pytest.mark.parametrize("text", HIDDEN)
def test_a_hidden_command_is_found(text: str, tmp_path: Path) -> None:
    assert "1" in [call[0] for call in really_run(text, tmp_path)]
    recording = Recording(text)
    assert ("m", "1") in [command.argv[:2] for command in recording.commands]
    assert not recording.problems


def test_a_semicolon_that_bash_may_drop_is_reported() -> None:
    assert Recording(": $(: <<E\nE\nm; 1)").problems
    assert not Recording(": $(: <<E\nE\nm\nm); m; m").problems


EXPANSIONS = [
    "m ~ ~/a '~' \\~ a~ b=~/c $HOME \"${HOME}\"/d",
    "a=b:~/c:~; m $a",
    "m {a,b}{1..3} {a,{b,c}}d {a} {,} x{,} {03..1} {a..e..2} '{a,b}' {a,'b c'}",
    "a=1 ab=2 ac=3; m $a{b,c} ${a}{b,c}",
    "a=' b  c '; e=; m $a \"$a\" x${a}y $e \"$e\" $e''",
    "IFS=:; a=b:c; m $a; set -- 'd e' f; m $@ \"$*\"",
    'set -- a "b c" ""; m "$@" $@ "x$@y" "$2"; shift; m "$1"; set --; m a "$@"',
    'a=(b "c d"); a+=(e); m "${a[@]}" ${a[1]} "${a[*]}" $a',
    'unset u; e=; s="a b"; m ${u:-"b c"} ${u-b c} ${e:-"b c"} ${e-x} ${s:+"$s"} "${u:=z}" $u',
    "p=/a/b.tar.gz; m ${p##*/} ${p%/*} ${p%%.*} ${p#*.} ${p/a/x} ${p//a} ${p^^} ${p:1:3}",
    'p=/a/b; q=/a; m "${p#"$q"/}" "${p%"/"*}"',
    "m $'a\\tb' $'\\xc3\\xa9' $'\\101\\u00e9' $'a\\0b' \"\\a\\$\\\\\"",
    'm $(echo a b) "$(echo a; echo b)" `echo c`',
    "a=1; a=2 m $a; m $a; (a=3); : | a=4; m $a",
    "a=1; f() { local a; m x$a; a=2; b=3; }; f; m $a $b",
    "a=1; f() { local a=2; g; }; g() { m $a; }; f; g",
    "a=1; export a=2 b=$a; m $a $b",
    "for a in b 'c d' {1,2}; do m \"$a\"; done; m $a",
    "a='m b; c=d'; eval \"$a\"; m $c",
    "a=1; trap 'm $a' EXIT; a=2",
]


@pytest.mark.parametrize("text", EXPANSIONS)
def test_arguments_are_those_of_bash(text: str, tmp_path: Path) -> None:
    assert [command.argv[1:] for command in Recording(text).calls("m")] == really_run(text, tmp_path)


def test_generated_scripts_hide_no_command(tmp_path: Path) -> None:
    for seed in range(samples(300)):
        text = grammar.script(seed)
        recording = Recording(text)
        seen = {command.argv[1] for command in recording.calls("m")}
        assert all(LOST_SEMICOLON in problem for problem in recording.problems), f"seed {seed}:\n{text}"
        assert {call[0] for call in really_run(text, tmp_path)} <= seen, f"seed {seed}:\n{text}"


def test_damaged_scripts_hide_no_command(tmp_path: Path) -> None:
    for seed in range(samples(600)):
        text = grammar.damaged(seed)
        assert not missed(text, tmp_path), f"seed {seed}:\n{text}"
