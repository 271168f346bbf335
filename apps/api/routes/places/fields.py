"""What the serializers of places share."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from controlplane.domain.plain_text import storable


class Exact(serializers.Serializer[Any]):
    """Refuses a field that it does not know: a misspelt safety setting must not pass in silence."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            message = f"There is no such field. Use one of: {known}." if known else "This route takes no fields."
            raise serializers.ValidationError({storable(key[:80]): [message] for key in unknown[:10]})
        return super().to_internal_value(data)

    def validate_name(self, name: str) -> str:
        if self.instance is not None and name != self.instance.name:
            raise serializers.ValidationError("A name never changes.")
        return name


class ByName(serializers.SlugRelatedField[Any]):
    default_error_messages = {
        "does_not_exist": "There is none called {value}. Create it first.",
        "invalid": "Give a name.",
    }

    def __init__(self, **options: Any) -> None:
        super().__init__(slug_field="name", **options)

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str) or not data.isprintable() or len(data) > 63:
            self.fail("invalid")
        return super().to_internal_value(data)
