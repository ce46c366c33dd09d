"""Documents that a task's lists must leave out, such as the one that a BRIGHT query was taken from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from judging.domain.content.replies import Reply
from judging.domain.outcome import Outcome
from judging.domain.tasks.packs import current_tasks
from judging.formats.records import TaskRecord
from judging.models import Import, Task
from workbench import bulk
from workbench.wording import count


def set_excluded(imported: Import, records: Iterable[TaskRecord]) -> list[Outcome]:
    """Call it under the project's lock, once the records' tasks are in the pack."""
    given = {
        record.case_id or (record.queries[0],): record.excluded for record in records if record.excluded is not None
    }
    project, changed = imported.project, []
    for task in current_tasks(project) if given else ():
        excluded = given.get(task.case_id, given.get((task.queries[0],), task.excluded))
        if excluded != task.excluded:
            imported.made.setdefault("excluded", []).append((task.pk, task.excluded, excluded))
            task.excluded = excluded
            changed.append(task)
    if not changed:
        return []
    bulk.update(changed, ["excluded"])
    notes = ["Runs that are already stored keep those documents. Import them again."] * project.runs.exists()
    return [Outcome(f"Set the excluded documents of {count(len(changed), 'task')}.", notes)]


def without_excluded(pack: list[Task], replies: list[Reply], notes: list[str]) -> list[Reply]:
    by_task = {task.pk: set(task.excluded) for task in pack if task.excluded}
    by_query: dict[str, set[str]] = defaultdict(set)
    for task in pack:
        for query in task.queries if task.excluded else ():
            by_query[query] |= by_task[task.pk]
    kept, dropped = [], 0
    for reply in replies:
        if excluded := by_query.get(reply.query) if reply.task is None else by_task.get(reply.task):
            hits = [hit for hit in reply.record.hits if hit.doc not in excluded]
            dropped += len(reply.record.hits) - len(hits)
            reply = reply._replace(record=replace(reply.record, hits=hits))
        kept.append(reply)
    if dropped:
        notes.append(f"Dropped {count(dropped, 'result')} that their tasks exclude. The results below moved up.")
    return kept
