"""Asking each cluster whether it would accept a plan's objects."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import groupby

from apps.changes.models import Action, Item, PlanStep
from apps.changes.planning.destinations import Destination
from apps.changes.planning.items import digest_of_item
from apps.changes.planning.steps import OnProgress
from apps.changes.planning.takeovers import Takeovers
from apps.clusters.connections import client_for, installation_id
from apps.configs.models import Sync
from apps.configs.renderings import goal_for, objects_by_key
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable
from controlplane.clients.kubernetes.converge import check_creatable, converge
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.domain.custom_resource.children import is_operators, passed_on
from controlplane.domain.errors import Conflict, Problem
from controlplane.domain.importing.takeover import lacks_write_rights
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS, Key, key_of, title_of
from controlplane.domain.ownership import Owner
from controlplane.domain.redaction import redact_echoes
from controlplane.domain.refusals import document_field
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.targets.moves import leaving_maker

_BATCH = 25
_THREADS = 8
_REPORT_SECONDS = 0.5
_KINDS_OF_TARGETS = ("InferenceService", "LLMInferenceService", SERVICE_KIND)

Work = list[tuple[Item, Destination]]


class _MakesWay(Exception):
    """The object goes with the KServe resource that made it, which this change removes."""


class _ToImport(Exception):
    """The object is someone else's, and the document asks for it."""


@dataclass(frozen=True)
class _Batch:
    work: Work
    objects: LiveObjects
    installation: str
    takeovers: Takeovers
    cluster_is_silent: threading.Event


def dry_run(work: Work, take_from: str, on_progress: OnProgress) -> list[Problem]:
    """Notes the result on each item, and returns the refusals. A cluster that does not answer refuses nothing."""
    problems = list(_clashes(work))
    on_progress(PlanStep.DRY_RUN, 0, len(work))
    pool = ThreadPoolExecutor(_THREADS)
    try:
        # Nothing else holds a batch, so its live objects are freed as soon as it has run.
        runs = [pool.submit(_run, batch) for batch in _batches(work, take_from)]
        while wait(runs, _REPORT_SECONDS).not_done:
            on_progress(PlanStep.DRY_RUN, sum(item.dry_run == "passed" for item, _ in work), len(work))
    finally:
        pool.shutdown(cancel_futures=True)
    problems += [problem for run in runs for problem in run.result()]
    for item, _ in work:
        if item.dry_run == "skipped" and not item.takes_over:
            _warn(
                item, f"{item.namespace.cluster} did not answer, so there was no dry run. The change will wait for it."
            )
            if item.action == Action.CREATE and item.rendering and "imported" in item.rendering.effective_spec:
                _warn(item, "Without a dry run nothing can be imported: the change fails if its objects exist.")
    return problems


def _clashes(work: Work) -> Iterator[Problem]:
    makers: dict[tuple[int, Key], Item] = {}
    for item, destination in work:
        own = objects_by_key(item.rendering)
        for key in own | passed_on(own.values()):
            if (other := makers.setdefault((item.namespace_id, key), item)) is not item:
                message = f"The service {other.name} makes {'/'.join(key)} too. Rename one of the two."
                yield destination.problem(Problem(message, "metadata.name"))


def _batches(work: Work, take_from: str) -> Iterator[_Batch]:
    installation = installation_id()
    silent = {item.namespace.cluster_id: threading.Event() for item, _ in work}
    in_order = sorted(work, key=lambda pair: pair[0].namespace_id)
    for namespace, group in groupby(in_order, key=lambda pair: pair[0].namespace):
        if not namespace.cluster.reachable:
            continue
        pairs = list(group)
        with suppress(ClusterUnreachable):
            client = client_for(namespace.cluster)
            takeovers = Takeovers.load(namespace, [item for item, _ in pairs], take_from)
            for start in range(0, len(pairs), _BATCH):
                part = pairs[start : start + _BATCH]
                objects = LiveObjects(client, namespace.name, (item.name for item, _ in part))
                yield _Batch(part, objects, installation, takeovers, silent[namespace.cluster_id])


def _run(batch: _Batch) -> list[Problem]:
    """Runs in a thread of its own, so it reads no row that planning has not loaded."""
    problems = []
    for item, destination in batch.work:
        if batch.cluster_is_silent.is_set():
            break
        try:
            rolls: dict[Key, bool] = {}
            own = objects_by_key(item.rendering)
            # The operator has no one to ask, so the cluster's word on its objects is heard here.
            refusals = [_try(batch, item, body, rolls) for body in (*own.values(), *passed_on(own.values()).values())]
        except ClusterError:
            batch.cluster_is_silent.set()
        else:
            item.dry_run = "passed"
            # Drift, overwritten or adopted, makes the live pods a better guide than the base revision.
            base = item.base_revision.rendering.workloads if item.base_revision else []
            if base and {(workload.kind, workload.name) for workload in base} == rolls.keys():
                item.restarts = any(rolls.values())
            if item.takes_over:
                batch.takeovers.announce(item)
            problems += [destination.problem(refusal) for refusal in refusals if refusal]
    return problems


