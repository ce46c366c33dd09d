from datetime import timedelta

import pytest
from django.db.models import Count

from judging.models import Item, Snapshot
from tests.judging.scenes import scene
from workbench.bulk import LONGEST_PREPARED, prepared

pytestmark = pytest.mark.django_db


def items_among(keys, *, most):
    items = Item.objects.filter(key__in=keys).select_related("task").annotate(said=Count("judgments"))
    return items.order_by("key")[:most]


def frozen_after(moment):
    return Snapshot.objects.filter(created_at__gt=moment).values_list("created_at", "field_names")


def test_a_prepared_query_gives_the_same_models_as_the_plain_one_for_lists_of_any_length():
    keys, fetch = [item.key for item in scene(tasks=2, docs=LONGEST_PREPARED).items.all()], prepared(items_among)

    def details(items):
        return [(item.pk, item.queued, item.said, item.task.queries) for item in items]

    for chosen in (keys[:1], keys[1:2], ["it's 100%s"], keys[:LONGEST_PREPARED], keys[: LONGEST_PREPARED + 1]):
        for most in (1, 100):
            assert details(fetch(chosen, most=most)) == details(items_among(chosen, most=most))
    assert fetch([], most=1) == []


def test_a_prepared_query_compares_and_returns_times_to_the_microsecond():
    snapshot, fetch = scene().snapshots.get(), prepared(frozen_after)
    assert fetch(snapshot.created_at) == []
    assert fetch(snapshot.created_at - timedelta(microseconds=1)) == [(snapshot.created_at, [])]
