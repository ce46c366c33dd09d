"""Finding a stored run's list for each of the pack's queries."""

from collections.abc import Iterable

from judging.domain.content.replies import choose
from judging.formats.packed import unpack_list
from judging.models import Run, Task
from workbench import bulk

__all__ = ["matching", "requests_of", "unpack_list"]


def requests_of(tasks: Iterable[Task]) -> list[tuple[int, str]]:
    """The task and request of every query, in the pack's order."""
    return [(task.pk, task.request(query)) for task in tasks for query in task.queries]


def matching(run: Run, requests: list[tuple[int, str]], value: str = "destinations") -> list:
    """One value of the run's list for each request, or None where the run has no such list."""
    lists = run.lists.order_by("-id").values_list("task", "request", value)
    batches = bulk.batches({request for _, request in requests})
    return choose((each for batch in batches for each in lists.filter(request__in=batch)), requests)
