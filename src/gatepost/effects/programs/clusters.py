"""Kubernetes, and the tools that install things on it."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.places import Place
from gatepost.effects.programs.containers import enters_machine, in_place
from gatepost.effects.programs.transfers import transfer
from gatepost.effects.programs.verbs import cli, note, service, starts, with_flag
from gatepost.shell.values import show

_KUBECTL_TAKES = """-n -s -v -c -o -l -f --namespace --context --kubeconfig --cluster --user --server --token
    --as --as-group --request-timeout --container --output --selector --filename --template"""
_HELM_TAKES = "-n --namespace --kube-context --kubeconfig"


def _exec(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, _KUBECTL_TAKES, in_order="--" not in rest)
    pod, *argv = options.operands or [""]
    if options.dashes is not None:
        argv = options.operands[options.dashes :]
    call.add(Kind.RUN, call.name)
    call.send(call.stdin or "")
    return in_place(call, Place(f"the pod {show(pod)}", is_container=True), argv)


def _cp(call: Call, rest: list[str]) -> str | None:
    operands = Options(rest, _KUBECTL_TAKES).operands
    # In `namespace/pod:path` the colon follows a slash.
    return transfer(call, operands, is_remote=lambda word: ":" in word and not word.startswith(("/", ".")))


def _get(call: Call, rest: list[str]) -> None:
    """A list of secrets shows their names. Most output formats show their values."""
    options = Options(rest, _KUBECTL_TAKES)
    kinds = [kind.partition("/")[0] for word in options.operands[:1] for kind in word.lower().split(",")]
    output = options.value("-o --output --template")
    shows_values = output in ("yaml", "json") or ".data" in output
    if shows_values and not {"secret", "secrets"}.isdisjoint(kinds):
        note(call, Kind.SECRET)


_KUBECTL = service(
    {
        "get": _get,
        "exec|rsh": _exec,
        "cp|rsync": _cp,
        "logs|events|port-forward|proxy|kustomize|api-*|cluster-info|project|projects": Kind.READ,
        "auth can-i|whoami": Kind.READ,
        "apply view-last-applied": Kind.READ,
        "apply": Kind.DEPLOY,
        "label|annotate": with_flag("--list", Kind.READ, Kind.REMOTE_CHANGE),
        "taint|expose|autoscale|debug|certificate|new-app|new-project": Kind.REMOTE_CHANGE,
        "adm taint|policy": Kind.REMOTE_CHANGE,
        "auth reconcile": Kind.REMOTE_CHANGE,
        "config view": with_flag("--raw --flatten", Kind.SECRET, Kind.READ),
        "config unset current-context": Kind.RUN,
        "config use*|set*|rename-context": Kind.RUN,
        "create token": Kind.SECRET,
        "view-secret|extract": Kind.SECRET,
        "krew": Kind.RUN,
    },
    takes=_KUBECTL_TAKES,
    switches="-A --all-namespaces -i -it -t",
)
_HELM = service(
    {
        "install|upgrade": Kind.DEPLOY,
        "uninstall|un": Kind.DESTROY,
        "push|cm-push": Kind.PUBLISH,
        "template|create|package|repo|dependency|dep|plugin|registry|env": Kind.RUN,
    },
    takes=_HELM_TAKES,
)
# A cluster on this machine is started and stopped freely. Deleting it loses its volumes.
_LOCAL_CLUSTER = cli(
    {"kubectl": starts("kubectl"), "helm|helm3": starts("helm"), "ssh": enters_machine, "addons": Kind.RUN}
)

PROGRAMS: dict[str, Program] = {
    "kubectl oc kubecolor microk8s.kubectl": _KUBECTL,
    "helm": _HELM,
    "helmfile": service({"template|deps|repos|write-values": Kind.RUN}, takes="-e -f -l -n"),
    "kubectx": cli(otherwise=with_flag("-d", Kind.DESTROY)),
    "kustomize kubens stern kubeconform kubeval kube-linter k9s kompose": cli(otherwise=Kind.RUN),
    "kind minikube k3d k3s k0s microk8s crc ctlptl": _LOCAL_CLUSTER,
    "argocd": service({"app logs|manifests|resources": Kind.READ, "admin initial-password": Kind.SECRET}),
    "flux": service(
        {
            "bootstrap|reconcile": Kind.DEPLOY,
            "install|create": with_flag("--export", Kind.READ, Kind.DEPLOY),
            "logs|events|tree|trace": Kind.READ,
        }
    ),
    "eksctl": service({"utils write-kubeconfig": Kind.RUN}),
    "kops": service({"update|rolling-update|upgrade": with_flag("--yes -y", Kind.DEPLOY, Kind.READ)}),
    "kubeadm": service({"init|join": Kind.SYSTEM}),
    "istioctl cilium": service({"install": Kind.DEPLOY}),
    "skaffold devspace garden werf okteto": service({"run|converge": Kind.DEPLOY}),
    "argo tkn kn kapp kpt tk kubecfg linkerd calicoctl clusterctl talosctl": service(),
    "rancher rke": service(),
    "kubectl-argo-rollouts virtctl cmctl crossplane kumactl vcluster rosa ocm karmadactl": service(),
}
