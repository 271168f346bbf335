"""Checking those parts of a Kubernetes object that Modelward reads. The cluster checks the rest."""

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails


class Shape(BaseModel):
    """Unlike a document's section, it passes over unknown fields and converts no value."""

    model_config = ConfigDict(strict=True, alias_generator=to_camel, defer_build=True)


def misfits(shape: type[Shape], value: object) -> list[ErrorDetails]:
    try:
        shape.model_validate(value)
    except ValidationError as error:
        return error.errors()
    return []
