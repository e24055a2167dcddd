"""What builds Kubernetes clusters, and what installs things on them."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.platforms import in_guest, over_ssh, platform
from gatepost.effects.handlers.builders.verbs import Meaning, cli, service, starts, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_VALUE_OPTIONS = "-n --namespace --context --kubeconfig"
# A cluster on this machine is started and stopped freely. Deleting it loses its volumes.
_LOCAL_CLUSTER: dict[str, Meaning] = {
    "kubectl|kc": starts("kubectl"),
    "helm|helm3": starts("helm"),
    "ctr": starts("ctr"),
    "crictl": starts("crictl"),
    "ssh": in_guest("-n -p --node --profile", skip=0),
    "addons|cache|config|disable, image rm|remove|unload": Kind.RUN,
    "disable hostpath-storage*|storage*, --cluster-reset": Kind.DESTROY,
    "certificate|secrets-encrypt rotate*|reencrypt, join|refresh-certs": Kind.SYSTEM,
}

PROGRAMS: dict[str, Program] = {
    # Clusters
    "kind minikube k3d k3s k0s rke2 microk8s crc ctlptl minishift kwokctl": cli(_LOCAL_CLUSTER),
    "kubeadm": platform(
        {"init|join": Kind.SYSTEM, "upgrade plan|diff": Kind.READ},
        own="config",
    ),
    "eksctl": platform(own="utils write-kubeconfig"),
    "kops": platform(
        {
            "update|rolling-update|upgrade|reconcile": with_flag("--yes -y", Kind.DEPLOY, Kind.READ),
            "delete cluster": with_flag("--yes -y", Kind.DESTROY, Kind.READ),
            "get secrets -oplaintext|-o=plaintext": Kind.SECRET,
        }
    ),
    "talosctl": platform(
        {"etcd forfeit-leadership, etcd alarm disarm": Kind.REMOTE_CHANGE},
        own="config|gen|kubeconfig|machineconfig|copy|cp, cluster create",
        value_options="-n -e --nodes --endpoints --talosconfig --context",
    ),
    "rancher": platform({"kubectl": starts("kubectl"), "ssh": over_ssh()}, own="server|context"),
    "clusterctl": platform({"init": Kind.DEPLOY, "upgrade plan": Kind.READ}),
    "vcluster loft": platform(own="disconnect|upgrade|use"),
    "rke rosa ocm karmadactl k0sctl k3sup kubekey sealos omnictl tanzu hypershift": platform(
        own="config|context"
    ),
    "aks-engine gkectl bmctl tkgi pks nkp hetzner-k3s kubefirst etcdadm": platform(),
    "kubeone": service(),
    "openshift-install": platform(own="create manifests|install-config|ignition-configs"),
    # Delivery
    "argocd": platform(
        {
            "app logs|manifests|resources": Kind.READ,
            "admin initial-password, account generate-token, proj role create-token": Kind.SECRET,
        },
        own="context|ctx",
        switches="--grpc-web --core --plaintext --port-forward",
    ),
    "flux": platform(
        {
            "bootstrap|reconcile": Kind.DEPLOY,
            "install|create": with_flag("--export", Kind.READ, Kind.DEPLOY),
            "logs|events|tree|trace": Kind.READ,
        },
        value_options=_VALUE_OPTIONS,
    ),
    "argo": platform(
        {"archive list*": Kind.READ, "auth token": Kind.SECRET},
        own="cp",
        value_options=_VALUE_OPTIONS,
        dry_run="--server-dry-run",
    ),
    "skaffold devspace garden werf okteto": platform(
        {"run|converge": Kind.DEPLOY},
        own="config|context|ctx|use|fix|update, host cleanup",
        value_options=_VALUE_OPTIONS,
    ),
    "ko": mostly_unlisted(
        {
            "apply|create|run": Kind.DEPLOY,
            "build|publish|resolve": with_flag("-L --local --push=false", Kind.RUN, Kind.PUBLISH),
        }
    ),
    "kpt": platform(own="pkg|fn"),
    "tk": platform(own="env|tool|init", value_options="--name -t --target"),
    "tkn kn kapp kctrl kubecfg kluctl helmwave argocd-autopilot vela kots kudo fluxctl": platform(
        value_options=_VALUE_OPTIONS, dry_run="--diff-run"
    ),
    "qbec kubes keptn glasskube odo": platform(own="config|preference|init|env"),
    "kargo nelm kbcli": service(),
    "timoni": service({"mod init|vendor|vet": Kind.RUN}),
    "k8sec": service({"list|dump": Kind.SECRET, "load": Kind.REMOTE_CHANGE}),
    "arkade": cli({"install": Kind.DEPLOY}),
    "zarf": platform(own="dev, package create"),
    "operator-sdk": platform(own="create|edit|init|generate|bundle|scorecard"),
    # Networks and meshes
    "istioctl": platform(
        {"install": Kind.DEPLOY, "proxy-config|pc|proxy-status|ps": Kind.READ}, value_options=_VALUE_OPTIONS
    ),
    "linkerd": cli(otherwise=Kind.RUN),  # it prints manifests for kubectl
    "cilium cilium-dbg calicoctl kumactl subctl skupper meshctl consul-k8s": platform(
        value_options=_VALUE_OPTIONS
    ),
    "crossplane": platform(own="render|beta, xpkg build|init"),
    "dapr": mostly_unlisted(
        {
            "uninstall": with_flag("-k --kubernetes --all", Kind.DESTROY),
            "init|upgrade -k|--kubernetes": Kind.DEPLOY,
        }
    ),
    # Tests that run on a cluster, and break it on purpose
    "sonobuoy litmusctl chaosctl chaosd": platform({"attack": Kind.REMOTE_CHANGE}),
    "ct": mostly_unlisted({"install|lint-and-install": Kind.DEPLOY}),
    "chaos": mostly_unlisted({"run": Kind.REMOTE_CHANGE}),
    "kube-janitor kube-downscaler descheduler powerfulseal": cli(
        {"version, --version": Kind.READ}, otherwise=Kind.REMOTE_CHANGE
    ),
    "chaoskube": cli({"--no-dry-run": Kind.DESTROY}),
    "pumba": mostly_unlisted({"stop|pause|restart|netem|iptables|stress": Kind.KILL}),
}
