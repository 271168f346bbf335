"""The changes that bring a running workload in, and then turn its metrics on."""

from apps.accounts.access import require_role
from apps.accounts.models import Role, User
from apps.changes.requests import ChangeRequest
from apps.clusters.models import Namespace
from apps.configs.models import Service
from apps.configs.renderings import objects_by_key
from apps.releases.actions import Proposal, edit_of, propose
from controlplane.domain.errors import Conflict, InvalidInput
from controlplane.domain.importing.discovery import Discovered
from controlplane.domain.importing.documents import preview_of
from controlplane.domain.importing.monitoring import monitored_document


def import_request(
    *, actor: User, namespace: Namespace, found: Discovered, service: str = "", take_from: str = ""
) -> ChangeRequest:
    """An ordinary request, to plan or to propose."""
    require_role(actor, namespace.team, Role.EDITOR)
    name = service or found.service
    preview = preview_of(found, name)
    if preview.document is None:
        raise Conflict(" ".join([preview.obstacle or "", *preview.notes]), code="not_importable")
    namesake = Service.objects.filter(namespace=namespace, name=name, deleted_at=None).first()
    if namesake and not _is_import_of(namesake, found):
        raise InvalidInput.at("service", f"{namespace} has a service {name} already. Choose another name.")
    return ChangeRequest(
        manifest=preview.document,
        clusters=[namespace.cluster.name],
        namespace=namespace.name,
        take_from=take_from,
        title=f"Import {name}",
    )


def turn_metrics_on(*, actor: User, service: Service) -> Proposal:
    require_role(actor, service.namespace.team, Role.EDITOR)
    if service.target is None:
        raise Conflict("The service is being deleted.")
    document = monitored_document(service.target.document, service.namespace.place)
    return propose(actor=actor, request=edit_of(service, document, title=f"Turn on the metrics of {service.name}"))


def _is_import_of(service: Service, found: Discovered) -> bool:
    """An import that has failed, or is on its way, can be made again."""
    return service.applied_revision_id is None and (found.kind, found.name) in objects_by_key(service.rendering)
