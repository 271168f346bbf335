"""One look at one resource: render it, check it, bring its children there, and report."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.clients.kubernetes.live_objects import LiveObjects
from controlplane.clients.kubernetes.observing import Observer
from controlplane.domain.custom_resource.reading import render_resource, without_line
from controlplane.domain.custom_resource.rights import OPERATOR_NAME
from controlplane.domain.custom_resource.status import Event, NotSynced, event_between, status_for, timestamp
from controlplane.domain.errors import InvalidInput
from controlplane.domain.health import Assessment, assess_workloads
from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.pod_policy import violations
from controlplane.domain.rendering import Rendered
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.domain.summary import gpus_of
from controlplane.operator.family import Family, Memory
from controlplane.operator.settings import Settings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    is_synced: bool
    # Something may change that wakes no watch, such as the event that explains a pod that does not start.
    is_in_motion: bool
    has_repaired: bool


class Reconciliation:
    """`watch` is told the kinds of the children before any is read, so that no later change to them goes unseen."""

    def __init__(
        self,
        client: KubeClient,
        settings: Settings,
        resource: JsonObject,
        *,
        before_write: Callable[[], None],
        watch: Callable[[Iterable[str]], None],
    ) -> None:
        self._client, self._settings, self._resource = client, settings, resource
        self._before_write, self._watch = before_write, watch
        self._namespace, self._name = resource["metadata"]["namespace"], resource["metadata"]["name"]

    def run(self, memory: Memory) -> Result:
        """Raises ClusterError if it is worth trying again."""
        objects = LiveObjects(self._client, self._namespace, [self._name])
        family = Family(objects, self._resource, memory, self._before_write)
        outcome: Assessment | NotSynced
        try:
            rendered = self._render()
            self._watch(body["kind"] for body in rendered.objects)
            gpus = gpus_of(rendered.objects)
            self._check_policy(rendered, gpus)
            # Noted before any pod exists, or a crash could lose the defaults that it runs with, or its GPUs.
            self._note({"defaultsVersion": rendered.defaults_version, "gpus": max(gpus, _gpus_held(self._resource))})
            live = family.converge(rendered)
            self._note({"gpus": gpus})
            outcome = assess_workloads(Observer(objects).sight(rendered.workloads, live))
        except NotSynced as fault:
            outcome = fault
        finally:
            self._tell(family.events)
        before = self._resource
        self._write_status(status_for(before, outcome, datetime.now(UTC)))
        self._tell(filter(None, [event_between(before, self._resource)]))
        has_repaired = any(event.reason == "Repaired" for event in family.events)
        if isinstance(outcome, NotSynced):
            return Result(False, False, has_repaired)
        if value_at(before, ("status", "observedGeneration")) != before["metadata"]["generation"]:
            self._tell(Event("Warning", str(without_line(each)), is_warning=True) for each in rendered.warnings)
        return Result(True, outcome.health == "progressing" or bool(memory.unpruned_kinds), has_repaired)

    def _render(self) -> Rendered:
        try:
            return render_resource(self._resource, self._settings.place)
        except InvalidInput as error:
            raise NotSynced.of("Invalid", error.problems) from None

    def _check_policy(self, rendered: Rendered, gpus: int) -> None:
        """A namespace that is over its quota may still shrink, or stay as it is."""
        if problems := violations(rendered.objects, self._settings.policy, "the operator's"):
            raise NotSynced.of("Forbidden", problems)
        quota = self._settings.policy.gpu_quota
        if quota is not None and gpus > _gpus_held(self._resource):
            neighbours = self._client.find(SERVICE_KIND, self._namespace)
            total = gpus + sum(_gpus_held(each) for each in neighbours if each["metadata"]["name"] != self._name)
            if total > quota:
                message = f"The namespace's resources would have {total} GPUs, and the operator's gpu_quota is {quota}."
                raise NotSynced("Forbidden", f"{message} Use fewer, or ask an admin.")

    def _note(self, fields: JsonObject) -> None:
        self._write_status(self._resource.get("status", {}) | fields)

    def _write_status(self, status: JsonObject) -> None:
        if status != self._resource.get("status"):
            self._before_write()
            self._resource = self._client.replace_status(self._resource | {"status": status})

    def _tell(self, events: Iterable[Event]) -> None:
        for event in events:
            logger.info("%s resource=%s/%s", event.message.partition("\n")[0], self._namespace, self._name)
            try:
                self._client.create(_event_body(self._resource, event))
            except ClusterError as error:
                logger.warning("An event could not be recorded. cause=%s", error.detail)
                return


def _gpus_held(resource: JsonObject) -> int:
    return int(value_at(resource, ("status", "gpus")) or 0)


def _event_body(resource: JsonObject, event: Event) -> JsonObject:
    metadata, now = resource["metadata"], timestamp(datetime.now(UTC))
    identity = {key: metadata[key] for key in ("namespace", "name", "uid")}
    return {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"namespace": metadata["namespace"], "generateName": f"{metadata['name']}-"},
        "involvedObject": {"apiVersion": resource["apiVersion"], "kind": resource["kind"], **identity},
        "type": "Warning" if event.is_warning else "Normal",
        "reason": event.reason,
        "message": event.message,
        "source": {"component": OPERATOR_NAME},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
