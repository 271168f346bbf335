"""What the routes of places share."""

from collections.abc import Sequence
from typing import Any

from rest_framework.serializers import BaseSerializer

from apps.accounts.access import require_admin
from apps.api.base import Route


class PlaceRoute(Route):
    filter_backends: Sequence[Any] = ()

    def settings_in(self, serializer: type[BaseSerializer[Any]], instance: object = None) -> dict[str, Any]:
        """The body of a write. Others are refused before it is read, or its errors would tell which names exist."""
        require_admin(self.user)
        values = self.valid(serializer, instance=instance, partial=instance is not None)
        if instance is not None:
            values.pop("name", None)
        return values
