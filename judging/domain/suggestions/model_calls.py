"""Sending a job's requests to the model: a few at once, within the cap, and again where a failure may pass."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from judging.connectors.chat import Chat, Said
from judging.domain.captures import asking
from judging.domain.locking import bump_revision, locked
from judging.domain.suggestions import endpoints
from judging.domain.suggestions.prompts import Question, questions
from judging.models import Endpoint, Suggestion
from workbench import bulk
from workbench.jobs.progress import Progress
from workbench.rows import Among
from workbench.wording import count

GIVE_UP_AFTER = 8  # Items in a row.
STORE_EVERY = 2.0  # Seconds. Storing takes the project's lock, which reviewers share.


@dataclass
class _Request:
    questions: list[Question]  # Items that read the same share one request.
    failures: int = 0


class Asker:
    """Only the calls run in other threads. This one does all the counting and storing."""

    def __init__(self, progress: Progress, endpoint: Endpoint, chat: Chat, *, again: bool) -> None:
        self.progress, self.project, self.endpoint, self.chat = progress, endpoint.project, endpoint, chat
        self.again, self.stop = again, ""
        self.waiting: deque[_Request] = deque()
        self.flying: dict[Future[Said], _Request] = {}
        self.known: dict[str, _Request | Said] = {}
        self.unstored: list[tuple[Question, Said]] = []
        self.tally: Counter[str] = Counter()
        self.in_a_row, self.paused_until, self.stored_at = 0, 0.0, time.monotonic()

    def run(self, items: list[int]) -> None:
        source, at_once = questions(self.endpoint, items), self.endpoint.settings["at_once"]
        with ThreadPoolExecutor(at_once) as pool:
            try:
                while not self.stop:
                    has_more = self._take(source)
                    if not (has_more or self.waiting or self.flying):
                        break
                    if self.waiting and len(self.flying) < at_once and self._send(pool):
                        continue
                    if self.flying:
                        self._collect(0.5 if self.waiting or not has_more else 0)
                    elif self.waiting:
                        time.sleep(min(0.5, max(0, self.paused_until - time.monotonic())))
                    if time.monotonic() - self.stored_at > STORE_EVERY:
                        self._store()
                    self.progress.report("Asking the model", self.tally["over"], len(items))
            finally:
                while self.flying:  # These are paid for, whatever stopped the job.
                    self._collect(None)
                self._store()

    def summary(self) -> str:
        tally, cap = self.tally, self.endpoint.settings["cap"]
        failed = f" No usable answer: {count(tally['failed'], 'item')}." * bool(tally["failed"])
        return (
            f"Stored {count(tally['stored'], 'suggestion')}, with {count(tally['sent'], 'request')}.{failed} "
            f"Spent so far: {endpoints.spent(self.project):,} of {cap:,} tokens."
        )

    def _take(self, source: Iterator[Question]) -> bool:
        """Go on to the next item that needs a request, but not so far that a cancel would go unnoticed."""
        for _ in range(500):
            if self.waiting:
                break
            if (question := next(source, None)) is None:
                return False
            known, cached = self.known.get(question.digest), question.cached
            if isinstance(known, _Request):
                known.questions.append(question)
            elif known:
                self._end(question, known)
            elif cached and not (cached.problem and self.again):
                self._end(question, Said(cached.grade, cached.reason, cached.problem))
            else:
                self.known[question.digest] = request = _Request([question])
                self.waiting.append(request)
        return True

    def _send(self, pool: ThreadPoolExecutor) -> bool:
        if time.monotonic() < self.paused_until:
            return False
        question, now = self.waiting[0].questions[0], endpoints.endpoint_of(self.project)
        if not now or _apart_from_cap(now) != _apart_from_cap(self.endpoint):
            self.stop = "The endpoint was changed or turned off."
            return False
        self.endpoint = now
        if not endpoints.reserve(now, question):
            if not self.flying:  # Otherwise those may cost less than was reserved, and leave room.
                self.stop = endpoints.over_cap(now, question)
            return False
        self.flying[pool.submit(self.chat.ask, question.body, self.project.top)] = self.waiting.popleft()
        self.tally["sent"] += 1
        return True

    def _collect(self, seconds: float | None) -> None:
        for future in wait(self.flying, seconds, FIRST_COMPLETED).done:
            request = self.flying.pop(future)
            first, said = request.questions[0], future.result()
            endpoints.settle(self.project, first, said)
            if said.fatal:
                self.stop = said.problem
            elif (said.wait or 0) > asking.LONGEST_PAUSE:
                self.stop = f"The endpoint asks for a pause of {said.wait:,.0f} seconds. Try again after that."
            elif said.passing and request.failures < (len(asking.PAUSES) if said.tokens == 0 else 1):
                pause = asking.PAUSES[request.failures] if said.wait is None else said.wait
                self.paused_until = max(self.paused_until, time.monotonic() + pause)
                request.failures += 1
                self.waiting.appendleft(request)
            else:
                self.known[first.digest] = said
                for question in request.questions:
                    self._end(question, said)
                # Items that are known to fail say nothing of the rest, and must not bar the way to them.
                self.in_a_row = self.in_a_row + (not (first.cached and said.answered)) if said.problem else 0
                if self.in_a_row >= GIVE_UP_AFTER and not self.stop:
                    self.stop = f"Stopped after {GIVE_UP_AFTER} failures in a row. {_cause(first, said)}"

    def _end(self, question: Question, said: Said) -> None:
        self.tally["over"] += 1
        if said.grade is not None:
            self.unstored.append((question, said))
            return
        self.tally["failed"] += 1
        name = "An item of a holdout task" if question.task.holdout else f"{question.task.case_id}: {question.place}"
        self.progress.fail(name, _cause(question, said))

    def _store(self) -> None:
        """Whatever is not stored here is in the cache, and costs nothing next time."""
        unstored, self.unstored, self.stored_at = self.unstored, [], time.monotonic()
        if not unstored:
            return
        with locked(self.project):
            still = endpoints.lacking(self.endpoint).filter(Among("pk", [question.item for question, _ in unstored]))
            wanted = set(still.values_list("pk", flat=True)) if self.progress.while_mine().exists() else set()
            model = self.endpoint.settings["model"]
            new = [
                Suggestion(item_id=question.item, model=model, grade=said.grade or 0, reason=said.reason)
                for question, said in unstored
                if question.item in wanted and (said.grade or 0) <= self.project.top
            ]
            if new:
                bulk.insert(new)
                bump_revision(self.project)
        self.tally["stored"] += len(new)


def _apart_from_cap(endpoint: Endpoint) -> tuple[dict[str, Any], str]:
    return endpoint.settings | {"cap": 0}, endpoint.secret


def _cause(question: Question, said: Said) -> str:
    """The endpoint's own words may quote a holdout task."""
    return said.problem.partition(":")[0] if question.task.holdout else said.problem
