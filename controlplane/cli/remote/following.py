"""Reporting a change, and waiting for what comes of it."""

import argparse
import re
import time

from controlplane.cli.remote import exit_codes, showing
from controlplane.cli.remote.exit_codes import Exit
from controlplane.cli.remote.terminal import say, show, show_json
from controlplane.clients.modelward import Api
from controlplane.domain.backoff import backoff
from controlplane.domain.errors import Unavailable
from controlplane.domain.json_types import JsonObject

_DEFAULT_SECONDS = 30 * 60
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--wait", action="store_true", help="follow the change until its outcome is known")
    parser.add_argument("--timeout", type=_seconds, help="wait, for at most this long: 90s, 10m, 2h (default: 30m)")


def wants_to_wait(arguments: argparse.Namespace) -> bool:
    return arguments.wait or arguments.timeout is not None


def conclude(api: Api, change: JsonObject, arguments: argparse.Namespace) -> Exit:
    """Waits if asked to, and prints the change as it then stands."""
    is_waiting = wants_to_wait(arguments)
    if is_waiting and change["repeats"]:
        # Running a job again must not turn a soak or a failure into a success.
        say(f"Nothing to change: change {change['repeats']} has done this.")
        change = api.get(f"changes/{change['repeats']}/")
    if is_waiting and not _is_settled(change):
        change = _follow(api, change, arguments.timeout or _DEFAULT_SECONDS)
    if arguments.output == "json":
        show_json(change)
    else:
        show(showing.overview(change, api.url))
    if is_waiting and not _is_settled(change):
        say(f"modelward: The time is up, and the change goes on. Follow it with: get changes {change['id']} --wait")
        return Exit.TIMED_OUT
    return exit_codes.for_change(change)


def _follow(api: Api, change: JsonObject, seconds: int) -> JsonObject:
    deadline = time.monotonic() + seconds
    say(f"Following {api.url}/changes/{change['id']}/")
    said: set[str] = set()
    lines, quiet_polls, answer_seconds = _progress(change), 0, 0.0
    while True:
        news = [line for line in lines if line not in said]
        for line in news:
            say(line)
        said, quiet_polls = set(lines), 1 if news else quiet_polls + 1
        if _is_settled(change) or (left := deadline - time.monotonic()) <= 0:
            return change
        time.sleep(min(left, _pause(quiet_polls, answer_seconds)))
        try:
            asked_at = time.monotonic()
            change = api.get(f"changes/{change['id']}/")
            lines, answer_seconds = _progress(change), time.monotonic() - asked_at
        except Unavailable as error:
            # The change is stored, and outlives a restart of the server.
            lines = [*_progress(change), f"{error.detail} Still waiting."]


def _pause(quiet_polls: int, answer_seconds: float) -> float:
    """Showing a large change takes the server a second, so following one uses at most a tenth of its time."""
    return max(backoff(quiet_polls, first=0.25, factor=1.5, longest=5).total_seconds(), min(30, 9 * answer_seconds))


def _progress(change: JsonObject) -> list[str]:
    items = [
        ": ".join(filter(None, [showing.item_name(item), showing.standing(item), showing.note_on(item)]))
        for item in showing.work_of(change)
    ]
    return [*showing.missing_approvals(change), *items]


def _is_settled(change: JsonObject) -> bool:
    return bool(change["id"] is None or change["settled"] or showing.is_halted(change))


def _seconds(text: str) -> int:
    found = re.fullmatch(r"0*([1-9][0-9]{0,6})([smh]?)", text)
    if not found:
        raise argparse.ArgumentTypeError("give a time such as 90s, 10m or 2h")
    return int(found[1]) * _UNITS[found[2]]
