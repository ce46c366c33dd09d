from itertools import groupby

import pytest
from django.db.models import Count
from django.urls import reverse

from judging.domain.configuring import configure
from judging.domain.reviewing import disputes, queue
from judging.domain.reviewing.agreement import Agreement, given_in
from judging.domain.reviewing.grading import Action
from judging.domain.reviewing.grid_cards import tiles_of
from judging.domain.reviewing.history import histories
from judging.domain.reviewing.pooling import set_open
from judging.domain.reviewing.progress import records
from judging.domain.reviewing.reviewers import assign, set_aside
from judging.domain.reviewing.waiting import Waiting, left_for, waiting_for
from judging.models import Claim, Reviewer
from tests.judging.scenes import first, let_leases_end, new_snapshot, offered, people, rule, run, scene, standing
from tests.projects import grade, item_of, person, pool, put
from workbench.accounts.models import Role
from workbench.errors import Refused

pytestmark = pytest.mark.django_db


def tasks_of(names):
    return [name.partition("/")[0] for name in names]


def work_through(reviewer, value=1):
    done = []
    while items := queue.next_items(reviewer, most=1):
        done.append(f"{items[0].task.case_id}/{items[0].destination}")
        grade(reviewer, items[0], value)
    return done


def test_a_reviewer_meets_every_item_once_a_task_at_a_time_with_critical_tasks_first():
    project = scene(tasks=3, docs=27, reviews=2, critical=["no", "no", "yes"])
    done = work_through(person(project, "ann"))
    assert len(set(done)) == 81
    assert tasks_of(done) == ["t2"] * 27 + ["t0"] * 27 + ["t1"] * 27


def test_each_reviewer_gets_a_batch_in_an_order_of_their_own_that_reloading_keeps():
    project = scene(docs=20, reviews=2)
    ann, bob = people(project, "ann bob")
    hers, his, ranked = offered(ann), offered(bob), [f"t0/d{n}" for n in range(20)]
    assert set(hers) == set(his) == set(ranked)
    assert len({tuple(hers), tuple(his), tuple(ranked)}) == 3
    assert offered(ann) == hers


def test_cards_in_hand_are_not_dealt_again():
    ann = person(scene(tasks=2, docs=25), "ann")
    hand = []
    while dealt := queue.next_items(ann, most=12, besides=hand):
        hand += [item.key for item in dealt]
    assert len(hand) == len(set(hand)) == 50


def test_an_item_is_held_by_no_more_reviewers_than_it_still_needs():
    project = scene(reviews=3)
    ann, *others = people(project, "ann bob cy dee")
    grade(ann, first(project), 1)
    assert [offered(each) for each in others] == [["t0/d0"], ["t0/d0"], []]


def test_a_reviewer_finds_the_free_task_behind_many_that_others_hold():
    project = scene(tasks=40)
    ann, bob = people(project, "ann bob")
    offered(ann, 39)
    assert offered(bob) == ["t39/d0"]


def test_an_abandoned_claim_returns_and_a_grade_after_its_lease_is_stored():
    project = scene()
    (ann, bob), item = people(project, "ann bob"), first(project)
    assert (offered(ann), offered(bob)) == (["t0/d0"], [])
    let_leases_end()
    assert (offered(bob), queue.renew(ann), offered(ann)) == (["t0/d0"], [], [])
    grade(ann, item, 2)
    assert (standing(item), offered(bob)) == (("settled", 2), [])
    assert standing(grade(bob, item, 1)) == ("disputed", 1)


def test_renewing_extends_a_running_lease():
    project = scene()
    ann = person(project, "ann")
    offered(ann)
    sooner = Claim.objects.get().expires_at - queue.LEASE / 2
    Claim.objects.update(expires_at=sooner)
    assert queue.renew(ann) == [first(project).key]
    assert Claim.objects.get().expires_at >= sooner + queue.LEASE / 2


def test_undo_takes_no_item_from_someone_who_holds_it_now():
    project = scene()
    (ann, bob), item = people(project, "ann bob"), first(project)
    grade(ann, item, action=Action.LATER)
    offered(bob)
    grade(ann, item, action=Action.UNDO)
    assert (offered(ann), offered(bob)) == ([], ["t0/d0"])
    let_leases_end()
    assert offered(ann) == ["t0/d0"]


def test_a_grade_imported_under_the_holders_name_ends_their_claim():
    project = scene(reviews=2)
    ann, bob = people(project, "ann bob")
    offered(ann)
    put(project, "judgments", "task,doc,grade,reviewer\nt0,d0,1,ann")
    assert (offered(ann), offered(bob)) == ([], ["t0/d0"])


