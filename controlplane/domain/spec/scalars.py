"""The schema's base class and its single values, each lenient about spelling and strict about meaning."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, ValidationInfo, WithJsonSchema
from pydantic.alias_generators import to_camel

from controlplane.domain.quantities import canonical_bytes

NAME_PATTERN = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
NAME_REMEDY = "use at most 63 lower-case letters, digits and inner hyphens"
_SUBDOMAIN = r"(?=[^/]{1,253}(/|$))[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_LABEL_VALUE = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_PORT_NAME = r"(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*"


class Unquoted(str):
    """A YAML scalar written without quotes. The field that receives it decides whether it is text."""

    __slots__ = ()


class FieldError(ValueError):
    """Lets a check of several fields point at the ones at fault."""

    def __init__(self, message: str, *location: str | int) -> None:
        super().__init__(message)
        self.faults = [(location, message)]

    @classmethod
    def all_of(cls, errors: "list[FieldError]") -> "FieldError":
        joined = cls(str(errors[0]))
        joined.faults = [fault for error in errors for fault in error.faults]
        return joined


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", alias_generator=to_camel, frozen=True, defer_build=True)


def optional(description: str, alias: str | None = None) -> Any:
    return Field(None, description=description, alias=alias) if alias else Field(None, description=description)


def required(description: str) -> Any:
    return Field(description=description)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_key = {_fold(name): name for name in known}
    return next((by_key[key] for key in difflib.get_close_matches(_fold(word[:80]), by_key, 1, cutoff)), None)


def _fold(word: str) -> str:
    return re.sub(r"[-_. ]", "", word).lower()


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("needs a value" if value is None else "must be a single value, not a list or a mapping")
    return str(value)


def choice(*names: str, aliases: Mapping[str, str] | None = None) -> tuple[PlainValidator, WithJsonSchema]:
    """One of `names`, in any case and with any punctuation."""
    by_key = {
        _fold(spelling): name for spelling, name in ({name: name for name in names} | {**(aliases or {})}).items()
    }

    def check(value: object) -> str:
        text = text_of(value)
        if _fold(text) not in by_key:
            guess = f"did you mean {close}? Use" if (close := nearest(text, names)) else "use"
            raise ValueError(f"{text[:80]!r} is not known; {guess} one of {', '.join(names)}")
        return by_key[_fold(text)]

    return PlainValidator(check), WithJsonSchema({"type": "string", "enum": list(names)})


def matching(pattern: str, remedy: str) -> AfterValidator:
    compiled = re.compile(pattern)

    def check(text: str) -> str:
        if len(text) > 2048 or not compiled.fullmatch(text):
            raise ValueError(f"{text[:80]!r} is not valid; {remedy}")
        return text

    return AfterValidator(check)


def _whole_number(value: object, info: ValidationInfo, least: int, most: int) -> int:
    text = text_of(value).strip()
    match = re.fullmatch(r"([-+]?[0-9]{1,18})(?:\.0{1,2})?(,?)", text)
    if not match:
        raise ValueError(f"must be a whole number, not {text[:80]!r}")
    number = int(match[1])
    if re.match(r"[-+]?0+[0-9]", text) and number > 7:
        raise ValueError(f"some programs read {text} as octal; write it without the leading zero")
    if not least <= number <= most:
        raise ValueError(f"must be between {least} and {most}, not {number}")
    if match[2] and info.context is not None:
        info.context[id(value)] = f"read {text!r} as {number}; remove the stray comma"
    return number


def between(least: int, most: int = 2**31 - 1) -> tuple[PlainValidator, WithJsonSchema]:
    def check(value: object, info: ValidationInfo) -> int:
        return _whole_number(value, info, least, most)

    return PlainValidator(check), WithJsonSchema({"type": "integer", "minimum": least, "maximum": most})


def _count_or_percentage(value: object, info: ValidationInfo) -> int | str:
    if re.fullmatch(r"(100|[0-9]{1,2})%", text := text_of(value)):
        return f"{int(text[:-1])}%"
    return _whole_number(value, info, 0, 10_000)


def _port_or_name(value: object, info: ValidationInfo) -> int | str:
    return text if re.fullmatch(_PORT_NAME, text := text_of(value)) else _whole_number(value, info, 1, 65535)


def _unreserved(key: str) -> str:
    if key.startswith("modelward.dev/"):
        raise ValueError("the prefix modelward.dev/ is reserved; choose another key")
    return key


def _one_line(text: str) -> str:
    if not text.strip() or not text.isprintable() or len(text) > 2048:
        raise ValueError("must be one line of text, not empty, of at most 2048 characters")
    return text.strip()


_INTEGER_OR_TEXT = WithJsonSchema({"type": ["integer", "string"]})
AS_TYPED = WithJsonSchema({"type": ["string", "number", "boolean"]})

Text = Annotated[str, AS_TYPED]
Line = Annotated[str, AfterValidator(_one_line)]
Count = Annotated[int, *between(0)]
Positive = Annotated[int, *between(1)]
PortNumber = Annotated[int, *between(1, 65535)]
CountOrPercentage = Annotated[Any, PlainValidator(_count_or_percentage), _INTEGER_OR_TEXT]
PortOrName = Annotated[Any, PlainValidator(_port_or_name), _INTEGER_OR_TEXT]
Bytes = Annotated[str, AfterValidator(canonical_bytes), _INTEGER_OR_TEXT]
Name = Annotated[str, matching(NAME_PATTERN, NAME_REMEDY)]
ObjectName = Annotated[str, matching(_SUBDOMAIN, "use lower-case letters, digits, and inner hyphens and dots")]
Host = Annotated[str, matching(rf"(\*\.)?{_SUBDOMAIN}", "write a lower-case host name, with no scheme, port or path")]
PortName = Annotated[str, matching(_PORT_NAME, "use at most 15 lower-case letters, digits and inner hyphens")]
UrlPath = Annotated[str, matching(r"/[A-Za-z0-9._~/:@+-]*", "write a path such as /metrics, with no query or spaces")]
MetricName = Annotated[str, matching(r"[A-Za-z_:][A-Za-z0-9_:]*", "write a metric's name alone, with no labels")]
Key = Annotated[str, matching(f"({_SUBDOMAIN}/)?{_LABEL_VALUE}", "write a key such as tier or example.com/tier")]
OwnKey = Annotated[Key, AfterValidator(_unreserved)]
LabelValue = Annotated[
    str,
    matching(f"({_LABEL_VALUE})?", "use at most 63 letters, digits, and inner hyphens, dots and underscores"),
    AS_TYPED,
]
