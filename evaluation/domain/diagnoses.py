"""What people have recorded about why tasks fail."""

from evaluation.models import Diagnosis
from judging.domain.reviewing.grading import check_reason
from judging.models import Task
from workbench.accounts.models import Project


def diagnose(task: Task, *, kind: str, note: str, by: str) -> None:
    task.diagnoses.create(kind=Diagnosis.Kind(kind), note=check_reason(note), by=by)


def latest_diagnoses(project: Project) -> dict[str, dict[str, str]]:
    """By case ID. A task whose last diagnosis is blank has none."""
    rows = Diagnosis.objects.filter(task__project=project).order_by("id")
    latest = {case_id: said for case_id, *said in rows.values_list("task__case_id", "kind", "note", "by")}
    return {task: {"kind": kind, "note": note, "by": by} for task, (kind, note, by) in latest.items() if kind or note}
