"""Where a stored service takes requests. The caller has shown that the user may see it."""

from apps.configs.models import Service
from controlplane.domain.endpoints import Endpoint, endpoint_of


def service_endpoint(service: Service) -> Endpoint:
    """Of the revision that runs, or of the first one while it is on its way."""
    running = service.applied_revision
    rendering = running.rendering if running and running.pk != service.target_revision_id else service.rendering
    return endpoint_of(
        service.namespace.name, rendering.effective_spec, rendering.objects_to_apply, rendering.workloads
    )
