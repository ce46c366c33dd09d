import json
import time
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from evaluation.domain import tuning
from judging.domain.captures import capturing
from judging.domain.captures.indexing import frozen
from judging.models import RawHits
from tests.capturing.shop import PRODUCTS, SECRET, broken
from tests.mocks import Response
from tests.projects import item_of, put, report
from workbench.accounts.projects import create_project
from workbench.errors import Refused
from workbench.jobs import running
from workbench.jobs.models import Step

pytestmark = pytest.mark.django_db
PACK = "task,query,role,holdout\nhot,tea,,\nboil,water,guest,\nnone,soup,,"


@pytest.fixture
def project(shop):
    made = create_project("case")
    put(made, "pack", PACK)
    put(made, "ranker", shop.file())
    return made


def freeze(project):
    put(project, "corpus", "id,title,text\n" + "\n".join(f"{name},{name},{text}" for name, text in PRODUCTS.items()))


def captured(project, *names, **options):
    wanted = [capturing.Wanted(project.rankers.get(name=name).pk, name) for name in names or ["shop"]]
    return running.run_now(project, capturing.capture, capturing.plan(project, wanted, **options), title="Capture")


def lists_of(run):
    raw = RawHits.objects.filter(ranked_list__run=run)
    return {each.query: [hit[0] for hit in each.hits] for each in raw}


def test_a_capture_stores_every_list_with_its_settings_and_latency(project, shop):
    assert captured(project).state == "done"
    run = project.runs.get()
    assert lists_of(run) == {"tea": ["mug", "pot"], "water": ["kettle"], "soup": []}
    assert run.settings["engine"] == "json" and 0 < run.observed["latency"]["median"] <= run.observed["latency"]["p95"]
    assert [each.params["role"] for each in shop.received if each.params["q"] == ["water"]] == [["guest"]]
    assert not Step.objects.exists()


def test_a_failed_query_has_no_list_and_a_retry_asks_only_for_it(project, shop):
    shop.trouble = {"water": broken, "tea": [Response(status=503), Response(status=429, headers={"Retry-After": 0})]}
    job = captured(project)
    assert lists_of(project.runs.get()) == {"tea": ["mug", "pot"], "soup": []}
    assert [reason["rule"] for reason in report(project, "shop", "shop")["reasons"]] == ["open", "incomplete"]
    assert SECRET not in job.steps.get(failed=True).value
    shop.trouble = {}
    running.retry_now(job)
    assert shop.asked == {"tea": 3, "water": 2, "soup": 1}
    assert lists_of(project.runs.get(version=2)) == {"tea": ["mug", "pot"], "water": ["kettle"], "soup": []}


def test_an_engine_that_answers_nothing_stores_no_run(project, shop):
    shop.reply = broken
    job = captured(project)
    assert job.state == "failed" and "403" in job.summary and SECRET not in job.summary
    assert not project.runs.exists()


def test_calls_overlap_but_keep_to_the_rate(project, shop):
    times = []
    put(project, "pack", "query\n" + "\n".join(f"tea {n}" for n in range(9)))
    put(project, "ranker", shop.file(per_second=20, at_once=4))
    shop.reply = lambda received: (times.append(time.monotonic()), time.sleep(0.2), shop.answer(received))[-1]
    began = time.monotonic()
    captured(project)
    assert all(at - began >= place / 20 for place, at in enumerate(sorted(times)))
    assert min(later - earlier for earlier, later in pairwise(times)) < 0.2


def test_the_server_calls_a_private_address_only_when_the_operator_allows_it(project, shop, monkeypatch):
    job = running.start(
        project,
        capturing.capture,
        capturing.plan(project, [capturing.Wanted(project.rankers.get().pk, "r")]),
        title="t",
    )
    monkeypatch.delenv("WORKBENCH_ALLOW_PRIVATE", raising=False)
    running.run(job.pk)
    job.refresh_from_db()
    assert "private network" in job.summary and not shop.received
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    running.run(running.retry(job).pk)
    assert project.runs.get().name == "r"


def test_the_report_says_when_the_engine_holds_other_content_and_how_the_settings_differ(project, shop):
    freeze(project)
    captured(project)
    shop.products["pot"] = "Brews bagged tea."
    put(project, "ranker", shop.file("deeper", depth=50))
    captured(project, "deeper")
    found = report(project, "shop", "deeper")
    [note] = found["notes"]
    assert "run 'deeper'" in note and "1 of 3 documents, such as 'pot'" in note
    changed = [row for row in found["settings"] if row["differs"]]
    assert changed == [{"setting": "depth", "baseline": "20", "candidate": "50", "differs": True}]
    assert SECRET not in json.dumps(found)


def test_a_project_with_no_corpus_freezes_what_its_engines_return(project, shop):
    put(project, "ranker", shop.file("shallow", depth=1))
    captured(project, "shallow", "shop", freeze=True)
    snapshot = project.snapshots.get()
    assert dict(snapshot.entries.values_list("doc", "document__text")) == PRODUCTS
    assert report(project, "shallow", "shop")["not_in_snapshot"] == 0
    del shop.products["pot"]
    shop.products["mug"] = "Holds cold tea."
    captured(project, "shop", freeze=True)
    assert dict(project.snapshots.last().entries.values_list("doc", "document__text")) == PRODUCTS | shop.products


