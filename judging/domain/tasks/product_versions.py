"""Retiring a product version."""

import re
from collections import Counter

from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.tasks.packs import Grades, change_pack, current_tasks
from judging.formats.records import TaskRecord
from judging.models import State, Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count, some


def versions_in_use(project: Project) -> dict[str, int]:
    """Each with its number of tasks."""
    versions = project.tasks.filter(retired=False).exclude(version="").values_list("version", flat=True)
    return dict(sorted(Counter(versions).items()))


def retire_version(project: Project, version: str, successor: str, *, by: str) -> Outcome:
    """Move a version's tasks to its successor, which reopens them. With no successor, retire them."""
    if successor == version:
        raise Refused("A version cannot replace itself.")
    with locked(project):
        current = current_tasks(project)
        if not (version and (tasks := [task for task in current if task.version == version])):
            raise Refused(f"No task is for version {some([version])}.")
        if not successor:
            outcome = change_pack(project, [], retire=[task.case_id for task in tasks], by=by)
            return Outcome(outcome.summary, ["Their grades are kept. Saving a retired task brings it back."])
        covered = {need for task in current if task.version == successor for need in _needs(task)}
        twins = [task.case_id for task in tasks if _needs(task) <= covered]
        moved = [task for task in tasks if task.case_id not in twins]
        records = [TaskRecord(0, task.case_id, task.queries, version=successor) for task in moved]
        summary = change_pack(project, records, grades=Grades.REGRADE, retire=twins, by=by).summary
        stale = project.items.filter(current=True, state=State.STALE, task__in=[task.pk for task in moved]).count()
    notes = []
    if moved:
        notes.append(
            f"Now for version {successor}: {count(len(moved), 'task')}, with {count(stale, 'stale item')}. "
            "The runs so far did not ask for this version, so capture or import new runs and pool them."
        )
    if twins:
        notes.append(f"Retired, since version {successor} already has the same task: {some(twins)}.")
    mention = re.compile(rf"(?<![\w.]){re.escape(version)}(?!\.?\w)", re.IGNORECASE)
    if dated := [task.case_id for task in moved if mention.search(" ".join([task.acceptance, *task.queries]))]:
        notes.append(f"Check the wording of {some(dated)}, which still mentions {version}.")
    return Outcome(summary, notes)


def _needs(task: Task) -> set[tuple[str, ...]]:
    return {(query, task.acceptance, task.role, task.locale, task.filters) for query in task.queries}
