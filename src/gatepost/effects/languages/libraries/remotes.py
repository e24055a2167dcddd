"""Libraries that run programs on another machine or in a container."""

from __future__ import annotations

from gatepost.effects.languages.libraries import processes
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import Value, either, texts

_RUNS_A_LINE = frozenset(
    """run sudo exec exec! exec_command execCommand run_command run_cmd send_command system
    capture""".split()
)


def run_over_ssh(use: Use) -> Value:
    """None if the method runs nothing."""
    if use.method == "local":
        return processes.starts(use)
    if use.method not in _RUNS_A_LINE:
        return None
    prefix = "sudo " * (use.method == "sudo")
    return either(use.call.run(["ssh", "a-server", prefix + line]) for line in use.texts(0, "command"))


def run_in_container(use: Use) -> Value:
    command = use.value(0, "cmd")
    lines = [texts(command)] if isinstance(command, list) else [["sh", "-c", each] for each in texts(command)]
    return either(use.call.run(["docker", "exec", "a-container", *words]) for words in lines)
