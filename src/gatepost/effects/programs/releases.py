"""Programs that change something live, in words that elsewhere mean routine work."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Program
from gatepost.effects.programs.entries import does, does_with
from gatepost.effects.programs.unlisted import mostly_unlisted
from gatepost.effects.programs.verbs import service, with_flag

PROGRAMS: dict[str, Program] = {
    "ecspresso lambroll flytectl kargo nelm kbcli kubeone": service(),
    "timoni": service({"mod init|vendor|vet": Kind.RUN}),
    "astro": mostly_unlisted(
        {"preferences|telemetry": Kind.RUN}
    ),  # the site builder, and Astronomer's client
    "tea": mostly_unlisted({"pulls|pull|pr merge|m": Kind.REMOTE_CHANGE}),
    "git-town": mostly_unlisted({"ship": Kind.REMOTE_CHANGE}),
    "gt": mostly_unlisted(
        {"submit|ss": with_flag("-f --force", Kind.REMOTE_CHANGE), "merge": Kind.REMOTE_CHANGE}
    ),
    "custodian": mostly_unlisted({"run": Kind.REMOTE_CHANGE}),
    "code-push": mostly_unlisted({"release*|patch": Kind.DEPLOY}),
    "shorebird": mostly_unlisted({"release|patch": Kind.DEPLOY}),
    "kaggle": mostly_unlisted({"competitions|c submit": Kind.PUBLISH}),
    "dataform": mostly_unlisted({"run": with_flag("--full-refresh", Kind.DESTROY)}),
    "hasura": mostly_unlisted({"migrate apply": with_flag("--down --goto", Kind.DESTROY)}),
    "nixos-rebuild darwin-rebuild": does_with("switch boot test --rollback", Kind.REMOTE_CHANGE),
    "chef-client": does(Kind.REMOTE_CHANGE, unless="-W --why-run -v -h"),
    "heimdall": mostly_unlisted({"flash": Kind.DESTROY}),
    "snapraid": mostly_unlisted({"fix": Kind.DESTROY}),
    "exportfs": does_with("-u -ua -au", Kind.REMOTE_CHANGE),
    "cloud-init": mostly_unlisted({"clean": Kind.DESTROY}),
    "wg": mostly_unlisted({"set|setconf|syncconf": Kind.REMOTE_CHANGE}),
    "unison": does_with("-force -batch", Kind.REMOTE_CHANGE),
}
