"""What a proposal's request holds: a JSON envelope, or the documents themselves with the rest in the query."""

import io
from collections.abc import Mapping
from typing import IO, Any

from django.core.validators import URLValidator
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from apps.api.parsers import JsonParser, read_body
from apps.changes.requests import MAX_REVISION, MAX_WAVE_SIZE
from controlplane.domain.documents import decode
from controlplane.domain.importing.tools import TOOLS
from controlplane.domain.names import SHORT_NAME

IDEMPOTENCY_KEY = OpenApiParameter("Idempotency-Key", str, "header", description="The same key gives the same change.")


class ManifestParser(BaseParser):
    media_type = "application/yaml"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return {"manifest": decode(read_body(stream))}


class EnvelopeParser(JsonParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = read_body(stream)
        parsed = super().parse(io.BytesIO(body))
        is_document = isinstance(parsed, list) or (isinstance(parsed, dict) and "apiVersion" in parsed)
        return {"manifest": decode(body)} if is_document else parsed


class AnyTypeParser(ManifestParser):
    """curl calls a body a form unless it is told otherwise."""

    media_type = "*/*"


class RevisionNumber(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_REVISION, **options)


class WaveSize(serializers.IntegerField):
    def __init__(self) -> None:
        help_text = "How many services roll at once. Default: a tenth of those that restart, and at least 5."
        super().__init__(min_value=1, max_value=MAX_WAVE_SIZE, required=False, allow_null=True, help_text=help_text)


class AmendmentSerializer(serializers.Serializer[Any]):
    manifest = serializers.CharField(trim_whitespace=False, help_text="One or more documents, as YAML or JSON text.")
    clusters = serializers.ListField(child=serializers.CharField(max_length=63), max_length=500, required=False)
    namespace = serializers.CharField(
        max_length=63, required=False, allow_blank=True, help_text="For documents that name none."
    )
    title = serializers.CharField(max_length=200, required=False, allow_blank=True)
    upgrade = serializers.BooleanField(
        required=False, help_text="Move to the present versions of the preset and the runtime defaults."
    )
    force = serializers.BooleanField(required=False, help_text="Bring back what a rollback or a hotfix replaced.")
    wave_size = WaveSize()
    take_from = serializers.ChoiceField(
        list(TOOLS), required=False, help_text="Import objects although this tool still claims them."
    )
    not_before = serializers.DateTimeField(required=False, allow_null=True, help_text="Release no earlier than this.")


class ProposalSerializer(AmendmentSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="As in the query.")
    base_revision = serializers.IntegerField(
        min_value=0,
        required=False,
        allow_null=True,
        help_text="The revision, or a preset's version, that the edit started from; 0 if new. 409 if it has moved on.",
    )
    set = serializers.RegexField(
        rf"^{SHORT_NAME}$",
        source="set_name",
        required=False,
        error_messages={"invalid": "Use up to 63 lower-case letters and digits, with hyphens between them."},
        help_text="The named set that these services join. It is their team's.",
    )
    prune = serializers.BooleanField(
        required=False, help_text="Also delete the set's services, in these clusters, that the documents do not name."
    )
    max_deletions = serializers.IntegerField(
        min_value=0, required=False, help_text="The most that prune may delete in a cluster. Default: half of the set."
    )
    source_url = serializers.CharField(
        max_length=2000,
        required=False,
        validators=[URLValidator(["http", "https"])],
        help_text="Where this came from, such as a pull request.",
    )
    on_behalf_of = serializers.CharField(
        max_length=254, required=False, help_text="The user name or e-mail address of the person behind it: an author."
    )


class DryRunSerializer(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField(default=False, help_text="Answer with the plan, and store nothing.")


class ProposalQuerySerializer(DryRunSerializer):
    force = serializers.BooleanField(required=False, help_text="As in the body.")
    cluster = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="For a raw body. Repeatable."
    )


class HeaderSerializer(serializers.Serializer[Any]):
    idempotency_key = serializers.CharField(max_length=200, allow_blank=True)


def idempotency_key_in(request: Request) -> str:
    headers = HeaderSerializer(data={"idempotency_key": request.headers.get(IDEMPOTENCY_KEY.name, "")})
    headers.is_valid(raise_exception=True)
    return str(headers.validated_data["idempotency_key"])
