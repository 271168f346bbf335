"""`target: kserve`: an InferenceService, or an LLMInferenceService for prefill and decode."""

from collections.abc import Sequence
from dataclasses import replace

from controlplane.domain.digests import digest_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.paths import set_value
from controlplane.domain.runtimes.base import Runtime
from controlplane.domain.targets import scaling
from controlplane.domain.targets.base import Built, Order, Target
from controlplane.domain.targets.kserve import health, inference_service, limits, llm_service, scraping, terms
from controlplane.domain.targets.kserve.children import children, pod_groups, workloads_of


def _defaults(spec: JsonObject, runtime: Runtime, roles: Sequence[str]) -> JsonObject:
    """The ports on which KServe's presets and serving runtimes expect a server."""
    ports = terms.LLM_PORTS if len(roles) > 1 else {}
    if len(roles) == 1 and terms.uses_serving_runtime(spec) and not runtime.is_custom:
        ports = {"server": terms.HTTP_PORT}
    return {ROLE_KEYS[role]: {"ports": [{"name": "http", "containerPort": port}]} for role, port in ports.items()}


def _build(order: Order) -> Built:
    limits.check_settings(order)
    order.report.stop_if_refused()
    if len(order.service.roles) > 1:
        service = replace(order.service, roles=tuple(map(llm_service.settled_role, order.service.roles)))
        resource = llm_service.llm_service(service)
    else:
        service = replace(order.service, roles=(inference_service.settled_role(order),))
        resource = inference_service.inference_service(service, service.roles[0])
    workloads = tuple(
        replace(workload, selector=service.selector(role))
        for workload, role in zip(workloads_of(resource), service.roles, strict=True)
    )
    budgets = [each for role in service.roles for each in scaling.disruption_budgets(service, role)]
    objects = order.patched([resource, *budgets, *scraping.pod_monitors(service)], workloads)
    limits.check_patched(order, objects[0])
    _stamp_templates(objects[0])
    return Built(objects, workloads, {role.key: role.values for role in service.roles})


def _stamp_templates(resource: JsonObject) -> None:
    for group in pod_groups(resource):
        if group.role:
            stamp = digest_of(group.template)[:10]
            set_value(resource, (*group.path, "annotations", terms.TEMPLATE_ANNOTATION), stamp)


TARGET = Target(
    "kserve",
    _build,
    assess=health.assess,
    template_hashes=health.template_hashes,
    defaults=_defaults,
    kinds=(terms.INFERENCE_SERVICE, terms.LLM_SERVICE),
    children=children,
)
