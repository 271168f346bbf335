"""What the pods of a namespace may use, checked on the final objects, after presets, overrides and patches.

A patch can put any JSON anywhere. So nothing here assumes a shape, and a value of the wrong type is never a pass.
"""

from controlplane.domain.pod_policy.judging import violations
from controlplane.domain.pod_policy.settings import PodPolicy

__all__ = ["PodPolicy", "violations"]
