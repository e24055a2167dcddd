"""Infrastructure as code, configuration management and schedulers. Plans pass; applying them asks."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.remote import on_host
from gatepost.effects.programs.subcommands import is_rehearsal
from gatepost.effects.programs.verbs import cli, note, service, starts, with_flag

_ANSIBLE_TAKES = """-a -m -i -e -f -l -u -c -t -T -B -P -M --args --module-name --inventory --extra-vars
    --forks --limit --user --connection --tags --become-user --private-key --vault-password-file"""
_ANSIBLE_REHEARSALS = "-C --check --syntax-check --list-hosts --list-tasks --list-tags --version -h --help"
_READING_MODULES = ("ping", "setup", "gather_facts", "stat", "debug", "find", "slurp", "assert")
_SALT_READS = (
    "test.",
    "grains.item",
    "grains.get",
    "grains.ls",
    "status.",
    "disk.usage",
    "state.show",
    "sys.",
)


def _playbook(call: Call) -> None:
    if not Options(call.arguments, _ANSIBLE_TAKES).has(_ANSIBLE_REHEARSALS):
        note(call, Kind.DEPLOY)


def _ansible(call: Call) -> str | None:
    options = Options(call.arguments, _ANSIBLE_TAKES)
    module = options.value("-m --module-name", "command").rpartition(".")[2]
    if options.has(_ANSIBLE_REHEARSALS) or not options.operands:
        return None
    if module in ("command", "shell", "raw"):
        return on_host(call, options.operands[0], options.values("-a --args"))
    if module not in _READING_MODULES and not module.endswith(("_info", "_facts")):
        note(call, Kind.REMOTE_CHANGE)
    return None


def _salt(call: Call) -> str | None:
    operands = Options(call.arguments, "-t -c -b --out").operands
    target, function, *rest = [*["local"] * (call.name == "salt-call"), *operands, "", ""]
    if function in ("cmd.run", "cmd.shell"):
        return on_host(call, target, rest[:1])
    only_reads = function.startswith(_SALT_READS) or any(word.lower() == "test=true" for word in rest)
    if function and not only_reads and not is_rehearsal(call.arguments):
        note(call, Kind.REMOTE_CHANGE)
    return None


def _vagrant_ssh(call: Call, rest: list[str]) -> str | None:
    return on_host(call, "vagrant", Options(rest, "-c --command").values("-c --command"))


_TERRAFORM = service(
    {
        "apply": with_flag("-destroy --destroy", Kind.DESTROY, Kind.DEPLOY),
        "plan|output|graph|console|providers|refresh|test": Kind.RUN,
        "taint|untaint": Kind.REMOTE_CHANGE,
        "init": with_flag("-force-copy", Kind.REMOTE_CHANGE),
        "run-all|run|stack": starts(),  # Terragrunt's
    },
    takes="--terragrunt-working-dir --working-dir",
)


def _terragrunt(call: Call) -> str | None:
    """`run --all -- destroy` has its verb after the dashes."""
    if "--" in call.arguments:
        return call.run([word for word in call.argv if word != "--"])
    return _TERRAFORM(call)


PROGRAMS: dict[str, Program] = {
    "terraform tofu opentofu tflocal terraspace terramate atmos": _TERRAFORM,
    "terragrunt": _terragrunt,
    "pulumi": service(
        {
            "up|update|watch": Kind.DEPLOY,
            "down|dn": Kind.DESTROY,
            "preview|pre|refresh|logs|plugin|package|about": Kind.RUN,
            "config set|set-all|cp": Kind.RUN,
            "config": with_flag("--show-secrets", Kind.SECRET),
            "stack output|export": with_flag("--show-secrets", Kind.SECRET),
            "env open": Kind.SECRET,
        },
        takes="-C -s --cwd --stack",
        dry_run="--preview-only",
    ),
    "cdk cdktf cdklocal": service({"bootstrap|watch": Kind.DEPLOY, "context|acknowledge|migrate": Kind.RUN}),
    "sam": service({"local|logs|package": Kind.RUN}),
    "serverless sls": service(
        {"invoke local": Kind.RUN, "offline|logs|package|plugin|config": Kind.RUN}, takes="--stage --region"
    ),
    "sst": service({"secret list": Kind.SECRET, "add|upgrade": Kind.RUN}, takes="--stage"),
    "amplify ampx eb chalice zappa azd sceptre rain stacker nitric encore juju bosh": service(
        {"add": Kind.RUN, "run": Kind.RUN}
    ),
    "ansible": _ansible,
    "ansible-playbook ansible-pull": _playbook,
    "ansible-vault": cli({"view|decrypt": Kind.SECRET}, otherwise=Kind.RUN),
    "salt salt-call salt-ssh": _salt,
    "puppet": service({"agent": Kind.DEPLOY, "apply": Kind.DEPLOY, "parser|module": Kind.RUN}),
    "knife bolt colmena nixops morph": service({"bootstrap": Kind.DEPLOY}),
    "vagrant": cli({"ssh": _vagrant_ssh, "suspend|provision": Kind.RUN, "push": Kind.DEPLOY}),
    "packer": cli({"build": Kind.DEPLOY}),
    "nomad": service({"* logs": Kind.READ, "* dispatch": Kind.REMOTE_CHANGE, "agent": Kind.RUN}),
    "consul": service({"leave|force-leave|maint": Kind.REMOTE_CHANGE, "snapshot save": Kind.RUN}),
    "waypoint boundary hcp tfc spacectl env0 atlantis": service(),
}
