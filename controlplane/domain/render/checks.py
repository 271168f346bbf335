"""Refuses what contradicts itself once all layers are merged, and warns about what will surprise."""

from collections.abc import Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.layers.origins import Report
from controlplane.domain.layers.stack import runs_a_shell
from controlplane.domain.paths import Member, value_at
from controlplane.domain.quantities import count_gpus, parse_quantity
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import pod_templates
from controlplane.domain.targets.kserve.terms import uses_serving_runtime
from controlplane.domain.targets.pods import pod_volumes
from controlplane.domain.targets.resolved import PROBES, ResolvedRole, ResolvedService
from controlplane.domain.targets.scaling import check_range

_MAX_NAME = 63
_KEDA_PREFIX = "keda-hpa-"
# A worker's revision label is its group's name plus "-INDEX-HASH".
_GROUP_SUFFIX = "-9999-0123456789"
_REQUIRED_WITH = (("ingress", "host"), ("gateway", "name"), ("endpointPicker", "name"))


def check_service(service: ResolvedService, report: Report) -> None:
    _check_routing(service, report)
    if "kserve" in service.spec and service.spec["target"] != "kserve" and not report.is_inherited(("kserve",)):
        report.refuse(("kserve",), "is for target: kserve; set that target, or remove this")
    _check_name(service, report)
    has_metric_names = service.spec["monitoring"].get("metrics") and not service.runtime.is_custom
    if has_metric_names and not report.is_inherited(("monitoring", "metrics")):
        report.refuse(("monitoring", "metrics"), f"the metrics of {service.runtime.name} are known; remove this")
    for role in service.roles:
        for check in (_check_program, _check_resources, _check_rollout, _check_autoscaling, _check_probes, _check_pod):
            check(service, role, report)


def warn_about_rollouts(
    objects: Sequence[JsonObject], workloads: Sequence[Workload], effective: JsonObject, report: Report
) -> None:
    templates = pod_templates(objects)
    for workload in workloads:
        key = ROLE_KEYS[workload.role]
        spare = sum(each.surge * each.gpus for each in templates if each.name == workload.name)
        if spare:
            message = (
                f"a rollout starts new pods before it stops old ones, so it needs {spare} spare GPU{'s' * (spare > 1)} "
                "and waits until then"
            )
            remedy = (
                ". To stop first, set strategy.rollingUpdate.maxSurge to 0: one replica is then "
                "down while its model loads, which for a single replica means downtime"
            )
            report.warn((key, "strategy"), message + remedy * ("strategy" in effective[key]))


def _check_name(service: ResolvedService, report: Report) -> None:
    derived = []
    for role in service.roles:
        name = service.workload_name(role)
        derived.append(name + _GROUP_SUFFIX * (role.nodes > 1))
        derived.append(_KEDA_PREFIX * ("targetQueueLength" in role.values.get("autoscaling", ())) + name)
    longest = max(derived, key=len)
    if (excess := len(longest) - _MAX_NAME) > 0:
        message = (
            f"is too long: it leads to the name {longest}, and Kubernetes allows {_MAX_NAME} characters; "
            f"shorten it to {len(service.name) - excess}"
        )
        report.errors.append(report.document.problem(message, "metadata.name"))


def _check_routing(service: ResolvedService, report: Report) -> None:
    routing = service.spec.get("routing", {})
    for section, field in _REQUIRED_WITH:
        # A preset may prepare a section, such as the ingress class, for those services that complete it.
        if section in routing and field not in routing[section] and not report.is_inherited(("routing", section)):
            report.refuse(("routing", section), f"needs a {field}; add it")
    if service.route("endpointPicker"):
        if not service.route("gateway"):
            report.refuse(("routing", "endpointPicker"), "works behind a gateway; add routing.gateway.name")
        if not (service.runtime.is_custom or service.runtime.llm):
            report.refuse(
                ("routing", "endpointPicker"), f"is for LLM servers, and {service.runtime.name} is none; remove it"
            )
    elif len(service.roles) > 1 and service.spec["target"] != "kserve":  # KServe brings a picker
        message = "prefill pods get work only through an endpoint picker; name one here, unless you run your own pool"
        report.warn(("routing", "endpointPicker"), message)


