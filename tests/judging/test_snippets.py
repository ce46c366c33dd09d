import pytest

from judging.domain.reviewing.reviewers import assign, set_aside
from judging.domain.reviewing.snippets import check_snippet, next_snippets
from judging.models import Snippet
from tests.judging.scenes import first, people, run, scene, standing
from tests.projects import grade, person, pool, put

pytestmark = pytest.mark.django_db


def shown(reviewer):
    return sorted(snippet.text for snippet, _ in next_snippets(reviewer, most=10))


def test_snippets_come_after_grading_without_markup_and_once_however_many_runs_show_them():
    project = scene(snippet="The <em>answer</em>")
    for name, snippet in (("same", "The <b>answer</b>"), ("other", "Something else")):
        put(project, "run", run(1, 1, snippet), name=name)
    pool(project, "base", "same", "other")
    ann = person(project, "ann")
    assert shown(ann) == []
    grade(ann, first(project), 2)
    assert shown(ann) == ["Something else", "The answer"]


def test_a_misleading_snippet_is_a_flag_of_its_own_that_only_its_reviewer_takes_back():
    project = scene(snippet="Promises much")
    (ann, bob), snippet = people(project, "ann bob"), Snippet.objects.get()
    item = grade(ann, first(project), 2)
    for _ in range(2):
        check_snippet(ann, snippet.key, misleading=True, reason="Not on the page.")
    check_snippet(bob, snippet.key, misleading=False)
    assert (Snippet.objects.get().misleading, snippet.checks.count(), shown(ann)) == (True, 2, [])
    assert (standing(item), item.flagged) == (("settled", 2), False)
    check_snippet(ann, snippet.key, misleading=None)
    assert Snippet.objects.values_list("checked", "misleading").get() == (True, False)


def test_a_snippet_returns_when_the_reviewer_who_checked_it_is_set_aside():
    project = scene(snippet="Promises much")
    ann, bob = people(project, "ann bob")
    grade(bob, first(project), 2)
    check_snippet(ann, Snippet.objects.get().key, misleading=True)
    set_aside(ann, True)
    assert (shown(ann), shown(bob), Snippet.objects.get().misleading) == ([], ["Promises much"], False)


def test_the_snippet_pass_keeps_to_assignments():
    project = scene(tasks=2, snippet="Text", group=["api", "billing"])
    ann, bob = people(project, "ann bob")
    for item in project.items.all():
        grade(bob, item, 1)
    assign(ann, groups=["billing"], locales=[])
    assert [item.task.case_id for _, item in next_snippets(ann, most=10)] == ["t1"]
