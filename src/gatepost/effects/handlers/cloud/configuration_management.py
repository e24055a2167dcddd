"""Configuration management, and other ways to run one thing on many hosts."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, words_of
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.handlers.ssh import on_host

_ANSIBLE_VALUE_OPTIONS = """-a -m -i -e -f -l -u -c -t -T -B -P -M --args --module-name --inventory
    --extra-vars --forks --limit --user --connection --tags --become-user --private-key
    --vault-password-file"""
_ANSIBLE_REHEARSALS = "-C --check --syntax-check --list-hosts --list-tasks --list-tags --version -h --help"
_READING_MODULES = frozenset(
    """ping win_ping setup stat win_stat debug find slurp fetch assert getent wait_for
    wait_for_connection""".split()
)
_SALT_VALUE_OPTIONS = "-t -c -b -l --out --output --timeout --batch-size --log-level"
_SALT_READS = tuple(
    """test. status. sys. grains.item disk.usage disk.percent network.interface network.ip_addrs pkg.version
    manage.up manage.down manage.alived manage.versions jobs.active saltutil.running
    saltutil.refresh cmd.which file.file_exists file.directory_exists""".split()
)


def playbook(call: Call) -> None:
    if not Options(call.arguments, _ANSIBLE_VALUE_OPTIONS).has(_ANSIBLE_REHEARSALS):
        note(call, Kind.DEPLOY)


def ansible(call: Call) -> str | None:
    options = Options(call.arguments, _ANSIBLE_VALUE_OPTIONS)
    module = options.value("-m --module-name", "command").rpartition(".")[2]
    if options.has(_ANSIBLE_REHEARSALS) or not options.operands:
        return None
    if module in ("command", "shell", "raw"):
        return on_host(call, options.operands[0], options.values("-a --args"))
    if module == "uri" and "method=" not in options.value("-a --args").replace("method=GET", ""):
        return None
    if module not in _READING_MODULES and not module.endswith(("_info", "_facts")):
        note(call, Kind.REMOTE_CHANGE)
    return None


def salt(call: Call) -> str | None:
    operands = Options(call.arguments, _SALT_VALUE_OPTIONS).operands
    target, function, *rest = [*["local"] * (call.name in ("salt-call", "salt-run")), *operands, "", ""]
    if function in ("cmd.run", "cmd.run_all", "cmd.shell"):
        return on_host(call, target, rest[:1])
    if function and not _salt_reads(function, rest) and not is_rehearsal(call.arguments):
        note(call, Kind.REMOTE_CHANGE)
    return None


def _salt_reads(function: str, arguments: list[str]) -> bool:
    """Only states honour `test=True`, and `cp.get_file` writes on the minion."""
    module, *name = words_of(function) or [""]
    settings = [word.lower() for word in arguments]
    if "removekeys=true" in settings or module == "cp":
        return False
    is_a_test = module == "state" and "test=true" in settings
    return is_a_test or function.startswith(_SALT_READS) or KIND_OF_WORD.get("".join(name[:1])) is Kind.READ


def with_settings(call: Call, rest: list[str]) -> None:
    """Prints, unless it is given `name=value`."""
    if any("=" in word for word in Options(rest).operands) or "--reset" in rest:
        note(call, Kind.REMOTE_CHANGE)
