"""Adding judgments and rulings. Whatever adds one, or changes what it counts for, goes through a ledger."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from judging.domain.reviewing.states import Standing, standing, standing_flags
from judging.models import Exposure, Finished, Item, Judgment, Ruling
from workbench import bulk

Pair = tuple[int, int]


class Ledger:
    """Items with all that has been said of them. It must be given every item of each pair that it is given.

    Additions are held until `save`, which stores them with the states that follow. Hold the project or the items.
    """

    def __init__(self, items: Iterable[Item]) -> None:
        self.items = {item.pk: item for item in items}
        self.judgments: dict[Pair, list[Judgment]] = defaultdict(list)
        self.rulings: dict[Pair, list[Ruling]] = defaultdict(list)
        self._set_aside: set[int] = set()
        self._new_judgments: list[Judgment] = []
        self._new_rulings: list[Ruling] = []
        self._superseded: list[Judgment] = []
        self._exposed: dict[int, set[int]] = {}
        for batch in bulk.batches(self.items):
            for judgment in _judgments_of(batch):
                self.judgments[self.items[judgment.item_id].pair].append(judgment)
                if judgment.aside:
                    self._set_aside.add(judgment.reviewer_id)
        for batch in bulk.batches(pk for pk, item in self.items.items() if item.ruling_count):
            for ruling in Ruling.objects.filter(item__in=batch):
                self.rulings[self.items[ruling.item_id].pair].append(ruling)
        for by_pair in (self.judgments, self.rulings):
            for said in by_pair.values():
                said.sort(key=attrgetter("created_at", "pk"))

    @classmethod
    def around(cls, items: Iterable[Item]) -> "Ledger":
        """A ledger of these items and of the others in their pairs, all read afresh."""
        pairs = {item.pair for item in items}
        found: list[Item] = []
        for batch in bulk.batches(sorted(pairs), 500):
            tasks, destinations = map(set, zip(*batch, strict=True))
            found += Item.objects.filter(task__in=tasks, destination__in=destinations)
        return cls(item for item in found if item.pair in pairs)

    def current(self, item: Item, reviewer_id: int) -> Judgment | None:
        mine = (each for each in self.judgments.get(item.pair, ()) if each.reviewer_id == reviewer_id)
        return next((each for each in mine if each.current and each.item_id == item.pk), None)

    def reviews(self, item: Item) -> list[Judgment]:
        own = (each for each in self._current(item) if each.item_id == item.pk)
        return [each for each in own if each.blind_grade is not None and each.reviewer_id not in self._set_aside]

    def flags(self, item: Item) -> list[Judgment | Ruling]:
        return standing_flags(self._current(item), self.rulings.get(item.pair, ()))

    def add_judgment(self, item: Item, judgment: Judgment, *, exposed: bool | None = None) -> Judgment | None:
        """Add a judgment, whose `reviewer` is loaded, and return the one that it supersedes.

        A caller who knows whether the reviewer has an `Exposure` for the item can spare the query.
        """
        earlier = self.current(item, judgment.reviewer_id)
        informed = self._is_exposed(item, judgment.reviewer_id) if exposed is None else exposed
        judgment.blind_grade = (earlier.blind_grade if earlier else None) if informed else judgment.grade
        judgment.item_id, judgment.created_at = item.pk, self._now(item)
        if judgment.reviewer.set_aside:
            self._set_aside.add(judgment.reviewer_id)
        if earlier:
            earlier.current = False
            if earlier.pk:
                self._superseded.append(earlier)
        self.judgments[item.pair].append(judgment)
        self._new_judgments.append(judgment)
        return earlier

    def add_ruling(self, item: Item, ruling: Ruling) -> None:
        ruling.item_id, ruling.created_at = item.pk, self._now(item)
        self.rulings[item.pair].append(ruling)
        self._new_rulings.append(ruling)

    def save(self) -> None:
        changed = []
        reopened = {self.items[each.item_id].task_id for each in self._new_judgments if not each.answers}
        for item in self.items.values():
            now = standing(item, self._current(item), self.rulings.get(item.pair, ()), self._set_aside)
            if now != tuple(getattr(item, name) for name in Standing._fields):
                if now.wanted and not item.wanted:
                    reopened.add(item.task_id)
                item.__dict__.update(now._asdict())
                changed.append(item)
        for batch in bulk.batches(each.pk for each in self._superseded):
            Judgment.objects.filter(pk__in=batch).update(current=False)
        bulk.insert(self._new_judgments)
        bulk.insert(self._new_rulings)
        bulk.update(changed, Standing._fields)
        _end_claims(self._new_judgments)
        reopen(reopened)
        self._new_judgments, self._new_rulings, self._superseded = [], [], []

    def _current(self, item: Item) -> list[Judgment]:
        return [each for each in self.judgments.get(item.pair, ()) if each.current]

    def _is_exposed(self, item: Item, reviewer_id: int) -> bool:
        if reviewer_id not in self._exposed:
            exposures = Exposure.objects.filter(reviewer=reviewer_id).values_list("item", flat=True)
            batches = bulk.batches(self.items)
            self._exposed[reviewer_id] = {pk for batch in batches for pk in exposures.filter(item__in=batch)}
        return item.pk in self._exposed[reviewer_id]

    def _now(self, item: Item) -> datetime:
        """The time, but after all that was said before: states depend on the order, and servers' clocks differ."""
        lasts = (said[-1] for said in (self.judgments.get(item.pair), self.rulings.get(item.pair)) if said)
        return max([timezone.now(), *(each.created_at + timedelta(microseconds=1) for each in lasts)])


@bulk.prepared
def _judgments_of(items: list[int]) -> QuerySet[Any]:
    return Judgment.objects.filter(item__in=items).annotate(aside=F("reviewer__set_aside"))


def _end_claims(judgments: list[Judgment]) -> None:
    answered = defaultdict(list)
    for each in judgments:
        if each.answers:
            answered[each.reviewer_id].append(each.item_id)
    for reviewer, items in answered.items():
        for batch in bulk.batches(items):
            with connection.cursor() as cursor:
                blanks = ", ".join(["%s"] * len(batch))
                cursor.execute(
                    f"DELETE FROM judging_claim WHERE reviewer_id = %s AND item_id IN ({blanks})", [reviewer, *batch]
                )


def reopen(tasks: Iterable[int]) -> None:
    """Make the queue look at these tasks again, for every reviewer."""
    for batch in bulk.batches(tasks):
        Finished.objects.filter(task__in=batch).delete()


def restate(tasks: Iterable[int]) -> None:
    """Work out the state of every item of these tasks again."""
    for batch in bulk.batches(tasks, 200):
        Ledger(Item.objects.filter(task__in=batch)).save()
