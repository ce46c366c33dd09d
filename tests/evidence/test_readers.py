"""Sampled lists, clicks against the grades, and observations."""

import json
from datetime import timedelta
from unittest import mock

import pytest
from django.db import transaction
from django.utils import timezone
from scipy import stats

from evaluation.domain.evidence import clicks, list_samples, observing
from evaluation.domain.evidence.log_matching import places_of
from evaluation.domain.evidence.traffic import traffic
from evaluation.domain.evidence.traffic_notes import add_note
from judging.domain.reviewing.queue import next_items, open_to
from judging.models import Judgment, Ruling
from tests.deciding.scenes import members, signed
from tests.evidence.scenes import DAY, HOLDOUT, add_log, launch, searches
from tests.projects import grade, item_of, load_case, person, pool, put, report
from tests.routes import with_token
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
AGAINST = [("install cli", "cli-news", "install", 900), ("leaked access key", "key-names", "revoke", 20)]
SHOWN = [("install cli", ["cli-news", "install"]), ("download invoice", ["pricing", "keys", "tax"])]


@pytest.fixture
def project():
    return load_case("better-average", judged=True)


def outcome(project, **choices):
    return list_samples.outcomes(project, [list_samples.draw(project, by="lead", **choices)])[0]


def test_no_click_or_observation_changes_a_grade_or_a_verdict(project, signed_in):
    first = signed(project)
    lead, moment = signed_in(person(project, "lead", Role.LEAD)), timezone.now() + timedelta(1)

    def everything():
        with mock.patch("django.utils.timezone.now", return_value=moment), transaction.atomic():
            bundle = members(signed(project, retest="Again."))
            transaction.set_rollback(True)
        project.refresh_from_db()
        states = list(project.items.order_by("id").values())
        said = [list(model.objects.order_by("id").values()) for model in (Judgment, Ruling)]
        return report(project), states, said, project.revision, bundle, members(first)

    before = everything()
    add_log(project, launch(), preferences=AGAINST, shown=SHOWN)
    add_note(project, kind="launch", day=str(DAY), text="Live", by="lead", decision=first.pk)
    for task in project.tasks.all():
        seen = observing.observe(task, found=False, completed=False, by="lead")
        observing.observe(task, found=True, recognised=True, completed=True, by="lead")
    observing.strike(project, seen.pk, reason="Wrong task.", by="lead")
    assert len(clicks.contradictions(project)) == 2 and traffic(project, first)["all"]["clicks"]["finding"] == "higher"
    for page in ("online/", f"decisions/{first.pk}/online/", "disputes/clicks/"):
        assert lead.get(f"/p/case/{page}").status_code == 200
    assert everything() == before
    # A sample adds items for people to grade, and no more.
    assert outcome(project)["open"]
    assert report(project) == before[0] and project.revision == before[3]
    assert list(project.items.order_by("id").values("pk", "grade", "state"))[: len(before[1])] == [
        {"pk": item["id"], "grade": item["grade"], "state": item["state"]} for item in before[1]
    ]


def test_a_sample_follows_the_searches_that_found_something_and_is_judged_blind(project):
    put(project, "pack", HOLDOUT)
    rows = [searches("install cli", 1, 900, empty=600), searches("download invoice", 1, 100)]
    rows += [searches("close account", 1, 500), searches("not a task", 1, 100)]
    add_log(project, rows, shown=[*SHOWN, ("close account", ["keys"]), ("not a task", ["keys"])])
    found = outcome(project, size=2000)
    assert found["acceptable"] + found["open"] == 2000 and found["share_of_log"] == 0.8
    assert found["acceptable"] / 2000 == pytest.approx(0.75, abs=0.03) and found["interval"][1] == 1
    assert outcome(project, size=2000) == found and outcome(project, size=2000, seed=2)["open"] != found["open"]
    reviewer = person(project, "reviewer")
    [item] = next_items(reviewer, most=10)
    assert item == item_of(project, "invoice", "keys")
    grade(reviewer, item, 1)
    done = outcome(project, size=2000)
    assert done["failures"] == [{"task": "invoice", "query": "download invoice", "searches": found["open"]}]
    wilson = stats.binomtest(found["acceptable"], 2000).proportion_ci(method="wilson")
    assert (done["open"], done["interval"]) == (0, pytest.approx(wilson))
    assert outcome(project, depth=1)["acceptable"] == 0
    put(project, "pack", "task,query,holdout\ninvoice,download invoice,yes")
    [later] = list_samples.outcomes(project, [list_samples.samples_of(project).get(pk=done["id"])])
    assert (later["failures"], later["left_out"]) == ([], found["open"])


def test_a_sample_that_cannot_be_drawn_says_why_and_stores_nothing(project):
    def refused(words, **choices):
        with pytest.raises(Refused, match=words):
            outcome(project, **choices)

    refused("No log says")
    add_log(project, [searches("other", 1, 5)], shown=[("other", ["keys"])])
    refused("Make tasks")
    add_log(project, [searches("install cli", 1, 5)], shown=[("install cli", ["sku-1", "sku-2"])])
    refused("different kinds")
    refused("size must be", size=0)
    refused("Import 999 is not", log=999)
    assert not list_samples.samples_of(project) and not project.destination_set.filter(doc="sku-1")


