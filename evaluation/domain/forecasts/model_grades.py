"""Models' suggestions, lined up with a report's inputs."""

import numpy as np
from django.db.models import Exists, OuterRef

from evaluation.domain.gathering import items_on
from evaluation.reporting.inputs import Inputs
from evaluation.scoring.arrays import NO_GRADE, Ints
from judging.domain.reviewing.model_agreement import has_suggestions
from judging.models import Snapshot, Suggestion, Task
from workbench.accounts.models import Project


def suggested_grades(project: Project, snapshot: Snapshot | None, tasks: list[Task], inputs: Inputs) -> dict[str, Ints]:
    """For each model, its grade or NO_GRADE for each of the inputs' items. `tasks` are the inputs'."""
    if not has_suggestions(project):
        return {}
    suggestions = Suggestion.objects.filter(Exists(items_on(project, snapshot).filter(pk=OuterRef("item"))))
    said: dict[str, dict[tuple[int, int], int]] = {}
    for model, task, destination, grade in suggestions.order_by("id").values_list(
        "model", "item__task", "item__destination", "grade"
    ):
        said.setdefault(model, {})[task, destination] = grade
    pairs = inputs.pairs([task.pk for task in tasks])
    return {model: np.array([said[model].get(pair, NO_GRADE) for pair in pairs], int) for model in sorted(said)}
