import pytest

from evaluation.domain.decisions import deciding
from evaluation.models import Decision, Reveal
from judging.domain.reviewing.reviewers import set_aside
from tests.deciding.scenes import AVERAGE, argued_over, signed, with_holdout
from tests.importing.sites import everything
from tests.projects import compare, load_case, person, put, report
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
SAID = ("--by", "lee", "--reason", "The leak task regressed.")


@pytest.fixture
def held():
    return load_case("better-average", judged=True)


def test_a_hold_lists_the_gains_the_blockers_and_the_retest(held):
    decision = signed(held, retest="Try a smaller title boost.")
    assert (decision.verdict, decision.override, decision.pack, decision.headline) == ("hold", False, 1, "RR@3")
    # The reciprocal ranks go from 1/3, 1/3, 1/2, 1 to 1, 1, 1/2, 0.
    assert decision.difference == pytest.approx(1 / 12)
    hold = deciding.record_of(decision)["hold"]
    assert [(row["task"], round(row["difference"], 3)) for row in hold["gains"]] == [
        ("install", 0.667),
        ("invoice", 0.667),
    ]
    assert [(each["rule"], each["task"]) for each in hold["blockers"]] == [("critical", "leak")]
    assert hold["retest"] == {
        "plan": "Try a smaller title boost.",
        "tasks": [{"task": "leak", "queries": ["leaked access key"]}],
    }


def test_the_record_holds_the_basis_and_each_critical_order(held):
    found = deciding.record_of(signed(held))["report"]
    assert found["basis"]["snapshot"]["digest"] == held.snapshots.get().digest
    assert (found["policy"]["window"], found["policy"]["threshold"], found["basis"]["policy"]) == (3, 2, 1)
    assert [[each["doc"] for each in found["critical"][0][side]] for side in ("baseline", "candidate")] == [
        ["revoke", "keys", "key-names"],
        ["keys", "key-names", "key-limits"],
    ]


def test_the_record_holds_the_disputes_and_who_both_judged_and_could_see_reports():
    record = deciding.record_of(signed(argued_over(), override=True))
    assert [(each["name"], each["judgments"], each["could_see_reports"]) for each in record["judges"]] == [
        ("first", 7, False),
        ("lee", 1, True),
        ("second", 2, False),
    ]
    waiting, ruled = record["disputes"]
    assert (waiting["anchor"], waiting["state"], ruled["anchor"], ruled["grade"]) == (
        "overview",
        "disputed",
        "rotate",
        2,
    )
    assert waiting["judgments"][1]["reason"] == "Enough for someone who has done it before."
    assert ruled["rulings"][0]["reason"] == "It names each step."


def test_a_reviewer_who_is_set_aside_is_named_but_makes_no_dispute():
    project = argued_over()
    set_aside(project.reviewers.get(name="second"), True)
    record = deciding.record_of(signed(project, override=True))
    assert record["disputes"] == [] and record["judges"][-1]["set_aside"]


def test_the_record_says_when_nearly_all_new_items_came_from_one_run(held):
    assert deciding.record_of(signed(held))["newly_judged"]["nearly_all_from"] is None
    put(held, "run", (AVERAGE / "new.csv").read_text().replace("1,install\n", "1,tax\n"), name="new")
    put(held, "judgments", "task,doc,grade\ninstall,tax,0\n")
    new = deciding.record_of(signed(held))["newly_judged"]
    assert ([(item["task"], item["doc"]) for item in new["items"]], new["nearly_all_from"]) == (
        [("install", "tax")],
        "candidate",
    )


@pytest.mark.parametrize(("judged", "choice"), [(True, "ship"), (False, "ship"), (False, "hold")])
def test_going_against_the_verdict_must_be_confirmed_and_is_recorded(workbench, judged, choice):
    load_case("better-average", judged=judged)
    assert "--override" in workbench("decide", "case", "old", "new", choice, *SAID, status=2).err
    assert not Decision.objects.exists()
    workbench("decide", "case", "old", "new", choice, *SAID, "--override")
    assert Decision.objects.values_list("override", "verdict").get() == (True, "hold" if judged else "review")


def test_confirming_a_choice_that_is_the_verdict_makes_no_override(held):
    assert not signed(held, override=True).override


def test_deciding_closes_the_pool_and_signing_the_same_again_stores_nothing():
    project = load_case("better-average")
    assert project.items.filter(queued=True).exists()
    first = signed(project, override=True)
    assert not project.items.filter(queued=True).exists()
    assert signed(project, override=True) == first != signed(project, override=True, reason="On reflection.")
    with pytest.raises(TypeError, match="cannot be changed"):
        first.save()


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ({"reason": " \n"}, "needs a reason"),
        ({"reason": "a\0b"}, "must be text"),
        ({"by": ""}, "signer's name"),
        ({"by": "RAE"}, "Only a lead signs"),
        ({"choice": "ship", "retest": "Soon.", "override": True}, "Only a hold"),
        ({"seen": "ship"}, "changed from ship to hold"),
    ],
)
def test_a_faulty_signature_is_refused(held, said, cause):
    person(held, "rae")
    with pytest.raises(Refused, match=cause):
        signed(held, **said)


def test_signing_reveals_the_holdout_and_stops_if_that_changes_the_verdict(workbench, tmp_path):
    project, folder = with_holdout(), tmp_path / "out"
    folder.mkdir()
    command = ("decide", "small", "old", "new", "ship", *SAID, "--override", "--bundle", folder / "b.zip")
    assert "from ship to hold" in workbench(*command, status=2).err
    assert not Decision.objects.exists() and not [*folder.iterdir()] and compare(project).pool.is_open
    assert (Reveal.objects.get().by, report(project)["verdict"]) == ("lee", "hold")
    holdout = deciding.record_of(signed(project))["holdout"]
    assert (holdout["tasks"], holdout["verdict"], holdout["reveals"][0]["by"]) == (["secret-task"], "hold", "lee")
    assert holdout["measures"]["nDCG@10"]["difference"] == -1


def test_a_holdout_that_agrees_is_revealed_and_signed_in_one_step():
    record = deciding.record_of(signed(with_holdout(new="a"), "ship"))
    assert ([row["task"] for row in record["report"]["tasks"]], record["hold"]) == (["t", "secret-task"], None)


def test_an_unconfirmed_override_does_not_use_up_the_holdout():
    with pytest.raises(deciding.NeedsOverride):
        signed(with_holdout(), "hold")
    assert not Reveal.objects.exists()


def test_a_pack_that_is_all_sealed_shows_its_verdict_before_it_is_signed():
    project = with_holdout(new="a")
    put(project, "pack", "task,query,holdout\nt,reset key,yes\n")
    with pytest.raises(deciding.VerdictChanged, match="first verdict, which is ship"):
        signed(project, "ship")
    assert signed(project, "ship").verdict == "ship"


def test_nothing_is_stored_if_the_bundle_cannot_be_written(workbench, tmp_path):
    comparison = compare(with_holdout(new="a"))
    before = everything()
    for path in (tmp_path / "absent" / "b.zip", tmp_path):
        done = workbench("decide", "small", "old", "new", "ship", *SAID, "--bundle", path, status=2)
        assert str(path) in done.err and "nothing was signed" in done.err

    def full_disk(bundle):
        raise OSError("no space left")

    with pytest.raises(OSError, match="no space"):
        deciding.sign(comparison, deciding.Intent("ship", "lee", "Fine."), full_disk)
    assert everything() == before