@pytest.mark.parametrize(
    ("preferences", "clicked", "listed"),
    [
        ([("cli-news", "install", 3), ("cli-news", "install", 2), ("install", "cli-news", 2)], 50, [5]),
        ([("cli-news", "install", 4)], 4, []),
        ([("cli-news", "install", 5)], 51, []),
        ([("cli-news", "install", 5), ("install", "cli-news", 3)], 8, []),
        ([("install", "cli-news", 50), ("unjudged", "install", 50), ("cli-news", "unjudged", 50)], 50, []),
    ],
)
def test_only_a_frequent_choice_of_a_lower_grade_is_listed(project, preferences, clicked, listed):
    rows = [searches("INSTALL cli", 1, 100, clicked=clicked)]
    add_log(project, rows, preferences=[("INSTALL cli", *each) for each in preferences])
    add_log(project, [searches("install cli", 2, 1000, clicked=1000)])  # It does not say what was passed over.
    assert [each.times for each in clicks.contradictions(project)] == listed


def test_clicks_are_matched_by_url_and_whoever_sees_the_grades_is_not_offered_the_items(signed_in):
    project = create_project("case", reviews=2)
    put(project, "corpus", "\n".join(json.dumps({"id": d, "url": f"https://x.org/{d}", "text": d}) for d in "abc"))
    put(project, "pack", "task,query,holdout\nt,q,\nsecret,s,yes")
    put(
        project,
        "run",
        "query,rank,doc\n" + "\n".join(f"{q},{n},{d}" for q in "qs" for n, d in enumerate("abc", 1)),
        name="r",
    )
    pool(project, "r")
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,0\nt,c,1\nsecret,a,2\nsecret,b,0")
    preferences = [(query, "https://X.org/b/?utm_source=s", "/a", 7) for query in "qs"]
    add_log(project, [searches(query, 1, 9, clicked=9) for query in "qs"], preferences=preferences)
    editor = person(project, "editor", Role.EDITOR)  # What was passed over stood higher, which they must not learn.
    assert signed_in(editor).get("/p/case/disputes/clicks/").status_code == 403
    assert with_token(editor.member.user).get("/api/v1/projects/case/clicks").status_code == 403
    assert "/clicks/" not in signed_in(editor).get("/p/case/disputes/").text
    lead, script = (person(project, name, Role.LEAD) for name in ("lead", "script"))
    page = signed_in(lead).get("/p/case/disputes/clicks/").text
    assert item_of(project, "t", "b").key in page and item_of(project, "secret", "b").key not in page
    [row] = with_token(script.member.user).get("/api/v1/projects/case/clicks").json()["results"]
    assert row.keys() == {"task", "chosen", "passed", "times", "opposite", "shared"}
    assert (row["chosen"]["doc"], row["passed"]["grade"], row["times"]) == ("b", 2, 7)
    for each in (lead, script):
        assert [item.destination.doc for item in open_to(each).filter(task__case_id="t")] == ["c"]


def test_an_id_is_exact_text_before_it_is_an_address_or_has_an_anchor():
    project = create_project("case")
    put(project, "corpus", "id,url,text\nC#,,a\nC,https://x.org/c,b\n/c,,c\n")
    places = places_of(project, ["C#", "C#setup", "/c", "https://x.org/c#top", "F#minor", "x" * 3000])
    assert {name: place[:2] for name, place in places.items()} == {
        "C#": ("C#", ""),
        "C#setup": ("C", "setup"),
        "/c": ("/c", ""),
        "https://x.org/c#top": ("C", "top"),
        "F#minor": ("F#minor", ""),
    }


def test_observations_are_kept_for_good_and_count_until_struck_or_the_conditions_change(project):
    task = project.tasks.get(case_id="leak")
    observing.observe(task, found=True, recognised=False, completed=False, by="a")
    observing.observe(task, found=True, by="a")
    wrong = observing.observe(task, completed=True, notes="Jo Bloggs did it.", by="a")
    observing.strike(project, wrong.pk, reason="It names the reader.", by="b")
    counts = {"found": {"did": 2, "of": 2}, "recognised": {"did": 0, "of": 1}, "completed": {"did": 0, "of": 1}}
    assert observing.tally(task) == counts
    assert "Bloggs" not in str([*map(observing.described, observing.observations_of(task))])
    for change in (wrong.save, wrong.delete):
        with pytest.raises(TypeError):
            change()
    for bad in ({}, {"found": False, "recognised": True}, {"found": True, "day": "2199-01-01"}):
        with pytest.raises(Refused):
            observing.observe(task, **bad, by="a")
    with pytest.raises(Refused, match="no observation"):
        observing.strike(create_project("other"), wrong.pk, reason="Mine.", by="c")
    put(project, "pack", "task,query,acceptance\nleak,leaked access key,Something else.", grades="regrade")
    task.refresh_from_db()
    assert (observing.tally(task)["found"]["of"], task.observations.count()) == (0, 3)