def test_what_was_put_off_comes_back_when_asked_for():
    project = scene()
    ann = person(project, "ann")
    grade(ann, first(project), action=Action.LATER)
    assert offered(ann) == []
    queue.bring_back(ann)
    assert offered(ann) == ["t0/d0"]


def test_critical_tasks_can_need_more_reviews():
    project = scene(tasks=2, critical=["no", "yes"])
    configure(project, critical_reviews=3)
    assert [len(work_through(each)) for each in people(project, "ann bob cy dee")] == [2, 1, 1, 0]


def test_a_random_share_gets_one_review_more():
    project = scene(tasks=10, docs=100)
    configure(project, extra_review_percent=30)
    counts = dict(project.items.values_list("wanted").annotate(Count("pk")))
    assert counts.keys() == {1, 2}
    assert 200 < counts[2] < 400  # Seven standard deviations either way.


def test_raising_the_reviews_reopens_items_for_those_who_had_finished():
    project = scene()
    ann, bob = people(project, "ann bob")
    work_through(ann)
    assert offered(bob) == []
    configure(project, reviews=2)
    assert (standing(first(project)), offered(ann), offered(bob)) == (("partial", 1), [], ["t0/d0"])
    configure(project, reviews=1)
    assert (standing(first(project)), offered(bob)) == (("settled", 1), [])


def test_a_new_run_opens_only_what_is_new_and_a_closed_pool_offers_nothing():
    project = scene(docs=2)
    ann = person(project, "ann")
    work_through(ann)
    put(project, "run", run(1, 3), name="deeper")
    second = pool(project, "deeper")
    assert offered(ann) == ["t0/d2"]
    set_open(second, False)
    assert offered(ann) == []
    set_open(second, True)
    assert offered(ann) == ["t0/d2"]


def test_reviewers_get_only_their_groups_and_locales_and_tasks_without_a_locale():
    project = scene(tasks=4, group=["api", "api", "api", "billing"], locale=["de", "fr", "", "de"])
    ann = person(project, "ann")
    assign(ann, groups=["api"], locales=["de"])
    assert (tasks_of(offered(ann)), left_for(ann)) == (["t0", "t2"], 2)
    assign(ann, groups=[], locales=["fr"])
    assert tasks_of(offered(ann)) == ["t1", "t2"]


def test_an_assignment_changed_during_a_request_hides_nothing():
    project = scene(tasks=2, group=["api", "billing"])
    ann = person(project, "ann")
    assign(ann, groups=["api"], locales=[])
    assign(Reviewer.objects.get(pk=ann.pk), groups=[], locales=[])
    assert tasks_of(offered(ann)) == ["t0", "t1"]


def test_a_check_item_goes_to_everyone_but_the_editor_who_knows_its_grade():
    project = scene()
    (eve, ann, bob), item = people(project, "eve ann bob"), first(project)
    with pytest.raises(Refused, match="needs a ruling"):
        disputes.set_check(project, item.key, True)
    rule(eve, item, 2)
    assert offered(ann) == []
    disputes.set_check(project, item.key, True)
    assert [offered(each) for each in (eve, ann, bob)] == [[], ["t0/d0"], ["t0/d0"]]
    grade(ann, item, 2)
    grade(bob, item, 0)
    assert (standing(item), item.contested) == (("settled", 2), False)
    scores = {
        each.reviewer.name: (each.checks_right, each.checks)
        for each in records(project, given_in(project), Agreement.of(project))
    }
    assert scores == {"ann": (1, 1), "bob": (0, 1), "eve": (0, 0)}


def test_whoever_has_seen_an_items_grades_is_not_offered_it_and_cannot_review_it():
    project = scene(docs=2, reviews=2)
    (ann, eve), item = people(project, "ann eve"), first(project)
    grade(ann, item, 2)
    assert len(offered(eve)) == 2
    histories(eve, list(project.items.all()))
    assert offered(eve) == ["t0/d1"]
    assert standing(grade(eve, item, 2)) == ("partial", 2)


def test_grades_seen_in_the_history_of_earlier_content_count_as_seen():
    project = scene(reviews=2)
    ann, eve = people(project, "ann eve")
    old = grade(ann, first(project), 0)
    new_snapshot(project, d0="Rewritten.")
    grade(ann, first(project), 2)
    histories(eve, [old])
    assert offered(eve) == []


