import pytest
from django.utils import timezone

from evaluation.domain import changes, comparing
from evaluation.domain.forecasts import draws, planning
from evaluation.domain.forecasts.forecasting import stop_judging
from evaluation.models import Plan
from judging.domain.reviewing import disputes, queue
from judging.models import Item
from tests.forecasting.scenes import grades, lists, two_runs
from tests.projects import compare, grade, item_of, person, pool, put

pytestmark = pytest.mark.django_db
OLD = {"same": "ab", "swap": "abcd", "vital": "ab", "turn": "abcd"}
NEW = {"same": "ab", "swap": "abdc", "vital": "ab", "turn": "ebcd"}


def names(items):
    return [f"{item.task.case_id}:{item.destination.doc}" for item in items]


def order(project):
    return [f"{row['task']}:{row['doc']}" for row in planning.listed(planning.plan(project))]


def test_critical_tasks_come_first_and_then_what_moves_the_difference_most(workbench):
    project = two_runs(OLD, NEW, {"vital": "critical"})
    rows = workbench("queue", project.slug, "--json").json
    found = [f"{row['task']}:{row['doc']}" for row in rows]
    assert [set(found[at : at + 2]) for at in (0, 2, 4)] == [
        {"vital:a", "vital:b"},
        {"turn:a", "turn:e"},
        {"swap:c", "swap:d"},
    ]
    assert set(found[-2:]) == {"same:a", "same:b"} and len(set(found)) == 13 and rows[0]["anchor"] == ""
    assert workbench("queue", project.slug, "--limit", 3, "--json").json == rows[:3]
    assert workbench("queue", project.slug, "--limit", 1).out.splitlines()[1].startswith("vital\t")
    workbench("queue", project.slug, "--limit", -1, status=2)


def test_reviewers_are_dealt_that_order_a_batch_at_a_time_and_only_their_own_tasks():
    project = two_runs(OLD, NEW, {"vital": "critical"})
    planning.plan(project)
    dealt = queue.next_items(person(project, "ann"), most=20)
    assert [item.task.case_id for item in dealt][:6] == ["vital"] * 2 + ["turn"] * 2 + ["swap"] * 2 and len(dealt) == 13

    project = two_runs(OLD, NEW, slug="assigned")
    planning.plan(project)
    for name, groups, tasks in (("bob", ["s"], ["swap"] * 4 + ["same"] * 2), ("cy", ["none"], [])):
        reviewer = person(project, name)
        project.reviewers.filter(pk=reviewer.pk).update(groups=groups)
        assert [item.task.case_id for item in queue.next_items(reviewer, most=20)] == tasks


def test_reviewers_get_a_batch_in_orders_of_their_own():
    project = two_runs({"t": "abcdefghij"}, {"t": "klmnopqrst"}, reviews=5)
    planning.plan(project)
    assert len({tuple(names(queue.next_items(person(project, name), most=12))) for name in "vwxyz"}) > 1


def test_neither_the_baseline_nor_the_order_of_import_shows_in_the_order(monkeypatch):
    found = []
    for slug, runs in (("one", (OLD, NEW)), ("other", (NEW, OLD))):
        project = two_runs(*runs, slug=slug)
        for item in project.items.all():
            Item.objects.filter(pk=item.pk).update(
                key=f"{project.pk:08x}{item.task.case_id.encode().hex()[:4]}{ord(item.destination.doc):04x}"
            )
        put(project, "judgments", grades(turn="b2", swap="c0"))
        found.append(order(project))
    assert found[0] == found[1]


def test_disputes_and_second_opinions_follow_the_same_order():
    project = two_runs(OLD, NEW, reviews=2)
    ann, bob = person(project, "ann"), person(project, "bob")
    for item in project.items.all():
        grade(ann, item, 2)
    planning.plan(project)
    assert set(names(queue.next_items(bob, most=2))) == {"turn:a", "turn:e"}
    for task, doc in (("same", "a"), ("swap", "c"), ("turn", "e")):
        grade(bob, item_of(project, task, doc), 0)
    planning.plan(project)
    assert names(disputes.in_queue(project, "disputed")) == ["turn:e", "swap:c", "same:a"]


def test_a_random_sample_comes_before_all_but_the_critical_tasks():
    old, new = ({f"t{n}": docs if n % 2 else "a" for n in range(30)} for docs in ("a", "b"))
    project = two_runs(old, new)
    draws.draw_sample(compare(project), 10, by="lee", seed=1)
    sampled = set(project.tasks.filter(pk__in=draws.sampled_tasks(project)).values_list("case_id", flat=True))
    assert set(list(dict.fromkeys(name.split(":")[0] for name in order(project)))[:10]) == sampled


def test_a_worker_plans_again_only_after_a_change_and_a_rest(workbench, monkeypatch):
    started = []
    monkeypatch.setattr("workbench.jobs.errands.launch", started.append)
    project = two_runs(OLD, NEW)
    changes.attend()
    workbench("plan")
    assert (started, project.priorities.count()) == (["plan"], 13)
    put(project, "judgments", grades(turn="a2"))
    assert not list(changes.to_plan())
    Plan.objects.update(rests_until=timezone.now())
    workbench("plan")
    Plan.objects.update(rests_until=timezone.now())
    assert project.priorities.count() == 12 and not list(changes.to_plan())


def test_stopping_a_candidate_leaves_the_others_on_the_queue_and_keeps_its_grades(workbench):
    project = two_runs({"t": "ab"}, {"t": "acd"})
    put(project, "run", lists(t="ae"), name="third")
    pool(project, "old", "new", "third")
    put(project, "judgments", grades(t="c0"))
    assert "against itself" in workbench("stop", project.slug, "old", "old", status=2).err
    assert workbench("stop", project.slug, "old", "new").out.startswith("Took 1 item off")
    assert "Nothing changed" in workbench("stop", project.slug, "old", "new").out
    assert set(order(project)) == {"t:a", "t:b", "t:e"} and item_of(project, "t", "c").grade == 0
    assert workbench("stop", project.slug, "old", "third").out.startswith("Took 3 items off")
    assert order(project) == [] and not project.priorities.exists()


def test_looking_under_a_deeper_policy_does_not_take_a_stopped_candidate_up_again():
    project = two_runs({"t": "ab"}, {"t": "acd"})
    stop_judging(project, *project.runs.all())
    put(project, "policy", "window = 20")
    comparing.report(compare(project), (), "latest")
    assert order(project) == []


def test_sealed_tasks_are_spread_among_the_others_whatever_their_lists_and_any_sample():
    names = [f"t{n}" for n in range(40)]
    marks, found = dict.fromkeys(names[::4], "holdout"), []
    for slug, sealed_list in (("same", "ab"), ("turned", "ba")):
        new = {name: sealed_list if name in marks else "ba" if at % 2 else "ab" for at, name in enumerate(names)}
        project = two_runs(dict.fromkeys(names, "ab"), new, marks, slug=slug)
        for at, item in enumerate(project.items.order_by("id")):
            Item.objects.filter(pk=item.pk).update(key=f"{project.pk:08x}{at * 37 % 80:08x}")
        found.append(order(project))
    assert found[0] == found[1]
    draws.draw_sample(compare(project), 30, by="lee", seed=1)
    assert any(name.split(":")[0] in marks for name in order(project)[:60])
