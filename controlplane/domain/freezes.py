"""When a freeze holds, and until when. A span includes its start and excludes its end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from controlplane.domain.errors import InvalidInput

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

_YEARS = range(2000, 2200)
# Weekly freezes can cover the whole week between them, and then there is no end to find.
_MOST_ADJOINING_SPANS = 100

Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class Schedule:
    """Once, from `starts_at` to `ends_at`; or from `start_time` on each of `weekdays` to the next `end_time`."""

    time_zone: str = "UTC"
    starts_at: datetime | None = None
    ends_at: datetime | None = None
    weekdays: Sequence[str] = ()
    start_time: time | None = None
    end_time: time | None = None

    def checked(self) -> "Schedule":
        """The schedule as it is stored. A date and time without an offset is read in `time_zone`."""
        if self.time_zone not in time_zones():
            raise InvalidInput.at("time_zone", "This time zone is unknown. Give a name such as Asia/Tokyo or UTC.")
        weekly = bool(self.weekdays) or self.start_time is not None or self.end_time is not None
        if weekly == bool(self.starts_at or self.ends_at):
            raise InvalidInput(
                "Give either starts_at and ends_at, for one freeze, or weekdays, start_time and end_time, "
                "for a weekly one."
            )
        return self._checked_weekly() if weekly else self._checked_once()

    def span_from(self, now: datetime) -> Span | None:
        """The span that holds at `now`, or else the next one."""
        return next((span for span in self._spans_around(now) if span[1] > now), None)

    def _checked_once(self) -> "Schedule":
        moments = []
        for field, moment in (("starts_at", self.starts_at), ("ends_at", self.ends_at)):
            if moment is None or moment.year not in _YEARS:
                raise InvalidInput.at(field, f"Give a date and time in the years {_YEARS[0]} to {_YEARS[-1]}.")
            moments.append([moment.astimezone(UTC)] if moment.tzinfo else self._readings(moment))
        start, end = min(moments[0]), max(moments[1])
        if end <= start:
            raise InvalidInput.at("ends_at", "The end must come after the start.")
        return Schedule(self.time_zone, start, end)

    def _checked_weekly(self) -> "Schedule":
        if not self.weekdays or any(day not in WEEKDAYS for day in self.weekdays):
            raise InvalidInput.at("weekdays", f"Choose one or more of {', '.join(WEEKDAYS)}.")
        for field, clock in (("start_time", self.start_time), ("end_time", self.end_time)):
            if clock is None or clock.second or clock.microsecond or clock.tzinfo:
                raise InvalidInput.at(field, "Give hours and minutes, such as 18:00, with no offset.")
        days = [day for day in WEEKDAYS if day in self.weekdays]
        if len(days) == len(WEEKDAYS) and self.start_time == self.end_time:
            raise InvalidInput.at("weekdays", "This freeze would never end. Leave a gap, or give a start and an end.")
        return Schedule(self.time_zone, weekdays=days, start_time=self.start_time, end_time=self.end_time)

    def _spans_around(self, now: datetime) -> Iterator[Span]:
        if self.starts_at and self.ends_at:
            yield self.starts_at, self.ends_at
        elif self.start_time is not None and self.end_time is not None:
            today = now.astimezone(ZoneInfo(self.time_zone)).date()
            for day in (today + timedelta(days) for days in range(-2, 8)):
                if WEEKDAYS[day.weekday()] in self.weekdays:
                    last_day = day if self.end_time > self.start_time else day + timedelta(1)
                    start, end = datetime.combine(day, self.start_time), datetime.combine(last_day, self.end_time)
                    yield min(self._readings(start)), max(self._readings(end))

    def _readings(self, local: datetime) -> list[datetime]:
        """A time that daylight saving skips or repeats has two readings. Callers take the one that freezes more."""
        return [local.replace(tzinfo=ZoneInfo(self.time_zone), fold=fold).astimezone(UTC) for fold in (0, 1)]


@cache
def time_zones() -> frozenset[str]:
    # `localtime` would mean another zone on each machine.
    return frozenset(available_timezones() - {"localtime", "Factory"})


def holding(schedules: Sequence[Schedule], now: datetime) -> tuple[int, datetime] | None:
    """The index of a schedule that holds at `now`, and the first moment at which none of them does."""
    first = _longest_at(schedules, now)
    if first is None:
        return None
    index, until = first
    for _ in range(_MOST_ADJOINING_SPANS):
        following = _longest_at(schedules, until)
        if following is None:
            break
        until = following[1]
    return index, until


def _longest_at(schedules: Sequence[Schedule], moment: datetime) -> tuple[int, datetime] | None:
    spans = enumerate(schedule.span_from(moment) for schedule in schedules)
    ends = [(index, span[1]) for index, span in spans if span and span[0] <= moment]
    return max(ends, key=lambda each: each[1], default=None)
