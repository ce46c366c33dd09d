"""Tasks, and the packs that are their versions."""

from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from judging import models
from judging.api.imports import DRY_RUN_HELP, GRADES_HELP, Done, grades_at_stake
from judging.domain.dry_runs import perform
from judging.domain.outcome import Outcome
from judging.domain.tasks.packs import Grades, GradesAtStake, change_pack
from judging.formats.cells import read_filters
from judging.formats.limits import CHARACTERS
from judging.formats.records import TaskRecord, clean_query
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page
from workbench.errors import Refused

operations = Operations("Tasks")


class Task(Schema):
    id: int
    task: str = Field(validation_alias="case_id", description="The case ID.")
    queries: list[str]
    acceptance: str
    version: str
    role: str
    locale: str
    filters: str
    groups: list[str]
    critical: bool
    holdout: bool
    volume: float
    retired: bool


class Pack(Schema):
    number: int
    summary: str
    by: str
    created_at: datetime


class TaskChange(Body):
    task: str = Field("", max_length=CHARACTERS["task"], description="The case ID. Without one, the query finds it.")
    queries: list[Annotated[str, Field(min_length=1, max_length=CHARACTERS["query"])]] = Field(min_length=1)
    acceptance: str | None = None
    version: str | None = Field(None, max_length=CHARACTERS["version"])
    role: str | None = Field(None, max_length=CHARACTERS["role"])
    locale: str | None = Field(None, max_length=CHARACTERS["locale"])
    filters: str | None = Field(None, max_length=CHARACTERS["filters"])
    groups: list[Annotated[str, Field(pattern=r"^[^;|]+$", max_length=CHARACTERS["label"])]] | None = None
    critical: bool | None = None
    holdout: bool | None = None
    volume: float | None = Field(None, ge=0, le=1e15)

    def record(self) -> TaskRecord:
        if not all(queries := list(dict.fromkeys(map(clean_query, self.queries)))):
            raise Refused("A query cannot be blank.")
        record = TaskRecord(0, self.task, queries, **self.model_dump(exclude={"task", "queries"}))
        record.filters = record.filters and read_filters(record.filters, 0)
        record.groups = record.groups and list(dict.fromkeys(record.groups))
        return record


class PackChange(Body):
    tasks: list[TaskChange] = Field(min_length=1)
    grades: Grades | None = Field(None, strict=False, description=GRADES_HELP)
    dry_run: bool = Field(False, description=DRY_RUN_HELP)


@operations.get("/tasks", Role.EDITOR, Page[Task])
def list_tasks(member: Member, paging: Query[Paging], retired: bool = False) -> Any:
    """List the current pack's tasks, or the retired ones."""
    return page(member.project.tasks.filter(retired=retired), paging)


@operations.post("/tasks", Role.EDITOR, Done)
def save_tasks(member: Member, change: PackChange) -> Outcome:
    """Add and update tasks.

    This makes one new pack. A detail that is left out stays as it is.
    """
    records, by = [task.record() for task in change.tasks], member.user.username
    try:
        return perform(lambda: change_pack(member.project, records, grades=change.grades, by=by), dry=change.dry_run)
    except GradesAtStake as error:
        raise grades_at_stake(error) from None


@operations.get("/tasks/{int:task_id}", Role.EDITOR, Task)
def get_task(member: Member, task_id: int) -> models.Task:
    """Read a task."""
    return get_object_or_404(member.project.tasks, pk=task_id)


@operations.post("/tasks/{int:task_id}/retire", Role.EDITOR, Done)
def retire_task(member: Member, task_id: int) -> Outcome:
    """Retire a task.

    Its grades are kept, and saving it again brings it back.
    """
    return change_pack(member.project, [], retire=[get_task(member, task_id).case_id], by=member.user.username)


@operations.get("/packs", Role.EDITOR, Page[Pack])
def list_packs(member: Member, paging: Query[Paging]) -> Any:
    """List the pack's versions."""
    return page(member.project.packs.all(), paging, by="number")
