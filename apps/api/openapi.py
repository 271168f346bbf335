"""What the OpenAPI schema says beyond the views' own declarations."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction, OpenApiResponse

from apps.api.errors import ErrorSerializer


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "apps.api.authentication.BearerAuthentication"
    name = "bearer"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_summary(self) -> str:
        """The first sentence of the handler's docstring."""
        return self._prose().partition(". ")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        return self._prose() if ". " in self._prose() else ""

    def _prose(self) -> str:
        # The library would fall back on a base class's docstring, which is not written for callers.
        return " ".join((getattr(self.view, self.method.lower()).__doc__ or "").split())

    def get_filter_backends(self) -> list[Any]:
        return super().get_filter_backends() if hasattr(self.view, "filterset_class") else []

    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        refusal = OpenApiResponse(ErrorSerializer, "The request was refused.")
        return {
            "4XX": self._get_response_for_code(refusal, "4XX"),  # type: ignore[no-untyped-call]
            **super()._get_response_bodies(direction),
        }
