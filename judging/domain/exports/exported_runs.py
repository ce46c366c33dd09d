"""A run's lists for an export. Those of holdout tasks never leave this way, whether or not they were revealed."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from judging.domain.content.lists import matching, requests_of, unpack_list
from judging.domain.tasks.packs import current_tasks
from judging.formats.graded import joined, numbered
from judging.formats.writers import Rows
from judging.models import Run, Task
from workbench import bulk
from workbench.errors import Refused
from workbench.wording import count

TASKS_AT_ONCE = 200


def hits(run: Run, notes: list[str]) -> Rows:
    """The hits as they came. A list with no results is a row with no document."""

    def rows() -> Iterator[tuple]:
        for task, query, found in _lists(run, "raw__hits", notes):
            if not found:
                yield task.case_id, query, *[None] * 6
            yield from ((task.case_id, query, rank, *hit) for rank, hit in enumerate(found, 1))

    return Rows(("task", "query", "rank", "doc", "url", "anchor", "title", "snippet"), rows())


def ids(run: Run, notes: list[str], *, per_query: bool) -> Iterator[tuple[str, list[str]]]:
    """Each list as its task's ID, or `per_query` its query's, and its destinations' IDs."""
    stored = run.project.destination_set.values_list("pk", "doc", "anchor")
    names = {pk: joined(doc, anchor) for pk, doc, anchor in stored.iterator(5000)}
    shared = {name for name, times in Counter(names.values()).items() if times > 1}
    taken: set[str] = set()
    query_ids: dict[int, dict[str, str]] = {}
    empty = 0
    for task, query, packed in _lists(run, "destinations", notes):
        if len(task.queries) > 1 and not per_query:
            raise Refused(
                f"A TREC run has one list for each task, and '{task.case_id}' has several queries. "
                "Use the format trec-per-query for the run, the judgments and the pack alike."
            )
        if task.pk not in query_ids:
            query_ids[task.pk] = {text: name for name, text in numbered(task.case_id, task.queries, taken)}
        docs = [names[abs(destination)] for destination in unpack_list(packed)]
        if ambiguous := shared.intersection(docs):
            raise Refused(f"In a TREC run, '{min(ambiguous)}' would stand for two results. Use CSV.")
        empty += not docs
        yield query_ids[task.pk][query], docs
    if empty:
        notes.append(
            f"A TREC run has no line for a list with no results, and this run has {count(empty, 'such list')}. "
            "Score it with trec_eval -c, or import it with --missing-is-empty."
        )


def _lists(run: Run, value: str, notes: list[str]) -> Iterator[tuple[Task, str, Any]]:
    pack = current_tasks(run.project)
    if sealed := sum(task.holdout for task in pack):
        notes.append(f"Left out the lists of {count(sealed, 'holdout task')}.")
    missing = 0
    for batch in bulk.batches((task for task in pack if not task.holdout), TASKS_AT_ONCE):
        asked = ((task, query) for task in batch for query in task.queries)
        for (task, query), found in zip(asked, matching(run, requests_of(batch), value), strict=True):
            missing += found is None
            if found is not None:
                yield task, query, found
    if missing:
        notes.append(f"The run is incomplete: it has no list for {count(missing, 'query', 'queries')}.")
