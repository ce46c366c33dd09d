"""What people and models have said, as rows for an export."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from judging.domain.tasks.packs import current_tasks
from judging.formats.graded import Graded
from judging.formats.writers import Rows
from judging.models import Judgment, Ruling, Suggestion
from judging.models.judgment import CODES
from workbench.accounts.models import Project

PLACE = ("item__task", "item__destination__doc", "item__destination__by_address", "item__destination__anchor")
PLACE_COLUMNS = ("task", "query", "doc", "url", "anchor")


def _places(project: Project) -> Callable[[int, str, bool, str], tuple[str, ...]]:
    tasks = {task.pk: (task.case_id, task.queries[0]) for task in project.tasks.all()}
    return lambda task, doc, by_address, anchor: (*tasks[task], *(("", doc) if by_address else (doc, "")), anchor)


def judgments(project: Project) -> Rows:
    """Of a reviewer who is set aside, only the risk flags that still stand, without their grades."""
    counted = Q(reviewer__set_aside=False) & (Q(grade__isnull=False) | Q(risk=True))
    pair = {"item__task": OuterRef("item__task"), "item__destination": OuterRef("item__destination")}
    cleared = Exists(Ruling.objects.filter(**pair, risk=False, created_at__gte=OuterRef("created_at")))
    said = Judgment.objects.filter(counted | (Q(risk=True) & ~cleared), reviewer__project=project, current=True)
    return _said(project, said)


def unsure(project: Project) -> Rows:
    said = Judgment.objects.filter(unsure=True, reviewer__project=project, reviewer__set_aside=False, current=True)
    return _said(project, said, "unsure")


def _said(project: Project, said: QuerySet[Judgment], *marks: str) -> Rows:
    # Without this column, importing the file would take a grade for old content as one for the new.
    stale = ("stale",) if said.filter(item__current=False).exists() else ()
    rows = said.order_by(*PLACE, "item__current", "reviewer__name").values_list(
        *PLACE, "grade", "reviewer__name", "reviewer__set_aside", "risk", "codes", "reason", "item__current"
    )
    place = _places(project)

    def cells(row: tuple) -> tuple:
        *where, grade, reviewer, aside, risk, codes, reason, current = row
        reason = "; ".join(filter(None, [*map(CODES.get, codes.split()), reason])) if codes else reason
        marked = (*(True for _ in marks), *(not current or None for _ in stale))
        return *place(*where), None if aside else grade, reviewer, risk or None, reason, *marked

    columns = (*PLACE_COLUMNS, "grade", "reviewer", "risk", "reason", *marks, *stale)
    return Rows(columns, map(cells, rows.iterator(5000)))


def rulings(project: Project) -> Rows:
    last = Ruling.objects.filter(item=OuterRef("item"), grade__isnull=False).order_by("-created_at").values("pk")[:1]
    rulings = Ruling.objects.filter(editor__project=project, item__current=True, pk=Subquery(last))
    rows = rulings.order_by(*PLACE).values_list(*PLACE, "grade", "editor__name", "item__flagged", "reason")
    place = _places(project)
    cells = ((*place(*row[:4]), *row[4:6], row[6] or None, row[7], True) for row in rows.iterator(5000))
    return Rows((*PLACE_COLUMNS, "grade", "reviewer", "risk", "reason", "is_ruling"), cells)


def suggestions(project: Project) -> Rows:
    last = Suggestion.objects.filter(item=OuterRef("item"), model=OuterRef("model")).order_by("-pk").values("pk")[:1]
    suggestions = Suggestion.objects.filter(item__project=project, item__current=True, pk=Subquery(last))
    rows = suggestions.order_by(*PLACE, "model").values_list(*PLACE, "grade", "model", "reason")
    place = _places(project)
    cells = ((*place(*row[:4]), *row[4:]) for row in rows.iterator(5000))
    return Rows((*PLACE_COLUMNS, "grade", "suggested_by_model", "reason"), cells)


def in_force(project: Project) -> Iterator[Graded]:
    """Every task of the pack, with its grades in force."""
    items = project.items.filter(current=True, grade__isnull=False, task__retired=False)
    place = "destination__doc", "destination__anchor"
    rows = items.order_by("task", *place).values_list("task", *place, "grade").iterator(5000)
    groups = groupby(rows, itemgetter(0))
    graded, grades = next(groups, (None, iter(())))
    for task in current_tasks(project):
        yield Graded(task.case_id, task.queries, [row[1:] for row in grades] if task.pk == graded else [])
        if task.pk == graded:
            graded, grades = next(groups, (None, iter(())))
