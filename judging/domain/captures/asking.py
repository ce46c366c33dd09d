"""Asking an engine many things at once, within its rate, and again where a failure may pass."""

import threading
import time
from collections.abc import Generator, Hashable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import NamedTuple, TypeVar

from judging.connectors.rankers.base import Answer, Engine, Request
from judging.formats.limits import check_length
from judging.formats.records import Hit
from workbench.errors import BadFile, Refused
from workbench.reach import CallFailed, OutOfReach
from workbench.text import storable

K = TypeVar("K", bound=Hashable)
PAUSES = (0.5, 2.0, 5.0)  # Before each further attempt, unless the engine says how long to wait.
LONGEST_PAUSE = 60.0
LONGEST_TEXT = 2000  # Of a hit's title or snippet.


class Asked(NamedTuple):
    answer: Answer | None
    milliseconds: float = 0.0
    failure: str = ""


def ask(engine: Engine, request: Request) -> Answer:
    """One attempt, with hits that are safe to store."""
    answer = engine.search(request)
    answer.hits = [Hit(*(storable(part) for part in hit)) for hit in answer.hits[: request.depth]]
    try:
        for hit in answer.hits:
            for name in ("doc", "url", "anchor"):
                check_length(name, getattr(hit, name), 0)
    except BadFile as error:
        raise CallFailed(f"In the reply, {error.cause}") from None
    answer.hits = [
        hit._replace(title=hit.title[:LONGEST_TEXT], snippet=hit.snippet[:LONGEST_TEXT]) for hit in answer.hits
    ]
    answer.notes = [storable(engine.without_secret(note)) for note in answer.notes]
    return answer


class _Pace:
    """Spaces the start of calls. When the engine asks for a pause, every thread takes it."""

    def __init__(self, per_second: float | None) -> None:
        self.gap, self.next_at = 1 / per_second if per_second else 0.0, 0.0
        self.lock, self.stopped = threading.Lock(), threading.Event()

    def turn(self) -> bool:
        """Wait until a call may start. False if the asking has stopped."""
        while not self.stopped.is_set():
            with self.lock:
                if (left := self.next_at - time.monotonic()) <= 0:
                    self.next_at = time.monotonic() + self.gap
                    return True
            self.stopped.wait(left)
        return False

    def pause(self, seconds: float) -> None:
        with self.lock:
            self.next_at = max(self.next_at, time.monotonic() + seconds)


def ask_all(
    engine: Engine, requests: Mapping[K, Request], *, at_once: int, per_second: float | None
) -> Generator[list[tuple[K, Asked]], None, None]:
    """Yield what has been answered or has failed, at least twice a second, so that the caller can stop."""
    pace, waiting, pool = _Pace(per_second), iter(requests.items()), ThreadPoolExecutor(at_once)
    running: dict[Future[Asked], K] = {}
    try:
        while True:
            for key, request in islice(waiting, 2 * at_once - len(running)):
                running[pool.submit(_persist, engine, request, pace)] = key
            if not running:
                return
            done, _ = wait(running, 0.5, FIRST_COMPLETED)
            yield [(running.pop(each), each.result()) for each in done]
    finally:
        pace.stopped.set()
        pool.shutdown(cancel_futures=True)


def _persist(engine: Engine, request: Request, pace: _Pace) -> Asked:
    failure = ""
    for pause in (*PAUSES, None):
        if not pace.turn():
            break
        began = time.perf_counter()
        try:
            return Asked(ask(engine, request), 1000 * (time.perf_counter() - began))
        except OutOfReach:
            raise
        except Refused as error:
            failure = storable(engine.without_secret(str(error)))
            if pause is None or not (isinstance(error, CallFailed) and error.passing):
                break
            if error.wait is None:
                pace.stopped.wait(pause)
            else:
                pace.pause(min(error.wait, LONGEST_PAUSE))
    return Asked(None, failure=failure)
