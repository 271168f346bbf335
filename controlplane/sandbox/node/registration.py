"""The two Node objects that the stand-in answers for."""

from controlplane.sandbox.admin import Admin
from controlplane.sandbox.node.clock import timestamp
from controlplane.sandbox.reservations import LOOPBACK

GPU = "nvidia.com/gpu"
# The number of GPUs of each node. Only the scheduler sees them, and the capacity below.
NODES = {"sandbox-cpu": 0, "sandbox-gpu": 8}
_CAPACITY = {"cpu": "4096", "memory": "32Ti", "ephemeral-storage": "100Ti", "pods": "10000"}


def register_nodes(admin: Admin, port: int) -> None:
    for name, gpus in NODES.items():
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
        capacity = dict(_CAPACITY)
        taints = []
        if gpus:
            labels[f"{GPU}.present"] = "true"
            capacity[GPU] = str(gpus)
            taints.append({"key": GPU, "value": "present", "effect": "NoSchedule"})
        metadata = {"name": name, "labels": labels}
        node = admin.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": taints}})
        ready = {"type": "Ready", "status": "True", "reason": "KubeletReady", "lastTransitionTime": timestamp()}
        status = {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [ready],
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        }
        admin.patch(node, {"status": status}, subresource="status")
