"""Hands each object of an input to the converter for its kind, and accounts for all the others."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from controlplane.domain.convert.companions import Neighbourhood
from controlplane.domain.convert.job import Job
from controlplane.domain.convert.kserve import convert_inference_service, convert_llm_service
from controlplane.domain.convert.llm_d import convert_model_service, is_base_config
from controlplane.domain.convert.manifests import Manifest, read_manifests
from controlplane.domain.convert.properties import convert_properties, is_properties
from controlplane.domain.convert.results import Conversion, Converted
from controlplane.domain.convert.serving_runtime import convert_serving_runtime
from controlplane.domain.convert.workloads import convert_workloads, paired
from controlplane.domain.documents.text import plain_lines
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.spec.document import KINDS as DOCUMENT_KINDS
from controlplane.domain.spec.scalars import nearest

MAX_WORKLOADS = 200

_PLAIN_KINDS = ("Deployment", "LeaderWorkerSet")
_CONVERTERS: dict[str, Callable[[Job, Manifest], Converted]] = {
    "InferenceService": convert_inference_service,
    "LLMInferenceService": convert_llm_service,
    "ServingRuntime": convert_serving_runtime,
    "ClusterServingRuntime": convert_serving_runtime,
    "ModelService": convert_model_service,
}
_NO_WORKLOAD = "it belongs to no workload in the input; add the one that it is for"
_REASONS = {
    "Secret": "a document never holds a Secret's values. Make it in the namespace yourself; pods refer to it by name",
    "Service": _NO_WORKLOAD,
    "HorizontalPodAutoscaler": _NO_WORKLOAD,
    "ConfigMap": _NO_WORKLOAD,
    "Pod": "convert the Deployment that makes it",
    "ReplicaSet": "convert the Deployment that makes it",
    "EndpointPickerConfig": "Modelward runs no endpoint picker; name your own in routing.endpointPicker",
    **dict.fromkeys(("StatefulSet", "DaemonSet"), "Modelward runs a server as a Deployment or a LeaderWorkerSet only"),
    **dict.fromkeys(DOCUMENT_KINDS, "it is a document already; propose or render it as it is"),
}


def convert_file(source: str | bytes) -> Conversion:
    text = plain_lines(source)
    if is_properties(text):
        return convert_properties(text)
    manifests = read_manifests(text)
    return _convert(Job(Neighbourhood(manifests)), manifests, manifests)


def convert_objects(objects: Sequence[JsonObject], only: Collection[Key] = (), name: str | None = None) -> Conversion:
    """For running objects. With `only`, the others just show what those share. `name` is their service's."""
    manifests = [Manifest(each) for each in objects]
    chosen = [each for each in manifests if not only or each.key in only]
    if not chosen:
        raise InvalidInput.of([Problem("there is no such workload")])
    return _convert(Job(Neighbourhood(manifests), name, is_running=True), chosen, [] if only else manifests)


def _convert(job: Job, chosen: Sequence[Manifest], accounted: Sequence[Manifest]) -> Conversion:
    workloads = [each for each in chosen if each.kind in (*_PLAIN_KINDS, *_CONVERTERS) and not _is_a_child(each)]
    if not workloads:
        raise InvalidInput.of(each.problem(f"{each.title} cannot be converted: {_reason(each)}") for each in chosen)
    if len(workloads) > MAX_WORKLOADS:
        message = f"a file may hold at most {MAX_WORKLOADS} workloads; split it"
        raise InvalidInput.of([workloads[MAX_WORKLOADS].problem(message)], code="too_large")
    documents: dict[tuple[str, str | None, str], Converted] = {}
    problems: list[Problem] = []
    for sources, convert in sorted(_steps(job, workloads), key=lambda step: step[0][0].index or 0):
        try:
            document = convert()
        except InvalidInput as error:
            problems += error.problems
            continue
        document = document if job.altered.isdisjoint(sources) else replace(document, exact=False)
        if documents.setdefault((document.kind, document.namespace, document.name), document) is not document:
            message = f"an earlier object also becomes {document.name}; remove one, or convert them apart"
            problems.append(sources[0].problem(message, ("metadata", "name")))
    if problems:
        raise InvalidInput.of(problems)
    used = {*workloads, *job.used}
    job.notes += [each.problem(f"{each.title} is left out: {_reason(each)}") for each in accounted if each not in used]
    notes = sorted(dict.fromkeys(job.notes), key=lambda note: note.line or 0)
    return Conversion(tuple(documents.values()), tuple(notes))


def _steps(job: Job, workloads: Sequence[Manifest]) -> Iterator[tuple[list[Manifest], Callable[[], Converted]]]:
    for roles in paired([each for each in workloads if each.kind in _PLAIN_KINDS]):
        yield list(roles.values()), partial(convert_workloads, job, roles)
    for each in workloads:
        if each.kind in _CONVERTERS:
            yield [each], partial(_CONVERTERS[each.kind], job, each)


def _is_a_child(manifest: Manifest) -> bool:
    return bool(manifest.owner) and not manifest.kind.endswith("ServingRuntime")


def _reason(manifest: Manifest) -> str:
    if manifest.owner:
        return f"it belongs to the {manifest.owner}; convert that, or delete that with --cascade=orphan first"
    if is_base_config(manifest):
        return "an llm-d base config is half of a service; put its ModelService in the same file, after a line with ---"
    if manifest.kind not in _REASONS and (guess := nearest(manifest.kind, (*_PLAIN_KINDS, *_CONVERTERS, "List"), 0.9)):
        return f"there is no such kind; did you mean {guess}?"
    return _REASONS.get(manifest.kind, "Modelward does not take over this kind; keep applying it yourself")
