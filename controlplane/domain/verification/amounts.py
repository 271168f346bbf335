"""Durations and percentages, as people write them and as they are shown."""

import re

_NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,6})?"
_PART = re.compile(rf"({_NUMBER}) ?(ms|s|m|h) ?")
_MILLISECONDS_IN = {"h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}


def seconds_in(text: str) -> float:
    if not re.fullmatch(f"(?:{_PART.pattern}){{1,4}}", text.strip()):
        raise ValueError(f"{text[:80]!r} is not a duration; write one with its unit, such as 250ms, 90s, 10m or 1h30m")
    return sum(float(number) * _MILLISECONDS_IN[unit] for number, unit in _PART.findall(text)) / 1000


def share_in(text: str) -> float:
    """A bare number is refused: 1 could mean one in a hundred, or all."""
    if not (found := re.fullmatch(rf"({_NUMBER}) ?%", text.strip())):
        raise ValueError(f"{text[:80]!r} is not a percentage; write one with its sign, such as 1% or 0.5%")
    return round(float(found[1]) / 100, 8)


def duration_text(seconds: float) -> str:
    if seconds < 1:
        return f"{_short(seconds * 1000)}ms"
    if seconds < 60:
        return f"{_short(seconds)}s"
    minutes, rest = divmod(round(seconds), 60)
    return "".join(f"{count}{unit}" for count, unit in zip((*divmod(minutes, 60), rest), "hms", strict=True) if count)


def share_text(share: float) -> str:
    return f"{_short(share * 100)}%"


def _short(number: float) -> str:
    """Three digits that matter, and never an exponent."""
    return f"{float(f'{number:.3g}'):f}".rstrip("0").rstrip(".")
