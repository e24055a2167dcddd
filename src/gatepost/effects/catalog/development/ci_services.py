"""Services that build, test and deliver. To start a job is to do whatever it does."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.live_services import all_but_queries
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

PROGRAMS: dict[str, Program] = {
    "jenkins-cli jenkins-cli.jar": all_but_queries(
        {"console|who-am-i|session-id|wait-*|declarative-linter": Kind.READ},
        value_options="-s -auth -i -user -bearer",
        switches="-webSocket -http -ssh -noCertificateCheck -noKeyAuth",
    ),
    "jenkins jcli": service({"build|groovy|quiet-down|install-plugin, job build": Kind.REMOTE_CHANGE}),
    "jenkins-jobs": service(value_options="--conf"),
    "circleci": service(
        {"local|config|update|tests": Kind.RUN, "context store-secret, follow": Kind.REMOTE_CHANGE}
    ),
    "gitlab-runner": service(
        {"exec|run|run-single": Kind.RUN, "verify": with_flag("--delete", Kind.DESTROY, Kind.READ)}
    ),
    "drone woodpecker-cli": service(
        {"exec|sign": Kind.RUN, "repo chown|repair, build|pipeline purge": Kind.REMOTE_CHANGE}
    ),
    "buildkite-agent": service(
        {
            # These act on the running job only.
            "pipeline|artifact|meta-data|annotate|annotation|env|step|lock": Kind.RUN,
            "secret get, oidc request-token": Kind.SECRET,
        }
    ),
    "bk": service({"configure|config|use": Kind.RUN}),
    "travis": service({"encrypt|encrypt-file": Kind.RUN, "token": Kind.SECRET}),
    "codefresh teamcity octo octopus jx harness zuul-client bitrise-cli codemagic-cli": service(),
    # These names are also GNU Parallel's, and a WebAssembly framework's.
    "sem": mostly_unlisted(
        {"apply|rebuild, create|edit|stop pipeline|job|workflow|secret|project": Kind.REMOTE_CHANGE}
    ),
    "spin": mostly_unlisted(
        {"pipeline|application|project|pipeline-template save|execute": Kind.REMOTE_CHANGE}
    ),
    "act": cli(otherwise=Kind.RUN),  # `push` names the event whose workflows it runs here
    "act_runner forgejo-runner": cli({"register": Kind.REMOTE_CHANGE}),
    "gocd-cli mergify": service({"stack": Kind.RUN}),
    # Runbooks
    "st2": service({"key get --decrypt|-d": Kind.SECRET, "pack install, key load": Kind.REMOTE_CHANGE}),
}
