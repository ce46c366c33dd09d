from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from judging.domain.reviewing import disputes
from judging.domain.reviewing.grading import Action, Answer, record
from judging.domain.reviewing.history import own_judgments
from judging.domain.reviewing.reviewers import set_aside
from judging.domain.reviewing.waiting import pace
from judging.models import Item, Judgment, Reviewer
from tests.judging.scenes import first, new_snapshot, offered, people, rule, scene, standing
from tests.projects import grade, item_of, person, put
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
HARM = {"risk": True, "reason": "It deletes the data."}


@pytest.mark.parametrize(
    ("reviews", "grades", "state", "in_force", "highest"),
    [
        (1, [], "unjudged", None, None),
        (1, [0], "settled", 0, None),
        (2, [2], "partial", 2, None),
        (3, [1, 1], "partial", 1, None),
        (2, [1, 1], "settled", 1, None),
        (2, [2, 0], "disputed", 0, 2),
        (3, [2, 1], "disputed", 1, 2),
        (3, [2, 2, 1], "disputed", 1, 2),
        (1, [2, 0], "disputed", 0, 2),
    ],
)
def test_grades_give_the_state_in_the_table(reviews, grades, state, in_force, highest):
    project = scene(reviews=reviews)
    item = first(project)
    for at, value in enumerate(grades):
        grade(person(project, f"r{at}"), item, value)
    assert (*standing(item), item.highest) == (state, in_force, highest)


def test_the_database_refuses_a_grade_on_an_unjudged_item():
    scene()
    with pytest.raises(IntegrityError), transaction.atomic():
        Item.objects.update(grade=0)


def test_a_correction_supersedes_and_is_no_second_review():
    project = scene(reviews=2)
    ann, item = person(project, "ann"), first(project)
    grade(ann, item, 0)
    grade(ann, item, 2)
    assert standing(item) == ("partial", 2)
    assert list(item.judgments.order_by("id").values_list("grade", "current")) == [(0, False), (2, True)]


def test_judgments_and_rulings_cannot_be_changed_or_deleted():
    project = scene()
    ann = person(project, "ann")
    item = rule(ann, grade(ann, first(project), 1), 2)
    for said in (item.judgments.get(), item.rulings.get()):
        for change in (said.save, said.delete):
            with pytest.raises(TypeError):
                change()


def test_later_is_no_judgment_and_leaves_the_item_to_others():
    project = scene()
    (ann, bob), item = people(project, "ann bob"), first(project)
    offered(ann)
    project.refresh_from_db()
    revision = project.revision
    grade(ann, item, action=Action.LATER)
    project.refresh_from_db()
    assert (standing(item), item.judgments.count(), project.revision) == (("unjudged", None), 0, revision)
    assert (offered(ann), offered(bob)) == ([], ["t0/d0"])


def test_cannot_tell_uses_no_review_and_reaches_the_editors_until_one_answers():
    project = scene()
    (ann, bob, eve), item = people(project, "ann bob eve"), first(project)
    offered(ann)
    grade(ann, item, action=Action.UNSURE, reason="Which version?")
    assert standing(item) == ("unjudged", None)
    assert (offered(ann), offered(bob)) == ([], ["t0/d0"])
    rule(eve, item, risk=True)
    assert list(disputes.in_queue(project, "unsure")) == [item]
    rule(eve, item, 1)
    assert not disputes.in_queue(project, "unsure")


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"grade": 3}, "from 0 to 2"),
        ({"grade": -1}, "from 0 to 2"),
        ({}, "from 0 to 2"),
        ({"grade": 1, "risk": True, "reason": " \n"}, "what harm"),
        ({"action": Action.UNSURE, "codes": ("made-up",)}, "why you can't tell"),
        ({"grade": 1, "reason": "x" * 5001}, "at most 5,000"),
    ],
)
def test_a_faulty_answer_is_refused_and_nothing_is_stored(details, message):
    project = scene()
    with pytest.raises(Refused, match=message):
        record(person(project, "ann"), Answer(first(project).key, **details))
    assert not Judgment.objects.exists()


