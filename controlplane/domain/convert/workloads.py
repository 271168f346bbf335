"""Converts a Deployment or a LeaderWorkerSet, or a prefill and a decode one together, with what belongs to them."""

import posixpath
from collections.abc import Sequence
from copy import deepcopy
from functools import partial

from controlplane.domain.convert.autoscalers import autoscaling_of, current_autoscaler
from controlplane.domain.convert.cleaning import drop_tool_marks
from controlplane.domain.convert.companions import missing_config_maps
from controlplane.domain.convert.credentials import placeholder_notes, refuse_credentials
from controlplane.domain.convert.job import Job
from controlplane.domain.convert.lifting import lift
from controlplane.domain.convert.manifests import Manifest
from controlplane.domain.convert.results import Converted, service_name
from controlplane.domain.convert.round_trip import imported_document
from controlplane.domain.convert.serving import exports_metrics, monitoring_of
from controlplane.domain.invocation import Invocation, server_of
from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import KINDS
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.layers.stack import SPLIT_ROLES
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import ROLE_LABEL, SERVICE_LABEL, TRACK_LABEL
from controlplane.domain.spec.identity import front_template
from controlplane.domain.targets.imported.building import content_digest
from controlplane.domain.targets.imported.pods import SCRAPE
from controlplane.domain.targets.imported.workloads import layout_of
from controlplane.domain.targets.layouts import GROUP


def paired(manifests: Sequence[Manifest]) -> list[dict[str, Manifest]]:
    """Each service's workloads by role. llm-d's labels say which prefill and decode pods work together."""
    groups: dict[object, list[tuple[str, Manifest]]] = {}
    for each in manifests:
        template = front_template(each.tree)
        role, model, service = (
            value_at(template, ("metadata", "labels", key))
            for key in ("llm-d.ai/role", "llm-d.ai/model", SERVICE_LABEL)
        )
        key = (each.namespace, str(service or model)) if role in SPLIT_ROLES and model else each
        groups.setdefault(key, []).append((str(role), each))
    services = []
    for members in groups.values():
        is_pair = sorted(role for role, _ in members) == sorted(SPLIT_ROLES)
        if is_pair and all(server_of(front_template(each.body)["spec"])[1] == "vllm" for _, each in members):
            services.append({role: dict(members)[role] for role in SPLIT_ROLES})
        else:
            services += [{"server": each} for _, each in members]
    return services


def convert_workloads(job: Job, manifests: dict[str, Manifest]) -> Converted:
    front = list(manifests.values())[-1]
    labels = front_template(front.body).get("metadata", {}).get("labels", {})
    shared = posixpath.commonprefix([each.name for each in manifests.values()]) or front.name
    name = labels.get(SERVICE_LABEL) or job.name or service_name(shared)
    parts = {role: _Part(job, manifest, name) for role, manifest in manifests.items()}
    last = list(parts.values())[-1]
    model_id = last.invocation.model_id()
    spec = {
        "runtime": last.invocation.runtime.name,
        "modelId": model_id if model_id != name else None,
        "monitoring": last.monitoring,
        "imported": last.names if len(parts) == 1 else {role: part.names for role, part in parts.items()},
        **{ROLE_KEYS[role]: part.role for role, part in parts.items()},
    }
    wanted = [each for part in parts.values() for each in part.objects]
    converted, notes = imported_document(front, name, spec, wanted, last.role.get("podAnnotations", {}))
    job.notes += notes
    return converted


