"""What every API view shares."""

from typing import Any, cast

from django.db.models import QuerySet
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from apps.accounts.models import User
from controlplane.domain.errors import InvalidInput


class Route(GenericAPIView[Any]):
    """Parses, calls one action or query, and serializes. The rules are in the action."""

    has_dry_run = False

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Ignoring it would make the very write that the caller meant to avoid.
        if request.method not in SAFE_METHODS and "dry_run" in request.query_params and not self.has_dry_run:
            raise InvalidInput.at("dry_run", "This route has no dry run. Nothing was changed.")

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def valid(self, serializer: type[BaseSerializer[Any]], data: object = None, **options: Any) -> dict[str, Any]:
        """The request's body, or `data`, as checked by `serializer`."""
        checker = serializer(data=self.request.data if data is None else data, **options)
        checker.is_valid(raise_exception=True)
        return dict(checker.validated_data)

    def page_of(self, rows: QuerySet[Any], serializer: type[BaseSerializer[Any]]) -> Response:
        """One page of `rows`, after the view's `filterset_class`."""
        page = self.paginate_queryset(self.filter_queryset(rows))
        return self.get_paginated_response(serializer(page, many=True, context=self.get_serializer_context()).data)
