"""Infrastructure as code. Plans pass; applying them asks."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.platforms import if_named_a_secret, over_ssh, platform
from gatepost.effects.handlers.builders.runners import launches
from gatepost.effects.handlers.builders.verbs import (
    Meaning,
    cli,
    runs_after_dashes,
    service,
    starts,
    with_flag,
)
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_TERRAFORM: dict[str, Meaning] = {
    "apply": with_flag("-destroy --destroy", Kind.DESTROY, Kind.DEPLOY),
    "plan|graph|console|providers|refresh|test": Kind.RUN,
    "output": if_named_a_secret,
    "taint|untaint": Kind.REMOTE_CHANGE,
    "init": with_flag("-force-copy", Kind.REMOTE_CHANGE),
}
_TERRAGRUNT = service(
    {
        **_TERRAFORM,
        "run-all|run|stack|graph": starts(),
        "clean|scaffold|catalog": Kind.RUN,
        "backend bootstrap": Kind.DEPLOY,
    },
    value_options="--terragrunt-working-dir --working-dir",
)


def _terragrunt(call: Call) -> str | None:
    """`run --all -- destroy` has its verb after the dashes."""
    if "--" not in call.arguments:
        return _TERRAGRUNT(call)
    if "exec" in call.arguments[: call.arguments.index("--")]:
        return runs_after_dashes(call, list(call.arguments))
    return call.run([word for word in call.argv if word != "--"])


_PULUMI = platform(
    {
        "up|update|watch": Kind.DEPLOY,
        "down|dn": Kind.DESTROY,
        "state repair|taint|untaint|protect": Kind.REMOTE_CHANGE,
        "config|preview|pre --show-secrets, stack|env --show-secrets, env open": Kind.SECRET,
        "config get": if_named_a_secret,
        "env run": runs_after_dashes,
    },
    own="preview|pre|refresh|logs|package|about|install|config, org set-default",
    value_options="-C -s --cwd --stack",
    dry_run="--preview-only",
)

PROGRAMS: dict[str, Program] = {
    # Terraform and its wrappers
    "terraform tofu opentofu tflocal": service(_TERRAFORM),
    "terragrunt": _terragrunt,
    "terramate": service(
        {"run": launches("--tags --no-tags -j --parallel"), "create|experimental": Kind.RUN}
    ),
    "terraspace": service({**_TERRAFORM, "clean": Kind.RUN}),
    "atmos": service({"terraform": starts("terraform"), "workflow": Kind.DEPLOY, "vendor": Kind.RUN}),
    "tfmigrate tfe tfx tfctl scalr digger": platform(),
    "waypoint boundary hcp tfc env0 atlantis": platform(own="context|profile"),
    "spacectl": platform({"stack confirm|task": Kind.DEPLOY}, own="profile"),
    # Programs that describe infrastructure
    "pulumi pulumilocal": _PULUMI,
    "cdk cdktf cdklocal": platform(
        {"bootstrap|watch|refactor": Kind.DEPLOY, "bootstrap --show-template, gc --action=print": Kind.READ},
        own="context|acknowledge|migrate|provider",
        value_options="-a -c --app --context --profile",
        switches="--ci --strict --trace",
    ),
    "org-formation": platform({"perform-tasks": Kind.DEPLOY}),
    "cfy": platform(own="profile|profiles"),
    "sceptre rain stacker cfn-cli stack_master taskcat formica": platform(),
    # Serverless frameworks
    "sam": platform(own="local|logs|package"),
    "serverless sls osls": platform(
        own="offline|logs|package|config|create|install|dynamodb, invoke local, deploy list",
        value_options="--stage --region",
    ),
    "sst": platform(
        {"secret|secrets list|get": Kind.SECRET, "shell|bind": launches("--stage --target")},
        own="add|upgrade|install",
        value_options="--stage",
    ),
    "amplify": platform(own="add|update|upgrade|override, * add|update, env checkout"),
    "ampx": platform(
        {"sandbox": Kind.DEPLOY, "sandbox secret list": Kind.READ, "sandbox secret get": Kind.SECRET}
    ),
    "eb": platform({"ssh": over_ssh("-n -i", line="-c --command"), "ssh --setup": Kind.DESTROY}, own="local"),
    "chalice zappa nitric encore": platform(own="add|run|local|start"),
    # Machines and their images
    "vagrant": cli(
        {
            "ssh": over_ssh(line="-c --command"),
            "suspend|provision|plugin": Kind.RUN,
            "snapshot pop": Kind.DESTROY,
            "push": Kind.DEPLOY,
            "cloud * create|update|upload|release": Kind.PUBLISH,
        }
    ),
    "packer": cli({"build": Kind.DEPLOY}, switches="-machine-readable"),
    "cloud-init": mostly_unlisted({"clean": Kind.DESTROY}),
    "hammer cobbler": service(),
}
