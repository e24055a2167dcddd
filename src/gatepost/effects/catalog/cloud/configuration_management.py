"""Configuration management, and other ways to run one thing on many hosts."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, words_of
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.platforms import over_ssh, platform
from gatepost.effects.handlers.builders.verbs import cli, note, service, with_flag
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


def _playbook(call: Call) -> None:
    if not Options(call.arguments, _ANSIBLE_VALUE_OPTIONS).has(_ANSIBLE_REHEARSALS):
        note(call, Kind.DEPLOY)


def _ansible(call: Call) -> str | None:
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


def _salt(call: Call) -> str | None:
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


def _with_settings(call: Call, rest: list[str]) -> None:
    """Prints, unless it is given `name=value`."""
    if any("=" in word for word in Options(rest).operands) or "--reset" in rest:
        note(call, Kind.REMOTE_CHANGE)


_JUJU = platform(
    {
        "config|model-config|controller-config": _with_settings,
        "integrate|relate|refresh|trust|consume|offer|resolved": Kind.REMOTE_CHANGE,
        "ssh": over_ssh("-m --model --container"),
        "exec": over_ssh("-m -u -a --model --unit --application --machine", skip=0),
        "show-secret --reveal": Kind.SECRET,
    },
    own="switch",
)

PROGRAMS: dict[str, Program] = {
    # Ansible
    "ansible": _ansible,
    "ansible-playbook ansible-pull": _playbook,
    "ansible-navigator ansible-runner": cli({"run|start": Kind.DEPLOY}, dry_run="--check --syntax-check"),
    "ansible-vault": cli({"view|decrypt": Kind.SECRET}, otherwise=Kind.RUN),
    "ansible-galaxy": cli({"remove, role remove": Kind.RUN, "import, role import": Kind.PUBLISH}),
    "ansible-doc ansible-lint ansible-inventory ansible-config": cli(otherwise=Kind.RUN),
    "awx tower-cli": service({"* relaunch": Kind.REMOTE_CHANGE}),
    # Salt
    "salt salt-call salt-ssh salt-run": _salt,
    "salt-key": cli({"-d|-D|-r|-R|--reject*": Kind.DESTROY, "-a|-A|--accept*": Kind.REMOTE_CHANGE}),
    "salt-cloud": cli(
        {"-d": Kind.DESTROY, "-p|-m|-a|--profile|--map|--action": Kind.DEPLOY, "-m -Q": Kind.READ}
    ),
    "salt-cp": does(Kind.REMOTE_CHANGE),
    # Puppet and Chef
    "puppet": service(
        {
            "agent|apply": Kind.DEPLOY,
            "resource": _with_settings,
            "node|cert|ssl clean": Kind.DESTROY,
            "parser|module, agent --fingerprint|--configprint": Kind.RUN,
        }
    ),
    "puppetserver": service({"ca clean": Kind.DESTROY, "ca sign": Kind.REMOTE_CHANGE, "gem": Kind.RUN}),
    "bolt": service(
        {
            "command run": over_ssh("-t -u -i --targets --user --inventoryfile", skip=0),
            "module|project": Kind.RUN,
        }
    ),
    "knife": platform(
        {
            "ssh": over_ssh("-x -a -P --ssh-user --attribute"),
            "... from file": Kind.REMOTE_CHANGE,
            "vault show": Kind.SECRET,
        },
        own="config|configure, supermarket install",
    ),
    "chef-client chef-solo chef-apply chef-run cinc-client": does(Kind.DEPLOY, unless="-W --why-run -v -h"),
    "chef-server-ctl mco choria": platform(),
    "hab": cli({"svc load|unload|start|stop|update, sup term": Kind.SYSTEM}),
    "cf-agent": does(Kind.DEPLOY, unless="-n --dry-run -V -h"),
    # Others
    "pyinfra": cli({"* fact|debug-inventory, --version|--support": Kind.READ, "* *": Kind.DEPLOY}),
    "itamae mitamae": cli({"local|ssh": Kind.DEPLOY}, dry_run="-n"),
    "cdist": cli({"config|install": Kind.DEPLOY}, dry_run="-n"),
    "deploy-rs": cli({"--dry-activate": Kind.RUN}, otherwise=Kind.DEPLOY),
    "juju": _JUJU,
    "bosh": platform(
        {
            "ssh": over_ssh("-e -d --environment --deployment", line="-c --command"),
            "cloud-check|cck": with_flag("-r --report", Kind.READ, Kind.REMOTE_CHANGE),
            "orphan-disk": Kind.DESTROY,
        },
        own="create-release|add-blob|remove-blob|sync-blobs|reset-release",
        value_options="-e -d --environment --deployment",
        switches="-n",
    ),
    "nixops": platform(
        {"ssh": over_ssh("-d --deployment"), "ssh-for-each": over_ssh("-d --deployment", skip=0)}
    ),
    "colmena morph": platform({"exec": over_ssh("--on", skip=0)}),
    "nixos-anywhere": does(Kind.DESTROY, "install a new system over a machine's disks", unless="--vm-test"),
}
