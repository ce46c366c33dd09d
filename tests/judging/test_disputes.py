import pytest

from judging.domain.reviewing import disputes
from judging.domain.reviewing.agreement import Agreement
from judging.domain.reviewing.grading import Action
from judging.domain.reviewing.history import histories, reasons_wanted
from judging.domain.reviewing.known_answers import add_known_answer
from judging.domain.tasks.splitting import split_task
from judging.formats.records import Hit, TaskRecord
from judging.models import Ruling, Snippet
from tests.judging.scenes import first, offered, people, rule, scene, seen, standing
from tests.projects import grade, item_of, person
from workbench.errors import Refused

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return scene(docs=3, reviews=2, snippet="About {}", group=["api"], critical=["yes"], volume=["10"])


@pytest.fixture
def team(project):
    return people(project, "ann bob eve")


@pytest.fixture
def item(project, team):
    """Ann gave 0 with no reason, and Bob 2 with one."""
    grade(team[0], first(project), 0)
    return grade(team[1], first(project), 2, reason="An administrator can finish.")


def parts(**second):
    return [
        TaskRecord(0, "admins", ["query 0"], acceptance="An administrator can finish."),
        TaskRecord(0, "guests", ["query 0"], **{"acceptance": "A guest can finish."} | second),
    ]


def test_only_the_reviewer_who_gave_no_reason_is_asked_and_only_until_they_give_one(team, item):
    ann, bob, _ = team
    assert ([each.item for each in reasons_wanted(ann)], list(reasons_wanted(bob))) == ([item], [])
    grade(ann, item, 0, reason="Guests cannot.")
    assert (list(reasons_wanted(ann)), standing(item)) == ([], ("disputed", 0))


def test_a_correction_made_before_being_asked_settles_the_dispute(team, item):
    assert standing(grade(team[0], item, 2)) == ("settled", 2)


@pytest.mark.parametrize("answer", [{"value": 2}, {"action": Action.UNDO}, {"action": Action.UNSURE, "reason": "Hm."}])
def test_a_correction_made_after_being_asked_neither_settles_nor_counts_as_agreement(project, team, item, answer):
    ann, bob, _ = team
    reasons_wanted(ann)
    assert standing(grade(ann, item, **answer)) == ("disputed", 0)
    assert Agreement.of(project).by_pair() == {(ann.pk, bob.pk): {(0, 2): 1}}
    assert "t0/d0" not in offered(ann)


def test_a_ruling_settles_and_stands_until_it_is_replaced(project, team, item):
    eve = team[2]
    assert (standing(rule(eve, item, 1)), item.highest) == (("settled", 1), None)
    assert not disputes.in_queue(project, "disputed")
    assert standing(rule(eve, item, 2)) == ("settled", 2)
    events = histories(eve, [item])[item.pk].events
    assert [(each.who, each.said.grade) for each in events] == [("ann", 0), ("bob", 2), ("eve", 1), ("eve", 2)]


def test_a_later_judgment_that_differs_is_shown_until_the_grade_is_ruled_again(project, team, item):
    eve = team[2]
    assert not rule(eve, item, 1).contested
    assert not grade(person(project, "cy"), item, 1).contested
    grade(person(project, "dee"), item, 0)
    rule(eve, item, risk=False)
    assert (standing(item), list(disputes.in_queue(project, "contested"))) == (("settled", 1), [item])
    assert not rule(eve, item, 1).contested


def test_an_editor_rules_on_open_items_of_every_kind_at_once(project, team, item):
    grade(team[0], item_of(project, "t0", "d1"), 2)
    disputes.rule(team[2], seen(*project.items.all()), grade=0, reason="All for another product.")
    assert {standing(each) for each in project.items.all()} == {("settled", 0)}
    assert offered(team[1]) == []


def test_the_second_of_two_editors_gets_a_conflict_and_none_of_their_rulings_is_stored(project, team, item):
    before = seen(*project.items.all())
    rule(team[2], item, 1)
    with pytest.raises(disputes.Conflict, match="eve ruled"):
        disputes.rule(person(project, "fay"), before, grade=2, reason="Fine.")
    assert (standing(item), Ruling.objects.count()) == (("settled", 1), 1)


@pytest.mark.parametrize(
    ("decide", "details", "message"),
    [
        (disputes.rule, {"grade": 1, "reason": " "}, "Give a reason"),
        (disputes.rule, {"grade": 3}, "from 0 to 2"),
        (disputes.rule, {"grade": None}, "Choose a grade"),
        (disputes.ask_for_review, {"reason": ""}, "Give a reason"),
        (disputes.record_interpretations, {"readings": [("a", 1)], "scored": 0}, "at least two"),
        (disputes.record_interpretations, {"readings": [("a", 1), (" ", 0)], "scored": 0}, "at least two"),
        (disputes.record_interpretations, {"readings": [("a", 1), ("b", 0)], "scored": 2}, "at least two"),
        (disputes.record_interpretations, {"readings": [("a", 1), ("b", 7)], "scored": 0}, "from 0 to 2"),
        (split_task, {"parts": parts(), "heir": 0, "reason": " "}, "Give a reason"),
        (split_task, {"parts": parts()[:1], "heir": 0}, "at least two"),
        (split_task, {"parts": parts(acceptance="An administrator can finish."), "heir": 0}, "same conditions"),
        (split_task, {"parts": [TaskRecord(0, "t0", ["q"]), parts()[1]], "heir": 0}, "an ID that no task has had"),
    ],
)
def test_a_faulty_decision_is_refused_and_nothing_is_stored(project, team, item, decide, details, message):
    with pytest.raises(Refused, match=message):
        decide(team[2], seen(item), **{"reason": "Because."} | details)
    assert (standing(item), Ruling.objects.count(), project.tasks.count()) == (("disputed", 0), 0, 1)


