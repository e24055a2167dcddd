"""Kubernetes' own client with its plugins, and Helm."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.platforms import in_place, over_ssh, platform, split_command
from gatepost.effects.handlers.builders.transfers import transfer
from gatepost.effects.handlers.builders.verbs import Meaning, cli, note, service, starts, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.shell.values import show

_KUBECTL_VALUE_OPTIONS = """-n -s -v -c -o -l -f --namespace --context --kubeconfig --cluster --user
    --server --token --as --as-group --request-timeout --container --output --selector --filename
    --template"""
_HELM_VALUE_OPTIONS = "-n --namespace --kube-context --kubeconfig"


def _exec(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, _KUBECTL_VALUE_OPTIONS, in_order="--" not in rest)
    pod, *argv = options.operands or [""]
    if options.dashes is not None:
        argv = options.operands[options.dashes :]
    call.add(Kind.RUN, call.name)
    call.send_files(call.stdin or "")
    return in_place(call, Place(f"the pod {show(pod)}", is_container=True), argv)


def _cp(call: Call, rest: list[str]) -> str | None:
    operands = Options(rest, _KUBECTL_VALUE_OPTIONS).operands
    # In `namespace/pod:path` the colon follows a slash.
    return transfer(call, operands, is_remote=lambda word: ":" in word and not word.startswith(("/", ".")))


def _get(call: Call, rest: list[str]) -> None:
    """A list of secrets shows their names. Most output formats show their values."""
    options = Options(rest, f"{_KUBECTL_VALUE_OPTIONS} --raw")
    names = [*"".join(options.operands[:1]).lower().split(","), *(w for w in options.operands if "/" in w)]
    kinds = {name.partition("/")[0].partition(".")[0] for name in names}
    output = options.value("-o --output --template").removeprefix("=")
    shows_values = output in ("yaml", "json", "kyaml") or ".data" in output
    if (shows_values and not kinds.isdisjoint(("secret", "secrets"))) or "/secrets" in options.value("--raw"):
        note(call, Kind.SECRET)


def _kubie_exec(call: Call, rest: list[str]) -> str | None:
    """`exec CONTEXT NAMESPACE program ...`."""
    return call.run(split_command(rest, "--context-headers", 2)[1])


def _cnpg_psql(call: Call, rest: list[str]) -> str | None:
    return call.run(["psql", *(rest[rest.index("--") + 1 :] if "--" in rest else [])])


_PLUGINS: dict[str, Meaning] = {
    "krew|plugin|ns|oidc-login|kuberc": Kind.RUN,
    "tree|lineage|neat|who-can|access-matrix|rbac-lookup|rolesum|stern|images|get-all|explore": Kind.READ,
    "view-secret|modify-secret": Kind.SECRET,
    "node-shell": over_ssh(_KUBECTL_VALUE_OPTIONS),
    "ctx": starts("kubectx"),
    "argo rollouts": starts("kubectl-argo-rollouts"),
    "cnpg": starts("kubectl-cnpg"),
    "virt": starts("virtctl"),
    "cert-manager": starts("cmctl"),
    "rook-ceph ceph": starts("ceph"),
}
_OPENSHIFT: dict[str, Meaning] = {
    "project|projects|process|status, policy who-can, adm policy who-can": Kind.READ,
    "new-app|new-project|new-build|idle|tag, rollout latest, image mirror|append": Kind.REMOTE_CHANGE,
    "adm taint|policy|groups|certificate|new-project, adm upgrade channel": Kind.REMOTE_CHANGE,
    "adm upgrade": with_flag("--to --to-latest --to-image --to-multi-arch --clear", Kind.DEPLOY, Kind.READ),
    "adm prune": with_flag("--confirm", Kind.DESTROY, Kind.READ),
    "extract, whoami -t|--show-token, sa|serviceaccounts get-token|new-token": Kind.SECRET,
}
_KUBECTL = service(
    {
        "get": _get,
        "exec|rsh": _exec,
        "cp|rsync": _cp,
        "logs|events|attach|port-forward|proxy|kustomize|api-*|cluster-info": Kind.READ,
        "auth can-i|whoami, apply view-last-applied": Kind.READ,
        "set|patch|label|annotate --local|--list": Kind.READ,
        "apply": Kind.DEPLOY,
        "label|annotate|taint|expose|autoscale|debug|certificate, auth reconcile": Kind.REMOTE_CHANGE,
        "config view": with_flag("--raw --flatten", Kind.SECRET, Kind.READ),
        "config use*|set*|rename-context, config unset current-context": Kind.RUN,
        "create token": Kind.SECRET,
        **_PLUGINS,
        **_OPENSHIFT,
    },
    value_options=_KUBECTL_VALUE_OPTIONS,
    switches="-A --all-namespaces -i -it -t --insecure-skip-tls-verify --warnings-as-errors",
)
_HELM = service(
    {
        "install|upgrade": Kind.DEPLOY,
        "uninstall|un": Kind.DESTROY,
        "push|cm-push": Kind.PUBLISH,
        "mapkubeapis": Kind.REMOTE_CHANGE,
        "secrets decrypt|dec|view": Kind.SECRET,
        "secrets encrypt|enc|edit|clean": Kind.RUN,
        "template|create|package|repo|dependency|dependencies|dep|plugin|registry|env|unittest": Kind.RUN,
    },
    value_options=_HELM_VALUE_OPTIONS,
)


def _alias(call: Call) -> str | None:
    """`k` is the usual alias of kubectl, but `k6` is no version of it."""
    return (_KUBECTL if call.name == "k" else mostly_unlisted({}))(call)


PROGRAMS: dict[str, Program] = {
    "kubectl oc kubecolor microk8s.kubectl": _KUBECTL,
    "k": _alias,
    "helm microk8s.helm": _HELM,
    "helmfile": service(
        {"template|deps|repos|write-values|cache": Kind.RUN, "charts": Kind.DEPLOY},
        value_options="-e -f -l -n",
        switches="-i --interactive",
    ),
    "helmsman": cli({"--apply|-apply": Kind.DEPLOY, "-destroy": Kind.DESTROY}, bundles=False),
    "kubectx": cli(otherwise=with_flag("-d", Kind.DESTROY)),
    "kubie": cli({"exec": _kubie_exec, "delete": Kind.DESTROY}, otherwise=Kind.RUN),
    "kustomize kubens stern kubetail kubeconform kubeval kube-linter kube-score k9s": cli(otherwise=Kind.RUN),
    "kompose": cli({"up": Kind.DEPLOY, "down": Kind.DESTROY}, otherwise=Kind.RUN),
    "kubectl-cnpg": platform(
        {"fencing|maintenance|backup": Kind.REMOTE_CHANGE, "psql": _cnpg_psql},
        value_options=_KUBECTL_VALUE_OPTIONS,
    ),
    "kubectl-argo-rollouts virtctl cmctl": platform(value_options=_KUBECTL_VALUE_OPTIONS),
}
