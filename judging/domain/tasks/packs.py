"""Changing a project's tasks. Every change makes a new pack."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import StrEnum
from itertools import count as counting

from django.db.models import F
from django.utils.text import slugify

from judging.domain.locking import bump_revision, locked
from judging.domain.outcome import Outcome
from judging.domain.reviewing.items import synchronise
from judging.domain.reviewing.ledger import reopen
from judging.formats.limits import check_length
from judging.formats.records import TaskRecord
from judging.models import State, Task, TaskVersion
from judging.models.task import CONDITIONS, DETAILS, READER_CONDITIONS
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import BadFile, Refused
from workbench.wording import count, some

STORED = (*DETAILS, "retired")


class Grades(StrEnum):
    """What becomes of a task's grades when its conditions change."""

    KEEP = "keep"
    REGRADE = "regrade"


class GradesAtStake(Refused):
    """The change needs a choice of `Grades`."""


def current_tasks(project: Project) -> list[Task]:
    return list(project.tasks.filter(retired=False).order_by("id"))


def pack_number(project: Project) -> int:
    return project.packs.values_list("number", flat=True).last() or 0


def change_pack(
    project: Project,
    records: Iterable[TaskRecord],
    *,
    grades: Grades | None = None,
    replace: bool = False,
    retire: Iterable[str] = (),
    by: str = "",
) -> Outcome:
    """Add and update tasks. `replace` retires every task that the records leave out."""
    with locked(project):
        tasks = {task.case_id: task for task in project.tasks.order_by("id")}
        before = {case_id: task.values(STORED) for case_id, task in tasks.items()}
        named = _apply(project, tasks, list(records))
        for case_id in tasks.keys() - named if replace else retire:
            tasks[case_id].retired = True
        changed = [task for case_id, task in tasks.items() if task.values(STORED) != before.get(case_id)]
        if not changed:
            return Outcome("The pack already says this. Nothing changed.", changed=False)

        number = pack_number(project) + 1
        added = [task for task in changed if not task.pk]
        old = [task for task in changed if task.pk]
        _rebase(
            [task for task in old if any(getattr(task, n) != before[task.case_id][n] for n in CONDITIONS)],
            number,
            grades,
        )
        for task in added:
            task.basis = number
        bulk.update(old, [*STORED, "basis"])
        Task.objects.bulk_create(added)
        retired = sum(task.retired for task in old)
        counts = {"added": len(added), "changed": len(old) - retired, "retired": retired}
        summary = ", ".join(f"{count(n, 'task')} {what}" for what, n in counts.items() if n)
        pack = project.packs.create(number=number, by=by, summary=summary)
        bulk.insert(
            [
                TaskVersion(pack=pack, task=task, basis=task.basis, retired=task.retired, details=task.values(DETAILS))
                for task in changed
            ]
        )
        synchronise(project, changed)
        reopen(task.pk for task in old)  # Another group or locale may bring it to other reviewers.
        bump_revision(project)

    outcome = Outcome(f"Pack {number}: {summary}.")
    if bare := [task.case_id for task in changed if not task.acceptance and not task.retired]:
        outcome.notes.append(f"No acceptance condition yet for {count(len(bare), 'task')}: {some(bare)}.")
    return outcome


def _apply(project: Project, tasks: dict[str, Task], records: list[TaskRecord]) -> set[str]:
    """Write the records into `tasks`, and return the case IDs that they stand for."""
    by_query: dict[str, list[Task]] = defaultdict(list)
    named: set[str] = set()
    # Rows with an ID go first, so that the others can match them and never take their ID.
    for record in records:
        if record.case_id:
            check_length("task", record.case_id, record.line)
            task = tasks.setdefault(record.case_id, Task(project=project, case_id=record.case_id))
            task.queries = list(dict.fromkeys(record.queries))
            _fill(task, record, named)
    for task in tasks.values():
        for query in task.queries:
            by_query[query].append(task)
    for record in records:
        if not record.case_id:
            found = _match(record, by_query[record.queries[0]])
            task = found or Task(project=project, case_id=new_case_id(record.queries[0], tasks), queries=record.queries)
            _fill(tasks.setdefault(task.case_id, task), record, named)
    return named


def _fill(task: Task, record: TaskRecord, named: set[str]) -> None:
    for name in DETAILS:
        value = getattr(record, name)
        # A blank on a task's second row does not undo its first.
        if name != "queries" and value is not None and (value or task.case_id not in named):
            setattr(task, name, value)
    if task.critical and task.holdout:
        raise BadFile(f"task '{task.case_id}' would be both critical and holdout. Take one mark off", record.line)
    task.retired = False
    named.add(task.case_id)


def _match(record: TaskRecord, tasks: list[Task]) -> Task | None:
    """The task that a row with no ID means. A condition that the file has no column for matches any."""
    given = {name: getattr(record, name) for name in READER_CONDITIONS}
    alike = [task for task in tasks if all(value in (None, getattr(task, name)) for name, value in given.items())]
    alike = [task for task in alike if not task.retired] or alike
    alike = [task for task in alike if all(getattr(task, n) == (value or "") for n, value in given.items())] or alike
    if len(alike) > 1:
        names = some(task.case_id for task in alike)
        raise BadFile(f"the query '{record.queries[0]}' belongs to the tasks {names}. Add a 'task' column", record.line)
    return alike[0] if alike else None


def new_case_id(query: str, taken: Collection[str]) -> str:
    stem = slugify(query, allow_unicode=True)[:40].strip("-") or "task"
    if stem not in taken:
        return stem
    # Counting on from the number of tasks finds a free ID at once, however many queries begin alike.
    return next(name for n in counting(len(taken)) if (name := f"{stem}-{n}") not in taken)


def _rebase(tasks: list[Task], number: int, grades: Grades | None) -> None:
    """Give tasks whose conditions changed a new basis, which leaves their grades stale, unless those are kept."""
    graded: set[int] = set()
    earlier: dict[int, list[TaskVersion]] = defaultdict(list)
    for batch in bulk.batches(task.pk for task in tasks):
        with_grades = Task.objects.filter(pk__in=batch, items__basis=F("basis"), items__state__gt=State.STALE)
        graded.update(with_grades.values_list("pk", flat=True).distinct())
        for version in TaskVersion.objects.filter(task__in=batch).order_by("-id"):
            earlier[version.task_id].append(version)
    if graded and not grades:
        names = some(task.case_id for task in tasks if task.pk in graded)
        raise GradesAtStake(f"This changes the conditions of {count(len(graded), 'graded task')}: {names}.")
    for task in tasks:
        if task.pk not in graded or grades == Grades.REGRADE:
            # Going back to earlier conditions brings back the grades given under them.
            same = (
                version.basis
                for version in earlier[task.pk]
                if version.basis != task.basis and all(version.details[n] == getattr(task, n) for n in CONDITIONS)
            )
            task.basis = next(same, number)
