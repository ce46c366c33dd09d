"""What a running job says of itself, and the steps that it keeps."""

import json
import sys
import time
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from tqdm import tqdm

from workbench import bulk
from workbench.errors import Refused
from workbench.jobs.models import Job, Step

EVERY = 0.5  # Seconds between writes.


class Stopped(Refused):
    """The job was cancelled, or another attempt has taken it over."""


class Progress:
    """Use it from the job's own thread, outside any transaction."""

    def __init__(self, job: Job, *, by_command: bool = False) -> None:
        self.job, self.project, self.by_command = job, job.project, by_command
        self._unsaved: list[Step] = []
        self._written_at = 0.0
        # Shown only on a terminal.
        self._bar = tqdm(file=sys.stderr, leave=False, unit="", disable=None if by_command else True)

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Call it often: it writes seldom, and is where a cancelled job stops."""
        is_new = stage != self.job.stage
        self.job.stage, self.job.done, self.job.total = stage, done, total
        if is_new or time.monotonic() - self._written_at > EVERY:
            self._bar.total, self._bar.n = total or None, done
            self._bar.set_description(stage)
            self.flush()

    def keep(self, name: str, value: Any) -> None:
        self._unsaved.append(Step(job=self.job, name=name, value=json.dumps(value)))

    def fail(self, name: str, cause: str) -> None:
        self._unsaved.append(Step(job=self.job, name=name, value=cause.replace("\0", ""), failed=True))

    def kept(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """The steps that have succeeded, in this attempt or an earlier one. A name may come more than once."""
        if self._unsaved:
            self.flush()
        steps = self.job.steps.filter(failed=False, name__startswith=prefix).order_by("id").values_list("name", "value")
        return ((name, json.loads(value)) for name, value in steps.iterator(200))

    def failures(self) -> dict[str, str]:
        self.flush()
        return dict(self.job.steps.filter(failed=True).order_by("id").values_list("name", "value"))

    def flush(self) -> None:
        if not self.while_mine().update(stage=self.job.stage, done=self.job.done, total=self.job.total):
            raise Stopped("The job was cancelled.")
        bulk.insert(self._unsaved)
        self._unsaved, self._written_at = [], time.monotonic()

    def while_mine(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempt=self.job.attempt)

    def close(self) -> None:
        self._bar.close()
