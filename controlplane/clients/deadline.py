"""Many small network calls at once, within one time limit for all of them."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from queue import Empty, SimpleQueue
from typing import TypeVar

_Question = TypeVar("_Question", bound=Hashable)
_Answer = TypeVar("_Answer")

_THREADS = 8


def ask_all(
    ask: Callable[[_Question], _Answer], questions: Iterable[_Question], *, seconds: float
) -> dict[_Question, _Answer]:
    """The answers that came in time. The first error is raised. `ask` runs in other threads: no database there."""
    deadline = time.monotonic() + seconds
    waiting: SimpleQueue[_Question] = SimpleQueue()
    for question in questions:
        waiting.put(question)
    answers: dict[_Question, _Answer] = {}
    errors: list[Exception] = []

    def work() -> None:
        while not errors and time.monotonic() < deadline:
            try:
                question = waiting.get_nowait()
                answers[question] = ask(question)
            except Empty:
                return
            except Exception as error:
                errors.append(error)

    # Not a ThreadPoolExecutor, whose threads would hold up the end of the process while a server stays silent.
    threads = [threading.Thread(target=work, name="ask", daemon=True) for _ in range(min(_THREADS, waiting.qsize()))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
    return answers.copy()
