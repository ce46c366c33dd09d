"""A project's data as files."""

from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import IO

from django.db.models import OuterRef, Q, Subquery

from judging.domain.packs import current_tasks
from judging.formats.cells import write_labels
from judging.formats.tables import write_csv
from judging.formats.trec import write_qrels
from judging.models import Judgment, Ruling, Suggestion
from judging.models.judgment import CODES
from judging.models.task import READER_CONDITIONS
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused

PLACE = ("item__task", "item__destination__doc", "item__destination__by_address", "item__destination__anchor")
PLACE_COLUMNS = ("task", "query", "doc", "url", "anchor")


def export(project: Project, what: str, format: str = "csv") -> IO[bytes]:
    """The whole export in a temporary file, so that memory stays flat and a refusal comes before any output."""
    if (what, format) not in EXPORTS:
        formats = " or ".join(each for kind, each in EXPORTS if kind == what)
        raise Refused(f"'{format}' is not a format for {what}. Choose {formats}.")
    file = TemporaryFile()  # noqa: SIM115
    with one_moment():
        file.writelines(line.encode() for line in EXPORTS[what, format](project))
    file.seek(0)
    return file


def _places(project: Project) -> Callable[[int, str, bool, str], tuple[str, ...]]:
    tasks = {task.pk: (task.case_id, task.queries[0]) for task in project.tasks.all()}
    return lambda task, doc, by_address, anchor: (*tasks[task], *(("", doc) if by_address else (doc, "")), anchor)


def _judgments(project: Project) -> Iterator[str]:
    said = Q(grade__isnull=False) | Q(risk=True)
    judgments = Judgment.objects.filter(said, reviewer__project=project, reviewer__set_aside=False, current=True)
    # Without this column, importing the file would take a grade for old content as one for the new.
    stale = ("stale",) if judgments.filter(item__current=False).exists() else ()
    rows = judgments.order_by(*PLACE, "item__current", "reviewer__name").values_list(
        *PLACE, "grade", "reviewer__name", "risk", "codes", "reason", "item__current"
    )
    place = _places(project)

    def cells(row: tuple) -> tuple:
        *where, grade, reviewer, risk, codes, reason, current = row
        reason = "; ".join(filter(None, [*map(CODES.get, codes.split()), reason])) if codes else reason
        return *place(*where), grade, reviewer, risk or None, reason, *(not current or None for _ in stale)

    return write_csv((*PLACE_COLUMNS, "grade", "reviewer", "risk", "reason", *stale), map(cells, rows.iterator(5000)))


def _rulings(project: Project) -> Iterator[str]:
    last = Ruling.objects.filter(item=OuterRef("item"), grade__isnull=False).order_by("-created_at").values("pk")[:1]
    rulings = Ruling.objects.filter(editor__project=project, item__current=True, pk=Subquery(last))
    rows = rulings.order_by(*PLACE).values_list(*PLACE, "grade", "editor__name", "item__flagged", "reason")
    place = _places(project)
    cells = ((*place(*row[:4]), *row[4:6], row[6] or None, row[7]) for row in rows.iterator(5000))
    return write_csv((*PLACE_COLUMNS, "grade", "reviewer", "risk", "reason"), cells)


def _suggestions(project: Project) -> Iterator[str]:
    last = Suggestion.objects.filter(item=OuterRef("item"), model=OuterRef("model")).order_by("-pk").values("pk")[:1]
    suggestions = Suggestion.objects.filter(item__project=project, item__current=True, pk=Subquery(last))
    rows = suggestions.order_by(*PLACE, "model").values_list(*PLACE, "grade", "model", "reason")
    place = _places(project)
    cells = ((*place(*row[:4]), *row[4:]) for row in rows.iterator(5000))
    return write_csv((*PLACE_COLUMNS, "grade", "suggested_by_model", "reason"), cells)


def _grades_in_force(project: Project) -> Iterator[str]:
    items = project.items.filter(current=True, grade__isnull=False)
    place = "destination__doc", "destination__anchor"
    rows = items.order_by("task", *place).values_list("task__case_id", *place, "grade").iterator(5000)
    return write_qrels((case_id, f"{doc}#{anchor}" if anchor else doc, grade) for case_id, doc, anchor, grade in rows)


def _pack(project: Project) -> Iterator[str]:
    details = ("acceptance", *READER_CONDITIONS, "critical", "holdout", "volume")
    rows = (
        (task.case_id, query, write_labels(task.groups), *task.values(details).values())
        for task in current_tasks(project)
        for query in task.queries
    )
    return write_csv(("task", "query", "group", *details), rows)


EXPORTS: dict[tuple[str, str], Callable[[Project], Iterator[str]]] = {
    ("judgments", "csv"): _judgments,
    ("judgments", "trec"): _grades_in_force,
    ("rulings", "csv"): _rulings,
    ("suggestions", "csv"): _suggestions,
    ("pack", "csv"): _pack,
}