def test_of_competing_interpretations_the_scored_one_gives_the_grade(team, item):
    disputes.record_interpretations(
        team[2], seen(item), readings=[("Guest", 0), ("Admin", 2)], scored=1, reason="Both."
    )
    assert standing(item) == ("settled", 2)
    assert item.rulings.get().interpretations == [
        {"reading": "Guest", "grade": 0, "scored": False},
        {"reading": "Admin", "grade": 2, "scored": True},
    ]


def test_another_review_goes_to_one_new_person_and_does_not_replace_the_ruling(project, team, item):
    cy, dee = people(project, "cy dee")
    assert "t0/d0" not in offered(cy)
    disputes.ask_for_review(team[2], seen(item), reason="A third look.")
    assert ["t0/d0" in offered(each) for each in (team[0], cy, dee)] == [False, True, False]
    assert standing(grade(cy, item, 2)) == ("disputed", 0)
    assert "t0/d0" not in offered(dee)
    rule(team[2], item, 2)
    with pytest.raises(Refused, match="has a ruling"):
        disputes.ask_for_review(team[2], seen(item), reason="A fourth.")


def test_disputes_come_critical_first_then_those_that_decide_whether_a_result_is_acceptable():
    project = scene(tasks=2, docs=3, reviews=2, critical=["no", "yes"])
    ann, bob = people(project, "ann bob")
    order = [("t1", "d0", 0, 1), ("t0", "d2", 0, 2), ("t0", "d0", 1, 2), ("t0", "d1", 0, 1)]
    for task, doc, low, high in sorted(order):
        grade(bob, grade(ann, item_of(project, task, doc), low), high)
    assert list(disputes.in_queue(project, "disputed")) == [item_of(project, task, doc) for task, doc, *_ in order]


@pytest.mark.parametrize("heir", [0, 1])
def test_a_split_gives_the_heir_the_undisputed_grades_and_both_tasks_the_dispute_anew(project, team, item, heir):
    ann, bob, eve = team
    grade(bob, grade(ann, item_of(project, "t0", "d1"), 1), 1)
    grade(ann, item_of(project, "t0", "d2"), 2)
    split_task(eve, seen(item), parts=parts(), heir=heir, reason="Two readers.")
    keeps, other = ("admins", "guests") if heir == 0 else ("guests", "admins")
    states = {task: [standing(item_of(project, task, f"d{n}")) for n in range(3)] for task in (keeps, other)}
    assert states == {keeps: [("unjudged", None), ("settled", 1), ("partial", 2)], other: [("unjudged", None)] * 3}
    assert set(offered(ann)) == {f"{keeps}/d0", f"{other}/d0", f"{other}/d1", f"{other}/d2"}
    assert not disputes.in_queue(project, "disputed")
    assert [each.who for each in histories(eve, [item])[item.pk].events] == ["ann", "bob", "eve"]


def test_the_parts_of_a_split_share_its_volume_and_get_its_marks_snippets_and_known_answers(project, team, item):
    add_known_answer(item.task, Hit("d3"), "eve")
    split_task(team[2], seen(item), parts=parts(), heir=0, reason="Two readers.")
    tasks = project.tasks.filter(retired=False)
    assert [(task.groups, task.critical, task.volume) for task in tasks] == [(["api"], True, 5)] * 2
    assert [Snippet.objects.filter(task=task).count() for task in tasks] == [3, 3]
    assert [item_of(project, task.case_id, "d3").queued for task in tasks] == [True, True]


def test_a_part_that_makes_another_request_keeps_no_list(project, team, item):
    split_task(team[2], seen(item), parts=parts(role="guest"), heir=0, reason="Two readers.")
    assert sorted(offered(team[0])) == ["admins/d0", "admins/d1", "admins/d2"]


def test_a_flag_on_the_disputed_item_stands_for_both_parts_with_its_reason(project, team, item):
    grade(team[0], item, 0, risk=True, codes=("permissions",))
    split_task(team[2], seen(item), parts=parts(), heir=0, reason="Two readers.")
    for task in ("admins", "guests"):
        new = item_of(project, task, "d0")
        assert new.flagged
        assert "Needs other permissions" in new.rulings.get().reason


def test_a_grade_that_arrives_after_a_split_is_stored_and_a_ruling_is_a_conflict(project, team, item):
    held = item_of(project, "t0", "d1")
    split_task(team[2], seen(item), parts=parts(), heir=0, reason="Two readers.")
    grade(team[0], held, 2)
    assert standing(item_of(project, "admins", "d1")) == ("partial", 2)
    with pytest.raises(disputes.Conflict, match="has changed"):
        rule(team[2], item, 1)


def test_another_review_is_one_more_than_were_given_though_fewer_were_needed():
    project = scene(reviews=1)
    (ann, bob, cy, eve), item = people(project, "ann bob cy eve"), first(project)
    grade(ann, item, 0)
    grade(bob, item, 2)
    disputes.ask_for_review(eve, seen(item), reason="Once more.")
    assert offered(cy) == ["t0/d0"]


def test_a_ruling_in_bulk_is_refused_whole_if_one_item_is_gone():
    project = scene()
    with pytest.raises(Refused, match="still in the project"):
        disputes.rule(person(project, "eve"), seen(first(project)) | {"0" * 16: 0}, grade=2, reason="Both answer it.")
    assert not Ruling.objects.exists()
