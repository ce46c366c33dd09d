"""Handing items to reviewers: a shuffled batch of one task at a time, under a lease."""

import random
from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from judging.domain.locking import locked
from judging.models import Claim, Exposure, Finished, Item, Judgment, Postponement, Reviewer, State, Suggestion, Task
from workbench import bulk

LEASE = timedelta(minutes=10)
BATCH = 25
ANSWERED = Q(current=True) & (Q(grade__isnull=False) | Q(unsure=True))
WANTED = Q(queued=True, wanted__gt=0)


def held_by(reviewer: Reviewer) -> QuerySet[Item]:
    """The items that the reviewer has claimed, in the order dealt."""
    claimed = Item.objects.filter(WANTED, claims__reviewer=reviewer, claims__expires_at__gt=timezone.now())
    return claimed.order_by("claims__id")


def next_items(reviewer: Reviewer, *, most: int, besides: Collection[str] = ()) -> list[Item]:
    """The reviewer's next items, claiming another batch if they hold too few."""

    def held() -> list[Item]:
        items = held_by(reviewer).select_related("task", "destination", "document")
        return list((items.exclude(key__in=besides) if besides else items)[:most])

    items = held()
    while len(items) < most and _claim_batch(reviewer):
        items = held()
    return items


def open_to(reviewer: Reviewer) -> QuerySet[Item]:
    """Items that want a review which this reviewer could give, whoever holds them now."""
    mine = {"reviewer": reviewer, "item": OuterRef("pk")}
    return Item.objects.filter(
        WANTED, ~Exists(Judgment.objects.filter(ANSWERED, **mine)), ~Exists(Exposure.objects.filter(**mine))
    )


def claim_task(reviewer: Reviewer, task: Task, most: int) -> None:
    """Claim what is free of one task, for grading side by side."""
    with locked(reviewer.project):
        _renew(reviewer)
        if not reviewer.set_aside and reviewer.is_assigned(task.groups, task.locale):
            _claim(reviewer, _free(reviewer).filter(task=task), most - held_by(reviewer).filter(task=task).count())


def reclaim(reviewer: Reviewer, item: Item) -> None:
    """Hand an item back to the reviewer who has just undone their grade. Call it under the project's lock."""
    reviewer.claims.filter(item=item).delete()
    _claim(reviewer, _free(reviewer).filter(pk=item.pk), 1)


def renew(reviewer: Reviewer) -> list[str]:
    """Extend the leases that are still running, and return their items' keys."""
    with locked(reviewer.project):
        _renew(reviewer)
        return list(held_by(reviewer).values_list("key", flat=True))


def bring_back(reviewer: Reviewer) -> None:
    """Offer the reviewer what they put off."""
    with locked(reviewer.project):
        reviewer.postponements.all().delete()
        Finished.objects.filter(reviewer=reviewer).delete()


def expose(reviewer: Reviewer, items: Iterable[int]) -> None:
    """Record that the reviewer now knows something of other people's grades for these items."""
    for batch in bulk.batches(items):
        known = set(reviewer.exposures.filter(item__in=batch).values_list("item", flat=True))
        if new := set(batch) - known:
            Exposure.objects.bulk_create((Exposure(item_id=pk, reviewer=reviewer) for pk in new), ignore_conflicts=True)
            reviewer.claims.filter(item__in=new).delete()


def expose_all(reviewer: Reviewer, *, suggestions: bool) -> None:
    """Record a download of everyone's grades, or of the models', for the items that are still open."""
    others = Judgment.objects.filter(grade__isnull=False).exclude(reviewer=reviewer)
    graded = Exists((Suggestion.objects if suggestions else others).filter(item=OuterRef("pk")))
    items = reviewer.project.items.filter(graded, state__lt=State.SETTLED)
    expose(reviewer, list(items.values_list("pk", flat=True)))


def _claim_batch(reviewer: Reviewer) -> bool:
    if reviewer.set_aside:
        return False
    with locked(reviewer.project):
        _renew(reviewer)
        task = _next_task(reviewer)
        return task is not None and _claim(reviewer, _free(reviewer).filter(task=task), BATCH)


def _next_task(reviewer: Reviewer) -> int | None:
    """The first task with a free item. Tasks with nothing for this reviewer are noted, and not looked at again."""
    finished = Finished.objects.filter(reviewer=reviewer, task=OuterRef("pk"))
    tasks = reviewer.project.tasks.filter(~Exists(finished)).order_by("-critical", "id").values_list("pk", flat=True)
    of_task = {"task": OuterRef("pk")}
    taken, size = 0, 8
    while page := list(tasks[taken : taken + size]):
        rows = tasks.model.objects.filter(pk__in=page).annotate(
            offers=Exists(_offered(reviewer).filter(**of_task)), free=Exists(_free(reviewer).filter(**of_task))
        )
        free = {
            pk: is_free
            for pk, groups, locale, offers, is_free in rows.values_list("pk", "groups", "locale", "offers", "free")
            if offers and reviewer.is_assigned(groups, locale)
        }
        bulk.insert([Finished(task_id=pk, reviewer=reviewer) for pk in page if pk not in free])
        if found := next((pk for pk in page if free.get(pk)), None):
            return found
        taken, size = taken + len(free), min(size * 8, 2000)
    return None


def _offered(reviewer: Reviewer) -> QuerySet[Item]:
    return open_to(reviewer).filter(~Exists(Postponement.objects.filter(reviewer=reviewer, item=OuterRef("pk"))))


def _free(reviewer: Reviewer) -> QuerySet[Item]:
    claims = Claim.objects.filter(item=OuterRef("pk"), expires_at__gt=timezone.now())
    holders = Subquery(claims.values(holders=Func(F("pk"), function="COUNT")))
    return _offered(reviewer).filter(~Exists(claims.filter(reviewer=reviewer)), wanted__gt=holders)


def _claim(reviewer: Reviewer, items: QuerySet[Item], most: int) -> bool:
    chosen = list(items.order_by("key").values_list("pk", "key")[: max(most, 0)])
    random.Random(reviewer.name + "".join(key for _, key in chosen)).shuffle(chosen)
    expires_at = timezone.now() + LEASE
    bulk.insert([Claim(item_id=pk, reviewer=reviewer, expires_at=expires_at) for pk, _ in chosen])
    return bool(chosen)


def _renew(reviewer: Reviewer) -> None:
    now = timezone.now()
    reviewer.claims.filter(Q(expires_at__lte=now) | Q(item__wanted=0) | Q(item__queued=False)).delete()
    reviewer.claims.update(expires_at=now + LEASE)
