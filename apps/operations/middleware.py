"""The outermost layers of every request: its id and log line, and the answers to probes and scrapes."""

import logging
import re
import time
import uuid

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from apps.clusters.models import Installation
from apps.operations import counting
from apps.operations.own_metrics import exposition
from controlplane.domain.plain_text import shortened
from controlplane.logs import request_id
from controlplane.middleware import Handler

logger = logging.getLogger("modelward.requests")

_USABLE_ID = re.compile(r"[A-Za-z0-9_.-]{8,64}")


def log_requests(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        given, began = request.headers.get("X-Request-ID", ""), time.monotonic()
        token = request_id.set(given if _USABLE_ID.fullmatch(given) else uuid.uuid4().hex)
        try:
            response = get_response(request)
            response.headers["X-Request-ID"] = request_id.get()
            _log(request, response, time.monotonic() - began)
        finally:
            request_id.reset(token)
        counting.store()
        return response

    return handle


def _log(request: HttpRequest, response: HttpResponse, seconds: float) -> None:
    """Never the query, which can hold a sign-on code. The secret in a link's path is redacted by its shape."""
    is_routine = (
        response.status_code == 304 or request.path.startswith("/static/") or "X-Live-Version" in request.headers
    )
    fields = {
        "method": request.method,
        "path": shortened(request.path, 300),
        "status": response.status_code,
        "seconds": round(seconds, 3),
    }
    # Django has logged the exception behind a 500 already, and must not do so again outside the request's id.
    response._has_been_logged = True  # type: ignore[attr-defined]
    level = logging.DEBUG if is_routine and response.status_code < 400 else logging.INFO
    logger.log(level, "A request was answered.", extra={"fields": fields})


def answer_probes(get_response: Handler) -> Handler:
    """Ahead of the host check and the redirect to HTTPS: a kubelet and Prometheus call a pod's address, over HTTP."""
    answers = {"/healthz": _healthz, "/readyz": _readyz, "/metrics": _metrics}

    def handle(request: HttpRequest) -> HttpResponse:
        if (answer := answers.get(request.path_info)) is None:
            return get_response(request)
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        try:
            response = answer(request)
        except Error:
            connection.close()
            response = JsonResponse({"status": "unavailable", "detail": "The database does not answer."}, status=503)
            response._has_been_logged = True  # type: ignore[attr-defined]
        response.headers["Cache-Control"] = "no-store"
        return response

    return handle


def _healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def _readyz(request: HttpRequest) -> HttpResponse:
    """With no broker or worker, pages still work and say so. So only the database counts."""
    Installation.objects.exists()
    return _healthz(request)


def _metrics(request: HttpRequest) -> HttpResponse:
    if not _may_scrape(request):
        remedy = "Set MODELWARD_METRICS_TOKEN, and send it as a bearer token.\n"
        return HttpResponse(remedy, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), CONTENT_TYPE_PLAIN_0_0_4)


def _may_scrape(request: HttpRequest) -> bool:
    if token := settings.METRICS_TOKEN:
        return constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")
    # Prometheus calls the port itself. What a proxy passes on may come from anywhere.
    return not any(name in request.headers for name in ("X-Forwarded-For", "Forwarded"))