def _try(batch: _Batch, item: Item, body: JsonObject, rolls: dict[Key, bool]) -> Problem | None:
    """Notes in `rolls` whether a live Deployment would replace its pods."""
    try:
        live = batch.objects.listed(body["kind"]).get(body["metadata"]["name"])
        live = live or batch.takeovers.find(batch.objects.client, item, body)
        result = _rehearse(batch, item, body, live)
    except Conflict as conflict:
        return Problem(conflict.detail, "metadata.name")
    except ClusterError as error:
        if error.is_bad_input or 400 < error.http_status < 409:
            return _refusal(item, body, error)
        raise
    if live and result and body["kind"] == "Deployment":
        rolls[key_of(body)] = live["spec"]["replicas"] > 0 and result["spec"]["template"] != live["spec"]["template"]
    return None


def _rehearse(batch: _Batch, item: Item, body: JsonObject, live: JsonObject | None) -> JsonObject | None:
    """The object as it would be, or None if it has to be recreated or is imported."""
    assert item.rendering is not None
    applied = item.service.applied_revision if item.service else None
    before, wanted = objects_by_key(applied.rendering if applied else None), objects_by_key(item.rendering)
    previous = (before | passed_on(before.values())).get(key_of(body))
    owner, client = Owner(batch.installation, item.name), batch.objects.client
    goal = goal_for(body, item.rendering, owner, item.base_generation + 1, previous)

    def may_write(found: JsonObject) -> None:
        if is_operators(item.name, found) and (SERVICE_KIND, item.name) in before | wanted:
            return
        # One that lost its mark is still the service's own. Delivery makes sure of that by its uid.
        if rival := owner.rival_for(found, found["metadata"]["uid"] if previous else ""):
            if leaving_maker(found, before.keys() - wanted.keys()):
                raise _MakesWay
            if key_of(body) in wanted and batch.takeovers.is_asked(item, found):
                raise _ToImport
            raise Conflict(
                f"{title_of(body)} exists and belongs to {rival}. Choose another name, remove it, or import it."
            )

    def is_clean(found: JsonObject) -> bool:
        return item.service is None or item.service.status.sync == Sync.IN_SYNC

    warnings: list[str] = []
    try:
        result: JsonObject | None = converge(
            client, goal, live, may_write=may_write, is_clean=is_clean, dry_run=True, warnings=warnings
        )
    except _MakesWay:
        check_creatable(client, goal)
        return None
    except _ToImport:
        result, warnings = None, batch.takeovers.rehearse(client, item, owner, goal)
    except ClusterError as error:
        # The operator recreates nothing.
        if not error.is_immutable_field or key_of(body) not in wanted:
            raise
        check_creatable(client, goal)
        _announce_recreation(item, body, error)
        return None
    for warning in dict.fromkeys(warnings):
        _warn(item, f"{title_of(body)}: {redact_echoes(warning, live)}")
    return result


def _announce_recreation(item: Item, body: JsonObject, error: ClusterError) -> None:
    item.recreates = [*item.recreates, title_of(body)]
    item.digest = digest_of_item(item)
    item.summary = [*item.summary, f"{title_of(body)} is deleted and created again"]
    fields = ", ".join(error.fields) or "a field"
    _warn(item, f"{title_of(body)} must be recreated, since {fields} is immutable. That interrupts it for a moment.")


def _refusal(item: Item, body: JsonObject, error: ClusterError) -> Problem:
    assert item.rendering is not None
    if error.kind_is_unknown:
        needed = KINDS[body["kind"]].installed_by or "a newer Kubernetes"
        remedy = f"The cluster has no {body['kind']} CRD. Install {needed}, or"
        if body["kind"] in _KINDS_OF_TARGETS:
            return Problem(f"{remedy} choose another target.", "spec.target")
        return Problem(f"{remedy} drop the setting that needs it.")
    if error.namespace_is_missing:
        return Problem("The namespace does not exist in the cluster. Ask an admin to create it.", "metadata.namespace")
    if lacks_write_rights(error.detail):
        return Problem(
            f"Modelward may not write {title_of(body)} in {item.namespace}. "
            "A site admin gives it write rights on the cluster's Rights tab."
        )
    field = document_field(body, error.fields, item.rendering.effective_spec, item.rendering.workloads)
    return Problem(f"The cluster refuses {title_of(body)}: {error.detail}", field)


def _warn(item: Item, message: str) -> None:
    item.warnings = [*item.warnings, asdict(Problem(message))]
