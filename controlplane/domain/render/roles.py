"""Completes one role: the runtime's defaults go under the user's layers, shaped by what those say."""

from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS, merge_all
from controlplane.domain.layers.stack import runs_a_shell
from controlplane.domain.quantities import count_gpus
from controlplane.domain.render.gpus import settle_gpus
from controlplane.domain.render.imported import resolve_imported_role
from controlplane.domain.render.ports import settle_metrics_path, settle_ports
from controlplane.domain.render.settling import LayeredService, Settler
from controlplane.domain.runtimes.base import Launch, Runtime, Server
from controlplane.domain.targets.resolved import NO_PRIVILEGES, PROBES, ResolvedRole
from controlplane.domain.targets.scaling import autoscaling_defaults

_ADDRESS_FLAGS = ("host", "hostname", "http-address", "metrics-address")
_AUTOSCALED_CPU = "250m"
_PULL_SECONDS = 1200  # for images and downloads, before the startup probe begins


def resolve_role(layered: LayeredService, role: str) -> ResolvedRole:
    if "imported" in layered.spec:
        return resolve_imported_role(layered, role)
    runtime, key = layered.runtime, ROLE_KEYS[role]
    settler = Settler(layered, key)
    settle_metrics_path(settler)
    ports, metrics_port = settle_ports(settler, role)
    parallelism, resources = settle_gpus(settler)
    for name in settler.overruled_config():
        layered.spec["runtimeConfig"] = {
            each: value for each, value in layered.spec["runtimeConfig"].items() if each != name
        }

    numbers = {port["name"]: port["containerPort"] for port in ports}
    server = Server(
        role=role,
        key=key,
        model_id=layered.spec["modelId"],
        model=layered.model,
        monitored=layered.spec["monitoring"]["enabled"],
        metrics_path=layered.spec["monitoring"]["path"],
        ports={"http": ports[0]["containerPort"]} | numbers,
        gpus=count_gpus(resources),
        config=layered.spec.get("runtimeConfig", {}),
        flags={flag.name: flag.value for flag in runtime.style.parse(settler.role.get("args", ()))},
        env={variable["name"]: variable.get("value") for variable in settler.role.get("env", ())},
        findings=layered.report,
    )
    launch = runtime.launch(server)
    for flag in () if runtime.is_custom else _ADDRESS_FLAGS:
        server.warn_if_loopback(server.flag_path(flag), server.flags.get(flag))
    with_args = not runs_a_shell(settler.role)
    defaults = settler.enforce(_defaults(runtime, server, launch, settler.role, resources), with_args=True)
    if not with_args:
        del defaults["args"]
    values = merge_all([{key: defaults}, *(layer.values for layer in layered.layers)], runtime.style)[key]
    # These defaults go under the merged layers, since each layer may switch between alternatives.
    values = merge_all([{key: _scale(values)}, {key: values}], runtime.style)[key]
    values = settler.enforce(values, with_args=with_args)
    values |= {"ports": ports, "parallelism": parallelism, "resources": _with_cpu_request(settler, resources)}
    values |= {name: _aimed(values[name], ports[0]["containerPort"]) for name in PROBES}
    values.setdefault("progressDeadlineSeconds", min(_loading_seconds(values) + _PULL_SECONDS, 2**31 - 2))
    # An empty disruptionBudget, say, means nothing, and must not make two equal services differ.
    values = {name: value for name, value in values.items() if value not in ({}, [])}
    return ResolvedRole(role, key, values, launch.files, metrics_port)


def _defaults(runtime: Runtime, server: Server, launch: Launch, user: JsonObject, resources: JsonObject) -> JsonObject:
    has_nvidia = server.gpus and any(name.startswith("nvidia.com/") for name in resources.get("limits", ()))
    image = runtime.gpu_image if has_nvidia and runtime.gpu_image else runtime.image
    timing = {"timeoutSeconds": 5}
    return {
        **({"image": image} if image else {}),
        "command": list(runtime.command),
        "args": launch.args,
        "env": [*launch.env, *server.model.pod.get("env", ())],
        "startupProbe": timing | launch.ready | {"periodSeconds": 3, "failureThreshold": 1200 if runtime.llm else 200},
        "readinessProbe": timing | launch.ready | {"periodSeconds": 10, "failureThreshold": 3},
        "livenessProbe": timing | launch.alive | {"periodSeconds": 10, "failureThreshold": 6},
        "automountServiceAccountToken": False,
        **_security(runtime, user),
    }


def _security(runtime: Runtime, user: JsonObject) -> JsonObject:
    if runtime.is_custom:
        return {}
    container, pod = user.get("securityContext", {}), user.get("podSecurityContext", {})
    # These would contradict the defaults, and Kubernetes would refuse the pod.
    is_root = (pod | container).get("runAsUser") == 0
    is_privileged = container.get("privileged") is True or "SYS_ADMIN" in str(container.get("capabilities"))
    account = {"runAsNonRoot": True, "runAsUser": runtime.user} if runtime.user and not is_root else {}
    return {
        "podSecurityContext": account | {"seccompProfile": {"type": "RuntimeDefault"}},
        "securityContext": {} if is_privileged else NO_PRIVILEGES,
    }


def _scale(user: JsonObject) -> JsonObject:
    stops_first = user.get("strategy", {}).get("rollingUpdate", {}).get("maxSurge") in (0, "0%")
    rolling = {"maxSurge": "25%", "maxUnavailable": 1 if stops_first else 0}
    scale: JsonObject = (
        {"autoscaling": autoscaling_defaults(user["autoscaling"])} if "autoscaling" in user else {"replicas": 1}
    )
    return scale | {"strategy": {"type": "RollingUpdate", "rollingUpdate": rolling}}


def _with_cpu_request(settler: Settler, resources: JsonObject) -> JsonObject:
    scaling = settler.role.get("autoscaling")
    if scaling is None or "targetQueueLength" in scaling or any("cpu" in amounts for amounts in resources.values()):
        return resources
    message = f"scales on a share of the CPU request, so {_AUTOSCALED_CPU} is requested; set resources.requests.cpu"
    settler.layered.report.warn((settler.key, "autoscaling"), message)
    return resources | {"requests": resources.get("requests", {}) | {"cpu": _AUTOSCALED_CPU}}


def _aimed(probe: JsonObject, port: int) -> JsonObject:
    return probe | {"httpGet": {"port": port} | probe["httpGet"]} if "httpGet" in probe else probe


def _loading_seconds(values: JsonObject) -> int:
    probe = values["startupProbe"]
    waiting = probe.get("initialDelaySeconds", 0) + values.get("minReadySeconds", 0)
    return int(waiting + probe["periodSeconds"] * probe["failureThreshold"])
