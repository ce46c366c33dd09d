"""Watching a reader try a task. Nothing else says that a task was completed, and this changes no grade."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from evaluation.domain.evidence.days import read_day
from evaluation.models import Observation, Strike
from judging.domain.locking import locked
from judging.domain.reviewing.grading import LONGEST_REASON, check_reason
from judging.models import Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import some

STEPS = {"found": "Found it", "recognised": "Recognised it", "completed": "Completed the task"}


def find_task(project: Project, case_id: str) -> Task:
    if not (task := project.tasks.filter(case_id=check_reason(case_id)).first()):
        raise Refused(f"There is no task {some([case_id])} in this project.")
    return task


def observe(
    task: Task,
    *,
    by: str,
    found: bool | None = None,
    recognised: bool | None = None,
    completed: bool | None = None,
    notes: str = "",
    day: str = "",
) -> Observation:
    today = timezone.localdate()
    seen_on = read_day(day) if day else today
    if task.retired:
        raise Refused("This task is retired. Bring it back before you observe it.")
    if found is recognised is completed is None:
        raise Refused("Say whether the reader found the answer, recognised it or completed the task.")
    if found is False and recognised:
        raise Refused("A reader cannot recognise an answer that their search did not bring up.")
    if seen_on > today + timedelta(1):  # It is already tomorrow in some places.
        raise Refused(f"{seen_on} is yet to come. Record an observation after it is made.")
    if len(notes) > LONGEST_REASON:
        raise Refused(f"The notes have at most {LONGEST_REASON:,} characters.")
    steps = {"found": found, "recognised": recognised, "completed": completed}
    return task.observations.create(**steps, basis=task.basis, day=seen_on, notes=check_reason(notes), by=by)


def strike(project: Project, number: int, *, reason: str, by: str) -> Observation:
    if not (reason := check_reason(reason)):
        raise Refused("Say why the observation is struck out.")
    with locked(project):
        if not (observation := Observation.objects.filter(task__project=project, pk=number).first()):
            raise Refused(f"There is no observation {number} in this project.")
        Strike.objects.get_or_create(observation=observation, defaults={"reason": reason, "by": by})
        return observation


def observations_of(task: Task) -> QuerySet[Observation]:
    return task.observations.select_related("strike").order_by("-id")


def described(observation: Observation) -> dict[str, Any]:
    """The notes of one that is struck out are withheld, since the mistake may have been to name the reader."""
    struck = getattr(observation, "strike", None)
    return {
        "id": observation.pk,
        "task": observation.task.case_id,
        "day": str(observation.day),
        **{step: getattr(observation, step) for step in STEPS},
        "notes": "" if struck else observation.notes,
        "by": observation.by,
        "earlier_conditions": observation.basis != observation.task.basis,
        "struck": struck and {"reason": struck.reason, "by": struck.by},
    }


def tally(task: Task) -> dict[str, dict[str, int]]:
    """For each step, how many readers did it and how many were seen to try, under the task's present conditions."""
    standing = task.observations.filter(strike=None, basis=task.basis)
    return {step: standing.aggregate(did=Count("pk", filter=Q(**{step: True})), of=Count(step)) for step in STEPS}
