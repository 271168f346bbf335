"""The `verification` section: how a new revision is judged once it has landed."""

from collections.abc import Callable
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from controlplane.domain.spec.scalars import Positive, Section, optional, text_of
from controlplane.domain.verification.amounts import seconds_in, share_in


def _amount(read: Callable[[str], float], least: str, most: str) -> tuple[PlainValidator, WithJsonSchema]:
    def check(value: object) -> str:
        text = text_of(value)
        if not read(least) <= read(text) <= read(most):
            raise ValueError(f"must be between {least} and {most}, not {text}")
        return "".join(text.split())

    return PlainValidator(check), WithJsonSchema({"type": "string"})


Period = Annotated[str, *_amount(seconds_in, "10s", "24h")]
ShareOfRequests = Annotated[str, *_amount(share_in, "0%", "99%")]


class ErrorLimits(Section):
    """Limits on the share of requests that fail."""

    max: ShareOfRequests | None = optional("Such as 1%.")
    max_increase: ShareOfRequests | None = optional("Added to the previous revision's: 1% lets 2% become 3%.")


class TimeLimits(Section):
    """Limits on the 95th percentile, or on the mean where the runtime has no histogram."""

    max: Annotated[str, *_amount(seconds_in, "0.1ms", "1h")] | None = optional("Such as 250ms or 2s.")
    max_increase: Annotated[str, *_amount(share_in, "0%", "10000%")] | None = optional(
        "A share of the previous revision's: 20% lets 100ms become 120ms."
    )


class Verification(Section):
    """Judges each new revision by its metrics. With no limit given, at most 5% of its requests may fail."""

    enabled: bool | None = optional("Default: true. false drops a preset's verification, but never an environment's.")
    soak: Period | None = optional("How long to watch once the pods are ready. Default: 5m.")
    min_requests: Positive | None = optional("With fewer in the soak, the verdict is inconclusive. Default: 20.")
    error_rate: ErrorLimits | None = optional("Failed requests, as a share of all.")
    latency: TimeLimits | None = optional("The time that a request takes.")
    first_token: TimeLimits | None = optional("The time to the first token, where the runtime measures it.")
    ready_within: Period | None = optional("Fail unless the pods are ready by then. Ten degraded minutes always fail.")
    rollback: bool | None = optional("Roll back by itself on a failed verdict. Default: false.")