class _Part:
    """One workload: its role, its part of `spec.imported`, and the objects that these must render."""

    def __init__(self, job: Job, manifest: Manifest, service: str) -> None:
        self._job, self._manifest = job, manifest
        self._body: JsonObject = deepcopy(manifest.body) | {"apiVersion": KINDS[manifest.kind].api_version}
        self._companions = job.neighbourhood.companions_of(manifest)
        job.notes += placeholder_notes(manifest)
        job.take_credentials_from(manifest, self._body, service)
        template = front_template(self._body)
        server, runtime = server_of(template["spec"])
        self.invocation = Invocation.of(runtime, server)
        self.names = self._own_names(template, server)
        self.role = self._role()
        self.objects = [self._body]
        self._add_companions()
        read = partial(self._companions.file_at, pod=template["spec"], server=server)
        self.monitoring = monitoring_of(self.invocation, read)
        if exports_metrics(self.invocation, read, is_scraped=self.role.get("podAnnotations", {}).get(SCRAPE) == "true"):
            self.names["exportsMetrics"] = True
        self._explain(server)

    def _own_names(self, template: JsonObject, server: JsonObject) -> JsonObject:
        names = {"name": self._manifest.name, "container": server["name"]}
        labels = template.get("metadata", {}).get("labels", {})
        if self._manifest.kind == "Deployment":
            selector = self._body["spec"]["selector"]
            own = selector.get("matchLabels", {})
            if not own.items() <= labels.items():
                message = "does not match the labels of the pod template, so a cluster would refuse it; correct one"
                raise self._manifest.refusal(message, ("spec", "selector"))
            self._body["spec"]["selector"] = present(selector)
            return present(names | {"selector": own, "selectorExpressions": selector.get("matchExpressions")})
        group = value_at(self._body, GROUP)
        worker = server_of(group["workerTemplate"]["spec"])[0]["name"] if "leaderTemplate" in group else None
        # Only a selector can give pods these labels.
        own = pick(labels, SERVICE_LABEL, ROLE_LABEL, TRACK_LABEL)
        return present(names | {"kind": "LeaderWorkerSet", "workerContainer": worker, "selector": own})

    def _role(self) -> JsonObject:
        if self._companions.is_scaled and self._body["spec"].pop("replicas", None) is not None:
            message = "is left out, since the autoscaler decides it"
            self._job.notes.append(self._manifest.problem(message, ("spec", "replicas")))
        role = lift(self._body, layout_of(self._manifest.kind, self.names, "server"))
        if "image" not in role:
            raise self._manifest.refusal(
                f"the image of {self.names['container']} is not valid; write registry/name:tag"
            )
        labels = {k: v for k, v in role.pop("podLabels", {}).items() if k not in self.names.get("selector", ())}
        size = value_at(self._body, (*GROUP, "size"))
        return role | present({"podLabels": labels, "parallelism": present({"nodes": size})})

    def _add_companions(self) -> None:
        found = self._companions
        for each in found.taken:
            body = deepcopy(current_autoscaler(each, self._manifest) if each is found.autoscaler else each.body)
            refuse_credentials(each, body)
            self.objects.append(body)
            if each is found.autoscaler:
                self.role["autoscaling"] = autoscaling_of(body)
                self.names |= {"autoscaler": each.name} if each.name != self._manifest.name else {}
            elif each is found.service:
                selector = body["spec"]["selector"]
                is_usual = self._manifest.kind == "Deployment" and self._body["spec"]["selector"] == {
                    "matchLabels": selector
                }
                self.names["service"] = {"name": each.name} | ({} if is_usual else {"selector": selector})
            else:
                self.names.setdefault("configMaps", []).append({"name": each.name, "digest": content_digest(body)})
        self._job.used |= {*found.taken, *found.left_out}
        self._job.notes += found.notes

    def _explain(self, server: JsonObject) -> None:
        messages = [
            f"the pods use the ConfigMap {name}, which is not in the input; it must exist in the namespace"
            for name in missing_config_maps(self._manifest, self._companions)
        ]
        if marks := sorted({key for each in self.objects for key in drop_tool_marks(each)}):
            messages.append(f"another tool's marks are left out ({', '.join(marks)}); have it let go before you import")
        if self.invocation.runtime.is_custom:
            messages.append(
                f"no known server runs in {server['image']}, so the runtime is custom. If it is one, correct "
                "spec.runtime; otherwise name its metrics in monitoring.metrics"
            )
        self._job.notes += map(self._manifest.problem, messages)
