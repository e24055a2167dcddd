"""The text of the program that a host starts as its shell. No I/O."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.hosts.setup.model import Object
from gatepost.hosts.supervision import ANY_SIGNATURE, SIGNATURE

# A shell of the real one's kind reads the script, since dash would drop exported functions. These flags keep
# it from reading the user's start-up files, which the real one then does, once.
_FLAGS = {"bash": "-p", "zsh": "-f"}
_SCRIPT = """\
#!{interpreter} {flag}
{signature}
# {record}
[[ $SHELL == "$0" ]] && SHELL={real}
{keep_options}{for_the_host}if [[ -x {python} && -f {main} ]]; then
  {run} {supervised} {real} "$@"
fi
{run} {real} "$@"
"""
_FOR_CLAUDE = """\
case ${{@: -1}} in
*'pwd -P >|'*) ;; # ends each of the agent's commands
*'--- claude-code-'* | *SNAPSHOT_FILE=* | env | *'&& env' | --version) {run} {real} "$@" ;; # its probes
esac
if [[ $SANDBOX_RUNTIME && $# == 2 && $2 == "$0 "* ]]; then # its sandbox starts us again, by an unquoted path
  set -- "$1" {quoted_real}"${{2#"$0"}}"
fi
if [[ $SANDBOX_RUNTIME && ! -w {state} ]]; then # no judge can work in there
  [[ -f {demands}/$CLAUDE_CODE_SESSION_ID ]] && echo {refusal} >&2 && exit 126
  {run} {real} "$@"
fi
"""
_FOR_OPENCODE = """\
[[ $1 == -c ]] || {run} {real} "$@" # a person's own terminal, or their `!` command
"""
CLAUDE, OPENCODE = "Claude Code", "OpenCode"
_FOR_THE_HOST = {CLAUDE: _FOR_CLAUDE, OPENCODE: _FOR_OPENCODE}
_KEEP_OPTIONS = """\
if ((BASH_VERSINFO > 4)) && [[ ${SHELLOPTS@a}${BASHOPTS@a} == *x* ]]; then # -p has reset these
  __kept=(/usr/bin/env)
  while IFS= read -rd '' __each; do
    [[ $__each == SHELLOPTS=* || $__each == BASHOPTS=* ]] && __kept+=("$__each")
  done </proc/$$/environ
fi
"""
_REFUSAL = (
    "gatepost: refused, because the policy requires supervision, and none can start in the sandbox of "
    "Claude Code. Stop, and tell the user."
)


class Record(NamedTuple):
    """What a script says about itself."""

    real: str
    replaced: Object  # the settings as they were, with nothing in them but their own shell


def script(
    record: Record,
    kind: str,
    interpreter: str,
    supervised: Sequence[str],
    state: str,
    demands: str,
    host: str,
) -> str:
    main = next(word for word in supervised if word.endswith("/__main__.py"))
    words = {"real": record.real, "quoted_real": shlex.quote(record.real), "refusal": _REFUSAL}
    words |= {"python": supervised[0], "main": main, "state": state, "demands": demands}
    quoted = {name: shlex.quote(word) for name, word in words.items()}
    run = 'exec "${__kept[@]}"' if kind == "bash" else "exec"
    return _SCRIPT.format(
        interpreter=interpreter,
        flag=_FLAGS[kind],
        signature=SIGNATURE.format(host=host),
        record=json.dumps(record._asdict()),
        keep_options=_KEEP_OPTIONS if kind == "bash" else "",
        for_the_host=_FOR_THE_HOST[host].format(run=run, **quoted),
        run=run,
        supervised=shlex.join(supervised),
        **quoted,
    )


def retired(text: str, real: str) -> str:
    """For the sessions that still run, which would otherwise have no shell."""
    first_line = text.partition("\n")[0]
    return f'{first_line}\n# Gatepost is uninstalled. You can delete this.\nexec {shlex.quote(real)} "$@"\n'


def record_in(text: str) -> Record | None:
    found = re.match(rf".*\n{ANY_SIGNATURE}\n# (.*)", text)
    try:
        match json.loads(found[1]) if found else None:
            case {"real": str(real), "replaced": dict(replaced)}:
                return Record(real, replaced)
    except ValueError:
        pass
    return None
