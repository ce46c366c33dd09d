"""People who act on one item at the same moment, each on a connection of their own."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from judging.domain.reviewing import disputes
from judging.domain.reviewing.grading import Answer, record
from judging.domain.reviewing.reviewers import set_aside
from judging.models import Judgment, Reviewer, Ruling
from tests.judging.scenes import first, people, scene, seen

pytestmark = pytest.mark.django_db(transaction=True)


def together(*jobs):
    """Each job is given a function that waits for all the others."""
    barrier = Barrier(len(jobs), timeout=60)

    def run(job):
        try:
            return job(barrier.wait)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


def grading(reviewer, value, keys):
    def job(wait):
        for key in keys:
            wait()
            record(Reviewer.objects.get(pk=reviewer.pk), Answer(key, grade=value, token=key))

    return job


def test_grades_given_at_the_same_moment_all_count_and_each_once():
    project = scene(docs=20, reviews=3)
    (ann, bob, cy), keys = people(project, "ann bob cy"), [item.key for item in project.items.all()]
    project.refresh_from_db()
    revision = project.revision
    together(grading(ann, 0, keys), grading(ann, 0, keys), grading(bob, 1, keys), grading(cy, 2, keys))
    project.refresh_from_db()
    assert set(project.items.values_list("grade", "highest", "wanted")) == {(0, 2, 0)}
    assert (Judgment.objects.count(), project.revision) == (60, revision + 60)


def test_a_reviewer_who_is_set_aside_while_grading_counts_for_nothing():
    project = scene(docs=9)
    [ann], keys = people(project, "ann"), [item.key for item in project.items.all()]

    def change_ones_mind(wait):
        for at in range(len(keys)):
            wait()
            set_aside(ann, at % 2 == 0)

    together(grading(ann, 2, keys), change_ones_mind)
    assert (Judgment.objects.count(), set(project.items.values_list("grade", flat=True))) == (9, {None})


def test_of_two_editors_who_rule_at_the_same_moment_one_is_told_of_the_other():
    project = scene()
    before = seen(first(project))

    def ruling(editor):
        def job(wait):
            wait()
            try:
                disputes.rule(editor, before, grade=1, reason="Read it closely.")
            except disputes.Conflict:
                return "conflict"
            return "stored"

        return job

    assert sorted(together(*map(ruling, people(project, "eve fay")))) == ["conflict", "stored"]
    assert Ruling.objects.count() == 1
