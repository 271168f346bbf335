"""The command lines and configuration of a cluster's programs. Each runs in the cluster's directory."""

from pathlib import Path

from controlplane.domain.json_types import JsonObject
from controlplane.sandbox.credentials import Credentials
from controlplane.sandbox.reservations import LOOPBACK

# Unix sockets in the cluster's private directory, so other users cannot reach etcd. It wants their names to look
# like host and port. Being relative, they escape the limit on the length of a socket's path.
ETCD_SOCKET = "etcd.sock"
_ETCD_CLIENTS = f"unix://{ETCD_SOCKET}:1"
_ETCD_PEERS = f"unix://{ETCD_SOCKET}:2"
_CLIENT_FLAGS = ("--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000")
# The stand-in node sends no heartbeats, and endpoints may not hold the loopback addresses that its pods have.
_CONTROLLERS_OFF = ("node-lifecycle", "endpoints", "endpointslice", "endpointslice-mirroring")


def etcd() -> list[str]:
    return [
        "etcd",
        "--data-dir=etcd",
        f"--listen-client-urls={_ETCD_CLIENTS}",
        f"--advertise-client-urls={_ETCD_CLIENTS}",
        f"--listen-peer-urls={_ETCD_PEERS}",
        f"--initial-advertise-peer-urls={_ETCD_PEERS}",
        f"--initial-cluster=default={_ETCD_PEERS}",
        "--enable-grpc-gateway=false",
        "--snapshot-count=10000",
        "--max-wals=2",
        "--logger=zap",
        "--log-level=warn",
    ]


def api_server(credentials: Credentials, port: int) -> list[str]:
    return [
        "kube-apiserver",
        f"--etcd-servers={_ETCD_CLIENTS}",
        f"--bind-address={LOOPBACK}",
        f"--advertise-address={LOOPBACK}",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        f"--tls-cert-file={credentials.certificate}",
        f"--tls-private-key-file={credentials.key}",
        f"--token-auth-file={credentials.tokens}",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={credentials.service_account_key}",
        f"--service-account-signing-key-file={credentials.service_account_key}",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--allow-privileged=true",
        # Only the node lifecycle controller would take this plugin's not-ready taint off again.
        "--disable-admission-plugins=TaintNodesByCondition",
        "--kubelet-preferred-address-types=InternalIP",
        f"--kubelet-certificate-authority={credentials.ca}",
        f"--kubelet-client-certificate={credentials.certificate}",
        f"--kubelet-client-key={credentials.key}",
        "--profiling=false",
        # The event that says a pod is only marked ready would otherwise be gone after an hour.
        "--event-ttl=720h",
    ]


def controller_manager(credentials: Credentials, kubeconfig: Path) -> list[str]:
    return [
        "kube-controller-manager",
        f"--kubeconfig={kubeconfig}",
        *_CLIENT_FLAGS,
        "--controllers=*," + ",".join(f"-{name}-controller" for name in _CONTROLLERS_OFF),
        f"--service-account-private-key-file={credentials.service_account_key}",
        f"--root-ca-file={credentials.ca}",
        # The default is a folder under /usr, which it would create.
        "--flex-volume-plugin-dir=volume-plugins",
    ]


def scheduler(kubeconfig: Path) -> list[str]:
    return ["kube-scheduler", f"--kubeconfig={kubeconfig}", *_CLIENT_FLAGS]


def prometheus(config: Path, port: int) -> list[str]:
    return [
        "prometheus",
        f"--config.file={config}",
        f"--web.listen-address={LOOPBACK}:{port}",
        "--storage.tsdb.path=prometheus",
        "--storage.tsdb.retention.time=31d",
        "--storage.tsdb.retention.size=1GB",
        "--log.level=warn",
    ]


def prometheus_config(kubeconfig: Path) -> JsonObject:
    pod = "__meta_kubernetes_pod"
    annotation = f"{pod}_annotation_prometheus_io"
    rules = [
        {"source_labels": [f"{annotation}_scrape"], "regex": "true", "action": "keep"},
        {"source_labels": [f"{pod}_phase"], "regex": "Running", "action": "keep"},
        {"source_labels": [f"{annotation}_path"], "regex": "(.+)", "target_label": "__metrics_path__"},
        {
            "source_labels": [f"{pod}_ip", f"{annotation}_port"],
            "regex": "(.+);(.+)",
            "replacement": "$1:$2",
            "target_label": "__address__",
        },
        {"regex": f"{pod}_label_(.+)", "action": "labelmap"},
        {"source_labels": ["__meta_kubernetes_namespace"], "target_label": "namespace"},
        {"source_labels": [f"{pod}_name"], "target_label": "pod"},
    ]
    discovery = {"role": "pod", "kubeconfig_file": str(kubeconfig)}
    return {
        "global": {"scrape_interval": "2s", "scrape_timeout": "2s"},
        "scrape_configs": [
            {"job_name": "kubernetes-pods", "kubernetes_sd_configs": [discovery], "relabel_configs": rules}
        ],
    }
