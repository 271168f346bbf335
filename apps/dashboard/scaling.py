"""The form that scales a service, for its dialog and for the page that shows a refusal."""

from django import forms
from django.http import QueryDict

from apps.configs.models import Service
from controlplane.domain.json_types import JsonObject
from controlplane.domain.sizes import field_for, numbers_of, sizes_of
from controlplane.domain.spec.role import MAX_REPLICAS

_LABELS = {"replicas": "replicas", "min_replicas": "minimum", "max_replicas": "maximum"}


class ScaleForm(forms.Form):
    """A count for each role of a fixed size, and two bounds for each autoscaled one."""

    def __init__(self, service: Service, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self._numbers = {role: numbers_of(size) for role, size in sizes_of(service.rendering.effective_spec).items()}
        for role, numbers in self._numbers.items():
            for name, number in numbers.items():
                self.fields[field_for(role, name)] = forms.IntegerField(
                    label=(_LABELS[name] if role == "server" else f"{role} {_LABELS[name]}").capitalize(),
                    initial=number,
                    min_value=0 if name == "replicas" else 1,
                    max_value=MAX_REPLICAS,
                )

    @property
    def is_autoscaled(self) -> bool:
        return any("replicas" not in numbers for numbers in self._numbers.values())

    @property
    def sizes(self) -> dict[str, JsonObject]:
        return {
            role: {name: self.cleaned_data[field_for(role, name)] for name in numbers}
            for role, numbers in self._numbers.items()
        }
