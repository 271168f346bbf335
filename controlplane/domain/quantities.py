"""Kubernetes quantities, such as `500m` and `1Gi`: their value, and the spelling that the API server gives them."""

import math
import re
from fractions import Fraction

_BINARY = {suffix: Fraction(1024) ** power for power, suffix in enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), 1)}
_DECIMAL = {
    suffix: Fraction(1000) ** power
    for power, suffix in enumerate(("n", "u", "m", "", "k", "M", "G", "T", "P", "E"), -3)
}
_QUANTITY = re.compile(r"\+?([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})(?:[eE]([+-]?[0-9]{1,2})|([A-Za-z]{0,2}))")
_BYTE_UNIT = re.compile(r"([0-9.]{1,20}) ?([kmgtp])(i?)b?", re.IGNORECASE)
_PARTS_OF_GPUS = ("nvidia.com/mig-", "nvidia.com/gpu.")
# The other resources under this prefix, such as millicores and memory.max, are amounts of one device.
_INTEL_GPUS = ("gpu.intel.com/i915", "gpu.intel.com/xe")
_OTHER_ACCELERATORS = ("google.com/tpu", "habana.ai/gaudi", "aws.amazon.com/neuron", "huawei.com/Ascend")


def parse_quantity(text: str) -> Fraction:
    match = _QUANTITY.fullmatch(text)
    unit = match and (Fraction(10) ** int(match[2]) if match[2] else (_BINARY | _DECIMAL).get(match[3]))
    if not match or not unit:
        raise ValueError(_explain(text))
    return Fraction(match[1]) * unit


def canonical_quantity(text: str) -> str:
    """`0.5` becomes `500m` and `1024Mi` becomes `1Gi`. Like the API server, this rounds up to a thousandth."""
    value = Fraction(math.ceil(parse_quantity(text) * 1000), 1000)
    if value == 0:
        return "0"
    units = _BINARY if text.endswith("i") and value % 1024 == 0 else _DECIMAL
    suffix = next(suffix for suffix in reversed(units) if value % units[suffix] == 0)
    return f"{value / units[suffix]}{suffix}"


def canonical_bytes(text: str) -> str:
    if text.endswith("m") and parse_quantity(text):
        raise ValueError(f"{text} means thousandths of a byte; write {text[:-1]}Mi or {text[:-1]}M")
    if 0 < parse_quantity(text) < 4096 and not text[-1].isalpha():
        raise ValueError(f"{text} with no unit means bytes; write {text}Mi or {text}Gi")
    return canonical_quantity(text)


def canonical_resource(name: str, text: str) -> str:
    if name in ("memory", "ephemeral-storage") or name.startswith("hugepages-"):
        return canonical_bytes(text)
    if "/" in name and parse_quantity(text).denominator != 1:
        raise ValueError(f"{name} comes in whole devices, so {text} cannot be given; write a whole number")
    return canonical_quantity(text)


def is_gpu(resource: str) -> bool:
    return resource.endswith("/gpu") or resource.startswith(_PARTS_OF_GPUS) or resource in _INTEL_GPUS


def is_other_accelerator(resource: str) -> bool:
    return resource.startswith(_OTHER_ACCELERATORS)


def count_gpus(resources: dict[str, dict[str, str]]) -> int:
    """The GPUs of one container, from its `resources`."""
    amounts = resources.get("requests", {}) | resources.get("limits", {})
    return sum(math.ceil(parse_quantity(str(amount))) for name, amount in amounts.items() if is_gpu(name))


def _explain(text: str) -> str:
    if match := _BYTE_UNIT.fullmatch(text):
        number, prefix = match[1], match[2].upper()
        decimal = "" if match[3] else f" (powers of 1024) or {number}{prefix.replace('K', 'k')} (powers of 1000)"
        return f"Kubernetes does not know the unit in {text}; write {number}{prefix}i{decimal}"
    return f"{text[:40]!r} is not a quantity; write a number of zero or more with an optional unit: 2, 500m or 4Gi"