def test_a_download_of_the_grades_counts_as_seeing_them_even_if_an_item_reopens_later():
    project = scene(docs=2)
    ann, eve = people(project, "ann eve")
    grade(ann, first(project), 2)
    for _ in range(2):
        queue.expose_all(eve, suggestions=False)
    configure(project, reviews=2)
    assert offered(eve) == ["t0/d1"]


def test_a_download_of_the_suggestions_takes_those_items_out_of_ones_hand():
    project = scene(docs=2)
    eve = person(project, "eve")
    put(project, "judgments", "task,doc,grade\nt0,d0,2", model="some-model")
    assert len(offered(eve)) == 2
    queue.expose_all(eve, suggestions=True)
    assert offered(eve) == ["t0/d1"]


def test_a_download_from_the_page_counts_as_seeing_the_rulings_too(signed_in):
    project = scene(docs=2)
    lena, item = person(project, "lena", Role.LEAD), rule(person(project, "eve"), first(project), 2)
    assert signed_in(lena).get(reverse("export", args=[project.slug, "rulings", "csv"])).streaming
    assert [each.item for each in lena.exposures.all()] == [item]


def test_a_suggestion_seen_in_a_history_counts_even_against_a_grade_that_is_imported():
    project = scene()
    eve = person(project, "eve")
    put(project, "judgments", "task,doc,grade\nt0,d0,2", model="some-model")
    histories(eve, [first(project)])
    assert offered(eve) == []
    put(project, "judgments", "task,doc,grade\nt0,d0,2", reviewer="eve")
    assert standing(first(project)) == ("unjudged", None)


def test_a_reviewer_who_is_set_aside_claims_nothing_in_the_grid():
    project = scene()
    set_aside(ann := person(project, "ann"), True)
    assert tiles_of(ann, first(project).task) == []


def test_a_closed_pool_queues_nothing_below_the_depth_of_an_open_one():
    project = scene(docs=3)
    set_open(project.pools.get(), False)
    pool(project, "base", depth=1)
    assert offered(person(project, "ann")) == ["t0/d0"]


def test_an_items_key_does_not_tell_which_pooling_made_it():
    project = scene(docs=20)
    earlier = set(project.items.values_list("key", flat=True))
    put(project, "run", run(1, 40), name="deeper")
    pool(project, "deeper", depth=40)
    is_earlier = [key in earlier for key in sorted(project.items.values_list("key", flat=True))]
    assert len(is_earlier) == 40 and len(list(groupby(is_earlier))) > 2  # By chance, once in 70 billion times.


def test_a_models_suggestion_is_no_review():
    project = scene()
    put(project, "judgments", "task,doc,grade\nt0,d0,2", model="some-model")
    assert (standing(first(project)), offered(person(project, "ann"))) == (("unjudged", None), ["t0/d0"])


def test_an_empty_queue_says_what_each_open_item_waits_for():
    project = scene(tasks=2, docs=6, reviews=2, group=["api", "billing"])
    ann, bob, cy = people(project, "ann bob cy")
    put_off, held, half_done, disputed, unclear, done = (item_of(project, "t0", f"d{n}") for n in range(6))
    assign(ann, groups=["api"], locales=[])
    grade(ann, put_off, action=Action.LATER)
    grade(ann, half_done, 1)
    grade(ann, unclear, action=Action.UNSURE, reason="Which plan?")
    for item, values in ((disputed, (0, 2)), (done, (1, 1))):
        for reviewer, value in zip((ann, bob), values, strict=True):
            grade(reviewer, item, value)
    grade(bob, held, 1)
    offered(cy, 1)
    assert offered(ann) == []
    assert waiting_for(ann) == Waiting(postponed=1, claimed=1, assigned_elsewhere=6, another_person=1, editor=2)


def test_the_grid_claims_a_task_shows_only_ones_own_grades_and_keeps_its_order():
    project = scene(docs=30, reviews=2)
    (ann, bob, cy), item = people(project, "ann bob cy"), first(project)
    grade(bob, item, 0)
    before = tiles_of(ann, item.task)
    assert (len(before), [tile.own for tile in before if tile.own]) == (30, [])
    grade(ann, item, 2)
    after = tiles_of(ann, item.task)
    assert [tile.key for tile in after] == [tile.key for tile in before]
    assert [(tile.place, tile.own.grade) for tile in after if tile.own] == [("d0", 2)]
    assert (len(tiles_of(bob, item.task)), tiles_of(cy, item.task)) == (30, [])