def test_quick_codes_are_a_reason_and_unstorable_characters_are_dropped():
    project = scene(docs=2)
    ann = person(project, "ann")
    grade(ann, first(project), 0, risk=True, codes=("step", "version"))
    grade(ann, item_of(project, "t0", "d1"), 0, reason=" a\0b\r\nc\ud800 ")
    assert [each.full_reason for each in ann.judgments.order_by("id")] == ["Wrong version; Missing step", "ab\nc?"]


@pytest.mark.parametrize("answer", [{"value": 2}, {"action": Action.LATER}, {"action": Action.UNSURE, "reason": "Hm."}])
def test_undo_hands_the_item_back_every_time(answer):
    project = scene()
    (ann, bob), item = people(project, "ann bob"), first(project)
    for _ in range(2):
        grade(ann, item, **answer)
        assert offered(ann) == []
        grade(ann, item, action=Action.UNDO)
        assert (standing(item), offered(bob), offered(ann)) == (("unjudged", None), [], ["t0/d0"])


def test_undo_erases_nothing():
    project = scene()
    ann, item = person(project, "ann"), first(project)
    grade(ann, item, 2)
    grade(ann, item, action=Action.UNDO)
    assert list(item.judgments.order_by("id").values_list("grade", flat=True)) == [2, None]


def test_a_series_of_answers_sent_again_changes_nothing():
    project = scene()
    ann, item = person(project, "ann"), first(project)
    series = [Answer(item.key, grade=0, token="a"), Answer(item.key, Action.UNDO, token="b")]
    series.append(Answer(item.key, grade=2, token="c"))
    for answer in series:
        record(ann, answer)
    project.refresh_from_db()
    revision = project.revision
    for answer in [*series, *reversed(series)]:
        record(ann, answer)
    project.refresh_from_db()
    assert (standing(item), item.judgments.count(), project.revision) == (("settled", 2), 3, revision)


def test_later_and_its_undo_sent_again_leave_the_item_in_hand():
    project = scene()
    ann, item = person(project, "ann"), first(project)
    for answer in [Answer(item.key, Action.LATER, token="a"), Answer(item.key, Action.UNDO, token="b")] * 2:
        record(ann, answer)
    assert offered(ann) == ["t0/d0"]


def test_a_form_submitted_twice_without_a_token_is_stored_once():
    project = scene()
    ann, item = person(project, "ann"), first(project)
    grade(ann, item, 1)
    assert grade(ann, item, 1).judgments.count() == 1


def test_two_reviewers_may_use_the_same_token():
    project = scene(reviews=2)
    for reviewer in people(project, "ann bob"):
        grade(reviewer, first(project), 1, token="same")
    assert standing(first(project)) == ("settled", 1)


def test_a_flag_belongs_to_one_task_and_stands_until_its_own_reviewer_takes_it_back():
    project = scene(tasks=2, reviews=2)
    (ann, bob), item = people(project, "ann bob"), first(project)
    grade(ann, item, 2, **HARM)
    assert grade(bob, item, 2).flagged
    assert not item_of(project, "t1", "d0").flagged
    assert not grade(ann, item, 2).flagged


def test_a_flag_outlasts_a_ruling_on_the_grade_and_ends_when_an_editor_clears_it():
    project = scene()
    (ann, bob, eve), item = people(project, "ann bob eve"), first(project)
    grade(ann, item, 0, **HARM)
    assert rule(eve, item, 2).flagged
    assert not rule(eve, item, risk=False).flagged
    assert standing(item) == ("settled", 2)
    assert grade(bob, item, 2, **HARM).flagged


