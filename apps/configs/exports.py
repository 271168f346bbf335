"""Exporting services. Callers pass services that the user may see."""

from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from itertools import groupby

from django.db.models import QuerySet

from apps.configs.models import Rendering, Service
from apps.configs.renderings import render_for, same_result
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput, NotFound
from controlplane.domain.exporting import ExportedPreset, ExportedService, as_archive, as_documents, as_manifests


class Form(StrEnum):
    DOCUMENTS = "documents"
    MANIFESTS = "manifests"


def export_service(service: Service, form: Form) -> str:
    return _file([service], form)


def export_file(services: QuerySet[Service], form: Form) -> tuple[str, str]:
    """The name of the services' one cluster, and their file."""
    clusters = sorted(set(services.order_by().values_list("namespace__cluster__name", flat=True)))
    if len(clusters) > 1:
        raise InvalidInput(
            f"A file is for one cluster, and these services are in {', '.join(clusters)}. "
            "Name one cluster, or ask for an archive.",
            code="several_clusters",
        )
    text = _file(_loaded(services), form)
    return clusters[0], text


def export_archive(services: QuerySet[Service], form: Form) -> bytes:
    """A zip file with CLUSTER/NAMESPACE.yaml."""
    by_namespace = groupby(_loaded(services), key=lambda service: service.namespace)
    return as_archive({f"{namespace}.yaml": _file(list(members), form) for namespace, members in by_namespace})


def _loaded(services: QuerySet[Service]) -> list[Service]:
    preset = "target_revision__rendering__preset_version__preset"
    rows = services.filter(removal="").select_related(f"{preset}__team", f"{preset}__current")
    found = list(rows.defer("target_revision__rendering__values").order_by("namespace_id", "name"))
    if not found:
        raise NotFound("No service matches, so there is nothing to export.")
    return found


def _file(services: Sequence[Service], form: Form) -> str:
    if form == Form.MANIFESTS:
        return as_manifests(body for service in services for body in service.rendering.objects_to_apply)
    return as_documents(
        [ExportedService(each.namespace.name, each.rendering.document, _preset_of(each)) for each in services]
    )


def _preset_of(service: Service) -> ExportedPreset | None:
    version = service.rendering.preset_version
    if version is None:
        return None
    preset = version.preset
    if preset.current in (None, version):
        outdated = None
    elif _is_passed_by(service, service.rendering):
        version, outdated = preset.current or version, None
    else:
        outdated = version.number
    return ExportedPreset(preset.name, preset.team.name if preset.team else None, version.document, outdated)


def _is_passed_by(service: Service, rendering: Rendering) -> bool:
    """Whether the service keeps an old version of its preset only because the present one makes no difference."""
    assert rendering.preset_version is not None
    document, present = read_documents(rendering.document)[0], rendering.preset_version.preset.current
    with suppress(InvalidInput):
        newer, _ = render_for(service.namespace, document, present, rendering.defaults_version, rendering)
        return same_result(rendering, newer)
    return False
