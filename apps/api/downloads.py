"""Routes that answer with a file."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from apps.api.base import Route


class Download(Route):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client may well accept only the file's type. Refusals are JSON all the same."""
        return super().perform_content_negotiation(request, force=True)

    def file(self, name: str, content_type: str, text: str) -> HttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(text, content_type=f"{content_type}; charset=utf-8", headers=headers)