def test_a_holdout_query_is_captured_and_never_named(project, shop):
    put(project, "pack", "task,query,holdout\nsealed,kettle lid,yes")
    shop.trouble = {"kettle lid": [Response("Cannot parse kettle lid", 400)]}
    job = captured(project)
    assert shop.asked["kettle lid"] == 1
    assert "kettle lid" not in str([job.notes, *job.steps.filter(failed=True).values()])


def test_a_schedule_starts_one_capture_when_it_is_due(project, shop):
    put(project, "ranker", shop.file(every_hours=24))
    capturing.start_due()
    assert not project.jobs.exists()
    project.rankers.update(due_at=timezone.now())
    capturing.start_due()
    capturing.start_due()
    assert project.jobs.get().title == "Capture shop"
    assert project.rankers.get().due_at > timezone.now() + timedelta(hours=23)


def test_a_credential_is_forgotten_when_the_address_changes(project, shop):
    without = "\n".join(line for line in shop.file().splitlines() if not line.startswith("secret"))
    put(project, "ranker", without.replace("/?q=", "/v2?q="))
    assert project.rankers.get().secret == SECRET
    assert "forgotten" in put(project, "ranker", without.replace("127.0.0.1", "localhost")).notes[0]
    assert project.rankers.get().secret == ""


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('engine = "sqlite"', "There is no engine 'sqlite'"),
        ('engine = "sqlite-fts5"\nwieghts = {}', "Did you mean weights"),
        ('engine = "sqlite-fts5"\ndepth = 0', "depth: "),
        ('engine = "sqlite-fts5"\nsecret_env = "NO_SUCH_VARIABLE_SET"', "is not set"),
    ],
)
def test_a_bad_ranker_file_names_its_fault(project, text, problem):
    with pytest.raises(Refused, match=f"ranker.txt: .*{problem}"):
        put(project, "ranker", text)


def test_a_page_is_indexed_by_its_sections_each_with_its_own_text():
    project = create_project("case")
    html = (
        "<h1 id=top>Keys</h1><p>Lead.</p><section id=a><h2>Make</h2><p>One.</p><h3 id=b>Name</h3><p>Two.</p></section>"
    )
    put(project, "corpus", json.dumps({"id": "keys", "html": html}))
    sections = [each[1:4] for each in frozen(project.snapshots.get(), by_section=True).sections()]
    assert sections == [("", "Keys", "Lead."), ("a", "Make", "One."), ("b", "Name", "Two.")]


def test_a_grid_is_scored_without_the_holdout_and_pools_only_when_asked():
    project = create_project("case")
    filler = "\n".join(f"f{n},Other,Nothing here." for n in range(6))
    put(project, "corpus", f"id,title,text\ntitled,Tea,All about a drink.\nwordy,Drinks,Tea tea tea.\n{filler}")
    put(project, "pack", "task,query,holdout\nopen,tea,\nsealed,nothing,yes")
    put(project, "policy", 'headline = "RR@3"\nwindow = 3')
    put(project, "judgments", "task,doc,grade\nopen,titled,2")
    put(project, "ranker", 'name = "fts"\nengine = "sqlite-fts5"\nweights = { title = 1.0, text = 1.0 }')
    trial, arguments = tuning.begin_trial(project.rankers.get(), {"title": [1, 20]})
    running.run_now(project, capturing.capture, arguments, title="Try")
    found = tuning.results(trial)
    assert [(each["weights"]["title"], each["score"], each["unjudged"]) for each in found["variants"]] == [
        (20, 1, 1),
        (1, 0.5, 1),
    ]
    assert (found["tasks"], found["holdout"], project.pools.count()) == (1, 1, 0)
    tuning.pool_variants(trial)
    assert item_of(project, "open", "wordy").queued


def test_an_interrupted_capture_is_not_finished_on_top_of_a_later_one(project):
    arguments = capturing.plan(project, [capturing.Wanted(project.rankers.get().pk, "shop")])
    old = running.start(project, capturing.capture, arguments, title="Capture")
    running.cancel(old)
    captured(project)
    old.refresh_from_db()
    running.retry_now(old)
    assert "has been stored since" in old.summary and project.runs.count() == 1


def test_a_retry_that_gains_nothing_or_cannot_reach_the_engine_stores_no_run(project, shop, monkeypatch):
    monkeypatch.delenv("WORKBENCH_ALLOW_PRIVATE", raising=False)
    shop.trouble = {"water": broken}
    job = captured(project)
    running.retry_now(job)
    running.run(running.retry(job).pk)
    job.refresh_from_db()
    assert (job.state, project.runs.count()) == ("failed", 1) and f"--retry {job.pk}" in job.summary


def test_freezing_hits_keeps_earlier_sections_and_every_passage_and_spares_a_real_corpus(project, shop):
    def replying(*sections):
        shop.reply = {
            "results": [{"id": "p", "url": f"https://example.org/p#{name}", "text": name} for name in sections]
        }
        captured(project, freeze=True)
        return project.snapshots.last().entries.get().document.text

    assert replying("a", "b") == replying("a") == "a b" and project.snapshots.count() == 1
    shop.reply = lambda received: {"results": [{"id": "q", "text": received.params["q"][0]}]}
    captured(project, freeze=True)
    assert project.snapshots.last().entries.get(doc="q").document.text.split() == ["soup", "tea", "water"]
    freeze_over = "id,text\np,The real page"
    put(project, "corpus", freeze_over)
    with pytest.raises(Refused, match="a corpus of its own"):
        captured(project, freeze=True)
