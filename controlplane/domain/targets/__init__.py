"""The kinds of objects that a service can be rendered to, and the pods that those objects cause."""

from controlplane.domain.targets.templates import PodTemplate, pod_templates, restarts

__all__ = ["PodTemplate", "pod_templates", "restarts"]