def _check_program(service: ResolvedService, role: ResolvedRole, report: Report) -> None:
    runtime, values = service.runtime, role.values
    if "image" not in values and not uses_serving_runtime(service.spec):
        report.refuse((role.key, "image"), "is required for a custom runtime; name your server's image")
    if runtime.is_custom:
        return
    if runs_a_shell(values):
        message = f"a script gets none of the runtime's flags; it must load the model and listen on port {role.port}"
        report.warn((role.key, "command"), message)
        return
    args = values.get("args", [])
    for flag in runtime.style.parse(args):
        if not flag.positional and " " in flag.words[0].partition("=")[0]:
            message = "a flag and its value in one entry reach the server as one word; join them with =, or split them"
            report.refuse((role.key, "args", Member(f"--{flag.name}")), message)
    if service.monitored and runtime.metrics_flag and not runtime.style.find(args, runtime.metrics_flag):
        message = f"monitoring needs --{runtime.metrics_flag}; keep that flag, or set monitoring.enabled to false"
        report.refuse((role.key, "remove", "args"), message)
    if runtime.needs_gpu and values["image"] == runtime.image and not count_gpus(values.get("resources", {})):
        message = f"no GPU is asked for, and {runtime.image} needs one; add limits: {{nvidia.com/gpu: 1}}"
        report.warn((role.key, "resources"), message)


def _check_resources(service: ResolvedService, role: ResolvedRole, report: Report) -> None:
    resources = role.values.get("resources", {})
    for name, request in resources.get("requests", {}).items():
        limit = resources.get("limits", {}).get(name, request)
        path = (role.key, "resources", "requests", name)
        if "/" in name and request != limit:
            report.refuse(path, f"is {request}, but the limit is {limit}; for a device they must be equal")
        elif parse_quantity(request) > parse_quantity(limit):
            report.refuse(path, f"is {request}, above the limit of {limit}; lower it, or raise the limit")


def _check_rollout(service: ResolvedService, role: ResolvedRole, report: Report) -> None:
    values = role.values
    rolling = values["strategy"].get("rollingUpdate", {})
    if rolling and all(amount in (0, "0%") for amount in rolling.values()):
        report.refuse((role.key, "strategy"), "maxSurge and maxUnavailable cannot both be 0; raise one")
    if values["progressDeadlineSeconds"] <= values.get("minReadySeconds", 0):
        report.refuse((role.key, "progressDeadlineSeconds"), "must be more than minReadySeconds; raise it")
    for name in sorted(values.keys() & {"minReadySeconds", "disruptionBudget"}) if role.nodes > 1 else ():
        report.warn((role.key, name), "has no effect on a replica that spans nodes")


def _check_autoscaling(service: ResolvedService, role: ResolvedRole, report: Report) -> None:
    if not (scaling := role.values.get("autoscaling")):
        return
    path = (role.key, "autoscaling")
    check_range(role, report)
    if "targetQueueLength" not in scaling:
        return
    if not service.queue_metric:
        remedy = "name one in monitoring.metrics.queue" if service.runtime.is_custom else "scale on CPU"
        report.refuse(
            (*path, "targetQueueLength"), f"{service.runtime.name} has no metric of its queue length; {remedy}"
        )
    elif not service.monitored:
        report.refuse((*path, "targetQueueLength"), "needs metrics; enable monitoring, or scale on CPU")
    elif "prometheusUrl" not in scaling:
        report.refuse((*path, "targetQueueLength"), "needs prometheusUrl beside it, or in a preset, for KEDA to ask")


def _check_probes(service: ResolvedService, role: ResolvedRole, report: Report) -> None:
    ports = {key for port in role.values["ports"] for key in (port["name"], port["containerPort"])}
    for name in PROBES:
        probe = role.values[name]
        if name != "readinessProbe" and probe.get("successThreshold", 1) != 1:
            report.refuse((role.key, name, "successThreshold"), "must be 1 for this probe; remove it")
        for check in ("httpGet", "tcpSocket", "grpc"):
            port = value_at(probe, (check, "port"))
            if port is not None and port not in ports:
                message = f"the server has no port {port}; use {role.port}, on which it serves, or add it to ports"
                report.refuse((role.key, name, check, "port"), message)


def _check_pod(service: ResolvedService, role: ResolvedRole, report: Report) -> None:
    volumes, mounts = pod_volumes(service, role)
    for mount in mounts:
        if mount["name"] not in {volume["name"] for volume in volumes}:
            path = (role.key, "volumeMounts", Member(mount["mountPath"]))
            report.refuse(path, f"there is no volume {mount['name']}; add it to volumes")
    for key, needed in service.scrape_annotations(role).items() if service.monitored else ():
        if role.values.get("podAnnotations", {}).get(key, needed) != needed:
            report.refuse((role.key, "podAnnotations", key), "contradicts monitoring, which sets it; remove it")
    if role.role == "decode" and service.pool_port in {port["containerPort"] for port in role.values["ports"]}:
        message = f"the routing sidecar takes port {service.pool_port}, the same as prefill's; give the server another"
        report.refuse((role.key, "args", Member("--port")), message)
