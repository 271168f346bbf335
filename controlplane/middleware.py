"""What is done to every response: its security header, and compression."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.middleware.gzip import GZipMiddleware

Handler = Callable[[HttpRequest], HttpResponse]

# No inline script anywhere. The editor and the charts set inline styles, and charts download as blobs.
_POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def add_header(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers["Content-Security-Policy"] = _POLICY
        return response

    return add_header


class Compression(GZipMiddleware):
    """Django's own would also compress a part of a file, the empty body of a 304, and a backup once more."""

    def process_request(self, request: HttpRequest) -> None:
        # Compressing makes an ETag weak, and WhiteNoise knows a file only by its strong one.
        if known := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = known.removeprefix("W/")

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code in (206, 304, 416) or response.get("Content-Type") == "application/gzip":
            return response
        return super().process_response(request, response)
