"""Waiting on a condition, for tests of things that happen in other threads and processes."""

import time


def wait_for(condition, what, timeout=60, longest_pause=0.25):
    """Returns the first truthy value of `condition()`. An AssertionError in it counts as "not yet"."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.02
    while True:
        failure = None
        try:
            if value := condition():
                return value
        except AssertionError as error:
            failure = error
        if time.monotonic() > deadline:
            last = f"Last failure: {failure}" if failure else f"Last value: {value!r}"
            raise AssertionError(f"Waited {timeout} s for {what}. {last}") from failure
        time.sleep(pause)
        pause = min(pause * 1.5, longest_pause)
