"""What a bundle or a fixture holds of the grades beyond the inputs: their content, and what people said."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.db.models import QuerySet

from evaluation.domain.gathering import items_on
from evaluation.portable.record import History
from evaluation.portable.stored import Key, Stored
from evaluation.portable.tables import Row
from evaluation.reporting.inputs import Inputs
from judging.domain.reviewing.items import reachable
from judging.domain.reviewing.states import Standing, standing
from judging.models import Item, Judgment, Ruling, Snapshot
from judging.models.judgment import CODES
from workbench.accounts.models import Project
from workbench.rows import Among, plain

KEY = ("task__case_id", "destination__doc", "destination__anchor")


def stored_with_content(inputs: Inputs, project: Project, snapshot: Snapshot | None) -> Stored:
    stored = Stored.of(inputs)
    for task, doc, anchor, digest, needed in items_on(project, snapshot).values_list(*KEY, "digest", "needed"):
        if row := stored.items.get((task, doc, anchor)):
            row |= {"content": digest, "reviews": needed}
    return stored


def moment_text(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds")


def history_of(project: Project, snapshot: Snapshot | None, *, only_stale: bool = False) -> History:
    """What was said of the current pack's results. All but the items that stand for this snapshot are stale."""
    here = set(items_on(project, snapshot).values_list("pk", flat=True))
    items = project.items.filter(reachable(project), task__retired=False).values_list("pk", *KEY)
    places = {
        pk: {"task": task, "doc": doc, "anchor": anchor, "stale": pk not in here}
        for pk, task, doc, anchor in items
        if not (only_stale and pk in here)
    }
    people = {reviewer.pk: reviewer for reviewer in project.reviewers.all()}

    def said(rows: QuerySet[Any], *names: str) -> list[Row]:
        chosen = rows.filter(Among("item", places)).order_by("created_at", "pk")
        return [
            row | places[row["item"]] | {"at": moment_text(row["created_at"]), "imported": bool(row["source"])}
            for row in chosen.values("item", "created_at", "source", "grade", "risk", "reason", *names).iterator(5000)
        ]

    judgments = said(Judgment.objects.all(), "reviewer", "blind_grade", "unsure", "codes", "current")
    for row in judgments:
        reviewer = people[row["reviewer"]]
        row |= {"by": reviewer.name, "set_aside": reviewer.set_aside, "superseded": not row["current"]}
        if row["codes"]:
            row["reason"] = "; ".join(filter(None, [*map(CODES.get, row["codes"].split()), row["reason"]]))
    rulings = said(Ruling.objects.all(), "editor", "kind", "interpretations", "reviews")
    return History(judgments, [row | {"by": people[row["editor"]].name} for row in rulings])


def standing_from(history: History, key: Key, reviews: int) -> Standing:
    """An item's state from the rows of a history, by the function that decides it for the database."""
    judgments, rulings = history.of(key)
    current = [row for row in judgments if not row["superseded"]]
    return standing(
        plain(Item)(id=1, needed=reviews),
        [
            _as_model(Judgment, row, ("blind_grade", "unsure"), reviewer_id=reviewer)
            for reviewer, row in enumerate(current)
        ],
        [_as_model(Ruling, row, ("reviews",)) for row in rulings],
        {reviewer for reviewer, row in enumerate(current) if row["set_aside"]},
    )


def _as_model(model: type[Judgment] | type[Ruling], row: Row, names: Sequence[str], **others: int) -> Any:
    values = {name: row[name] for name in ("grade", "risk", *names)}
    item = 0 if row["stale"] else 1
    return plain(model)(item_id=item, created_at=datetime.fromisoformat(row["at"]), **values, **others)
