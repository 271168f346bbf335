"""The one shape of every API error."""

import logging
from collections.abc import Iterator

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from controlplane.domain.errors import Forbidden, InvalidInput, ModelwardError, NotFound, Problem
from controlplane.outages import DATABASE_OUTAGES, RETRY_AFTER, note_outage

logger = logging.getLogger(__name__)


class ProblemSerializer(serializers.Serializer[Problem]):
    document = serializers.IntegerField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    field = serializers.CharField(allow_null=True)
    message = serializers.CharField()


class ErrorSerializer(serializers.Serializer[ModelwardError]):
    code = serializers.CharField()
    detail = serializers.CharField()
    errors = ProblemSerializer(many=True)  # type: ignore[assignment]


def handle_exception(exception: Exception, context: object) -> Response:
    if isinstance(exception, DATABASE_OUTAGES):
        return Response(note_outage(exception).to_json(), status=503, headers=RETRY_AFTER)
    error = _translate(exception)
    headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
    return Response(error.to_json(), status=error.status, headers=headers)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    hint = "" if request.path.endswith("/") else " Routes end with a slash."
    return JsonResponse(NotFound(f"Not found.{hint}").to_json(), status=404)


def _translate(exception: Exception) -> ModelwardError:
    match exception:
        case ModelwardError():
            return exception
        case Http404() | exceptions.NotFound():
            return NotFound()
        case PermissionDenied() | exceptions.PermissionDenied():
            return Forbidden(str(exception))
        case RequestDataTooBig():
            return InvalidInput("The request is too large. Send fewer documents at a time.", code="too_large")
        case exceptions.ValidationError():
            return InvalidInput.of(_problems(exception.detail))
        case exceptions.APIException():
            error = ModelwardError(str(exception.detail), code=exception.default_code)
            error.status = exception.status_code
            return error
    logger.error("An API request failed.", exc_info=exception)
    return ModelwardError("Modelward failed to handle this request. Its log has the cause.", code="internal")


def _problems(detail: object, field: str = "") -> Iterator[Problem]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _problems(inner, field if key == "non_field_errors" else f"{field}.{key}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, field)
    else:
        yield Problem(str(detail), field or None)
