"""What a service's buttons need to know of its size."""

from django import template

from apps.configs.models import Service
from apps.dashboard.scaling import ScaleForm
from controlplane.domain import sizes

register = template.Library()


@register.filter
def is_stopped(service: Service) -> bool:
    """By what it should run, since its health follows only when the pods have gone."""
    return sizes.is_stopped(sizes.sizes_of(service.rendering.effective_spec))


@register.simple_tag
def scale_form(service: Service) -> ScaleForm:
    return ScaleForm(service)