def test_a_flag_on_changed_content_stands_until_cleared():
    project = scene()
    ann, eve = people(project, "ann eve")
    grade(ann, first(project), 0, **HARM)
    new_snapshot(project, d0="Safe now.")
    item = first(project)
    assert (standing(item), item.flagged) == (("stale", None), True)
    assert grade(ann, item, 2).flagged
    rule(eve, item, risk=False)
    assert not project.items.filter(flagged=True).exists()


def test_setting_a_reviewer_aside_reopens_their_items_and_can_be_reversed():
    project = scene(docs=2)
    (ann, bob), item, other = people(project, "ann bob"), first(project), item_of(project, "t0", "d1")
    grade(ann, item, 0)
    grade(ann, other, 0)
    grade(bob, other, 2)
    assert offered(bob) == []
    set_aside(ann, True)
    assert (standing(item), standing(other)) == (("unjudged", None), ("settled", 2))
    assert (offered(ann), offered(bob), ann.judgments.count()) == ([], ["t0/d0"], 2)
    set_aside(ann, False)
    assert (standing(item), standing(other), offered(bob)) == (("settled", 0), ("disputed", 0), [])


def test_setting_a_reviewer_aside_does_not_clear_their_flags():
    project = scene()
    ann, item = person(project, "ann"), first(project)
    grade(ann, item, 0, **HARM)
    set_aside(ann, True)
    assert (standing(item), item.flagged) == (("unjudged", None), True)


def test_a_grade_under_way_when_its_reviewer_is_set_aside_is_kept_but_not_counted():
    project = scene()
    ann = person(project, "ann")
    set_aside(Reviewer.objects.get(pk=ann.pk), True)
    item = grade(ann, first(project), 2)
    assert (standing(item), item.judgments.count()) == (("unjudged", None), 1)


def test_a_member_is_the_reviewer_whose_grades_were_imported_under_their_name():
    project = scene(reviews=2)
    put(project, "judgments", "task,doc,grade,reviewer\nt0,d0,1,Ann")
    ann = person(project, "ann")
    assert (offered(ann), own_judgments(ann).get().grade) == ([], 1)


def test_accounts_whose_names_fold_alike_are_two_reviewers():
    project = scene(reviews=2)
    for reviewer in people(project, "Strasse Straße"):
        grade(reviewer, first(project), 1)
    assert standing(first(project)) == ("settled", 1)


def test_reviewers_search_only_their_own_current_answers():
    project = scene(tasks=2, docs=2, reviews=2)
    ann, bob = people(project, "ann bob")
    grade(ann, first(project), 1, reason="outdated")
    grade(ann, first(project), 2)
    grade(ann, item_of(project, "t1", "d1"), 0, **HARM)
    grade(bob, item_of(project, "t0", "d1"), 2, reason="outdated")

    def found(*narrowed):
        return [each.grade for each in own_judgments(ann, *narrowed)]

    assert found() == [0, 2]
    assert found("outdated") == []
    assert found("DELETES") == found("t1 page") == found("", "risk") == [0]
    assert found("", "2") == found("d0") == [2]


def test_pace_is_the_median_look_without_the_breaks():
    project = scene(docs=5)
    ann = person(project, "ann")
    assert pace(ann) is None
    for item, seconds in zip(project.items.all(), [3, 50, 7, 4000, float("nan")], strict=True):
        grade(ann, item, 1, seconds=seconds)
    assert pace(ann) == 7


def test_a_flag_raised_after_a_clearing_stands_though_its_servers_clock_is_behind(monkeypatch):
    project = scene()
    (ann, eve), item = people(project, "ann eve"), first(project)
    rule(eve, item, risk=False)
    behind = timezone.now() - timedelta(minutes=1)
    monkeypatch.setattr(timezone, "now", lambda: behind)
    assert grade(ann, item, 0, **HARM).flagged


def test_a_correction_that_only_adds_the_flag_is_no_repeat():
    project = scene()
    ann, item = person(project, "ann"), first(project)
    grade(ann, item, 0, reason=HARM["reason"])
    assert grade(ann, item, 0, **HARM).flagged
