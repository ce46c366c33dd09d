import pytest

from judging.domain.imports import previews
from tests.api.scripts import GRADES
from workbench.jobs import running


def test_a_dry_run_says_what_the_import_would_and_stores_nothing(lead):
    tried = lead.upload("judgments", GRADES, dry_run="true")
    assert lead.get("/status")["judgments"] == 0 and "dry run" in tried["summary"]
    assert tried["summary"].endswith(lead.upload("judgments", GRADES)["summary"])
    assert lead.get("/status")["judgments"] > 0


def test_a_file_with_a_fault_names_its_line_and_options_can_mend_it(lead):
    sheet = "task,Thing,grade\ninstall,install,100"
    columns = '{"Thing": "doc"}'
    assert "100" in lead.upload("judgments", sheet, 400, columns=columns)["message"]
    assert "columns" in lead.upload("judgments", sheet, 422, columns="[1]")["message"]
    lead.upload("judgments", sheet, columns=columns, mapping="100=2")
    assert lead.get("/status")["items"]["settled"] == 1


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_large_file_is_imported_by_a_job(project, lead, monkeypatch, dry_run):
    monkeypatch.setattr(previews, "LARGE", 10)
    job = lead.upload("judgments", GRADES, 202, dry_run=dry_run)
    running.run(job["id"])
    assert lead.get(f"/jobs/{job['id']}")["state"] == "done" and not project.uploads.exists()
    assert (lead.get("/status")["judgments"] == 0) == dry_run


def test_changing_a_graded_tasks_conditions_asks_first_and_keeps_what_is_left_out(lead):
    lead.upload("judgments", GRADES)
    change = {"tasks": [{"task": "install", "queries": ["install  cli"], "role": "admin"}]}
    assert lead.send("/tasks", change, 409)["error"] == "grades_at_stake"
    lead.send("/tasks", change | {"grades": "keep"})
    task = lead.get("/tasks")["results"][0]
    assert (task["queries"], task["role"], task["acceptance"][:10]) == (["install cli"], "admin", "A new user")
    assert [pack["by"] for pack in lead.all_of("/packs", limit=1)] == ["", "lena"]


def test_a_run_sent_as_json_reads_back_with_no_results_apart_from_no_list(lead):
    results = [{"doc": "install", "snippet": "Über"}, {"doc": "007"}]
    lists = [{"query": "install cli", "results": results}, {"task": "invoice", "results": []}]
    assert "incomplete" in str(lead.send("/runs", {"name": "mine", "lists": lists, "settings": {"k": 1}})["notes"])
    run = lead.get("/runs")["results"][-1]
    assert (run["reference"], run["settings"]) == ("mine@1", {"k": 1})
    first, second, *rest = (task["queries"][0]["results"] for task in lead.all_of(f"/runs/{run['id']}/lists", limit=2))
    assert [(hit["doc"], hit["snippet"]) for hit in first] == [("install", "Über"), ("007", "")]
    assert second == [] and rest and not any(each is not None for each in rest)
    nameless = {"name": "bad", "lists": [{"query": "install cli", "results": [{}]}]}
    misspelt = {"name": "bad", "lists": [{"query": "install cli", "results": [{"doc": "a", "anker": "b"}]}]}
    assert "lists.0.results.0.anker" in lead.send("/runs", misspelt, 422)["message"]
    assert "needs a doc" in lead.send("/runs", nameless, 422)["message"]


def test_a_saved_ranker_is_captured_by_a_job_that_can_be_cancelled_and_retried(project, lead):
    lead.send("/rankers", {"name": "fts", "engine": "sqlite-fts5"})
    job = f"/jobs/{lead.send('/captures', {'rankers': ['fts'], 'name': 'tonight'}, 202)['id']}"
    assert lead.send(f"{job}/cancel")["state"] == "cancelled"
    running.run(lead.send(f"{job}/retry")["id"])
    assert (lead.get(job)["state"], lead.get("/runs")["results"][-1]["name"]) == ("done", "tonight")
    assert not project.rankers.get().by_operator


def test_a_ranker_cannot_run_python_and_its_secret_is_never_sent_back(lead):
    python = {"name": "own", "engine": "python", "settings": {"function": "tests.nothing:search"}}
    assert "command line" in lead.send("/rankers", python, 400)["message"]
    settings = {"url": "http://127.0.0.1:9", "index": "docs"}  # Saved, and never called.
    saved = lead.send("/rankers", {"name": "m", "engine": "meilisearch", "settings": settings, "secret": "hush"})
    assert "hush" not in str([saved, lead.get("/rankers")])


def test_closing_a_pool_empties_the_queue(lead):
    [pool] = lead.get("/pools")["results"]
    assert lead.get("/queue")["left"] > 0
    lead.send(f"/pools/{pool['id']}", {"is_open": False}, method="patch")
    assert lead.get("/queue")["left"] == 0


def test_an_import_is_listed_and_can_be_withdrawn(lead):
    lead.upload("judgments", GRADES)
    last = lead.get("/imports")["results"][-1]
    lead.send(f"/imports/{last['id']}/withdraw")
    assert (last["by"], lead.get("/status")["judgments"]) == ("lena", 0)
