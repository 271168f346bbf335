"""Requests that a person can send to a model server, and those of the protocols that several servers share."""

from dataclasses import dataclass
from urllib.parse import quote

from controlplane.domain.json_types import JsonObject

PROMPT = "Once upon a time"
SAMPLE_ROW = [0.1, 0.2, 0.3, 0.4]


@dataclass(frozen=True)
class SampleRequest:
    """A GET, or with a body a POST. `to_adapt` is empty where it suits every model, and else says what to replace."""

    purpose: str
    path: str
    body: JsonObject | None = None
    to_adapt: str = ""


def in_path(model: str) -> str:
    return quote(model, safe="")


def completion(model: str, config: JsonObject) -> tuple[SampleRequest, ...]:
    """OpenAI's plain completion, which unlike a chat needs no chat template in the model."""
    return (SampleRequest("Complete a text", "/v1/completions", {"model": model, "prompt": PROMPT, "max_tokens": 16}),)


def v1_prediction(model: str) -> SampleRequest:
    """TensorFlow Serving's REST API, which KServe took for its first protocol."""
    to_adapt = "The body depends on the model: replace the instances with its inputs."
    return SampleRequest("Predict", f"/v1/models/{in_path(model)}:predict", {"instances": [SAMPLE_ROW]}, to_adapt)


def v2_inference(model: str) -> SampleRequest:
    """The Open Inference Protocol."""
    tensor = {"name": "input", "shape": [1, len(SAMPLE_ROW)], "datatype": "FP32", "data": SAMPLE_ROW}
    to_adapt = "The body depends on the model: give the name, shape, type and data of each of its inputs."
    return SampleRequest("Predict", f"/v2/models/{in_path(model)}/infer", {"inputs": [tensor]}, to_adapt)
