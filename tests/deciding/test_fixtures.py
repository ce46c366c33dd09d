import csv
import io
import json
import random
from xml.etree import ElementTree

import pytest

from evaluation.domain.decisions.deciding import Intent, bundle_of, sign
from evaluation.domain.decisions.verifying import verify
from evaluation.portable.gating import Gate
from judging.domain.reviewing.items import synchronise
from tests.deciding.scenes import ANCHORS, AVERAGE, argued_over, contents, export, with_holdout
from tests.importing.sites import corpus, small_project
from tests.projects import compare, load_case, put, report
from workbench.accounts.projects import create_project

pytestmark = pytest.mark.django_db
OWN_TO_EACH = ("basis", "notes", "holdout", "baseline", "candidate", "summary", "reasons")


def figures(found):
    """All of a report that does not describe a run or say where it was made."""
    found = json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 12))
    tasks = [{key: row[key] for key in row if key not in ("recorded", "cause")} for row in found["tasks"]]
    reasons = [(each["rule"], each["task"]) for each in found["reasons"]]
    unordered = {"open_items": sorted(found["open_items"], key=str)}
    return {key: found[key] for key in found if key not in OWN_TO_EACH} | {"tasks": tasks, "why": reasons} | unordered


def offline_and_on_server(project, folder, run, **options):
    """Gate a run against a fixture that was exported before the server ever saw it."""
    export(project, folder / "fixture")
    (folder / "run").write_text(run)
    offline = Gate(folder / "fixture").judge_file(
        folder / "run", missing_is_empty=options.get("missing_is_empty", False)
    )
    put(project, "run", run, name="candidate", **options)
    return figures(offline.report), figures(report(project, "old", "candidate"))


@pytest.mark.parametrize(("run", "verdict"), [("new", "ship"), ("risky", "hold"), ("old", "ship")])
def test_urls_are_matched_and_scored_as_on_the_server(tmp_path, run, verdict):
    project = load_case("anchors", runs=["old"], judged=True)
    offline, server = offline_and_on_server(project, tmp_path, (ANCHORS / f"{run}.csv").read_text())
    assert offline == server and offline["verdict"] == verdict


@pytest.mark.parametrize("seed", range(12))
def test_a_random_project_has_the_same_report_on_the_server_in_ci_and_in_its_bundle(tmp_path, seed):
    chance, docs = random.Random(seed), "abcdefgh"
    project = create_project("random", reviews=1 + (seed % 4 == 3))
    asked = [("t", "one"), ("t", "uno"), ("u", "two"), ("v", "two"), ("w", "three")]
    pack = "task,query,role,critical\nt,one,,yes\nt,uno,,\nu,two,admin,\nv,two,guest,\nw,three,,\n"
    put(project, "corpus", corpus(**{doc: doc for doc in docs}), name="first")
    put(project, "pack", pack)
    put(project, "policy", f'headline = "nDCG@3"\nwindow = 3\nunjudged = "{chance.choice(["zero", "condensed"])}"')
    rows = [
        f"{task},{doc},{chance.randrange(3)},{name},{'yes' * (chance.random() < 0.04)},Why\n"
        for name, share in (("ann", 1 if seed % 2 else 0.8), ("bob", 0.15))
        for task in "tuvw"
        for doc in docs + "z"
        if chance.random() < share
    ]
    put(project, "judgments", "task,doc,grade,reviewer,risk,reason\n" + "".join(rows))
    if seed % 3:  # One page changes and one is removed.
        put(project, "corpus", corpus(**{doc: doc for doc in docs[:-1]} | {"g": "changed"}), name="second")
    snapshot = "first" if seed % 3 == 2 else "latest"

    def run(requests):
        results = ((*request, doc) for request in requests for doc in chance.choices(docs + "z", k=4))
        cells = ((task, query, *(("", f"/{doc}") if doc in "ahg" else (doc, ""))) for task, query, doc in results)
        return "task,query,doc,url\n" + "".join(",".join(each) + "\n" for each in cells)

    put(project, "run", run(asked), name="old", snapshot=snapshot)
    options = {"snapshot": snapshot, "missing_is_empty": seed < 6}
    offline, server = offline_and_on_server(project, tmp_path, run(asked[: 4 + seed % 2]), **options)
    assert offline == server
    decision = sign(compare(project, "old", "candidate"), Intent("hold", "lee", "At random.", override=True))
    assert verify("b.zip", io.BytesIO(bundle_of(decision))).noise == []


def test_a_project_with_no_snapshot_gates_a_trec_run(tmp_path):
    project = small_project("")
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,0\n")
    offline, server = offline_and_on_server(project, tmp_path, "t Q0 a 1 1.0 x\nt Q0 b 2 2.0 x\n")
    assert offline == server and offline["measures"]["nDCG@10"]["candidate"] == pytest.approx(0.63093)


def test_ignored_anchors_and_equivalent_urls_travel_with_the_fixture(tmp_path):
    project = small_project()
    project.ignore_anchors, project.equivalent_urls = True, [["https://docs.example.org", "https://stage.example.org"]]
    project.save()
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,0\n")
    offline, server = offline_and_on_server(project, tmp_path, "query,url\nreset key,https://stage.example.org/a#top\n")
    assert offline == server and offline["verdict"] == "ship"


def test_a_fixture_holds_nothing_of_the_holdout_but_its_count(tmp_path, workbench):
    project, folder = with_holdout(), tmp_path / "fixture"
    workbench("export", "fixture", "small", "old", folder, "--corpus")
    before = contents(folder)
    assert b"secret" not in b"".join(before.values()) and json.loads(before["fixture.json"])["holdout_tasks"] == 1
    put(project, "judgments", "task,doc,grade\nsecret-task,a,0\nsecret-task,c,2\n")
    assert contents(export(project, folder, corpus=True)) == before
    (tmp_path / "run.csv").write_text("query,doc\nreset key,a\nsecret query,b\n")
    done = workbench("gate", "--fixture", folder, tmp_path / "run.csv")
    assert "The holdout was not checked" in done.out and "secret" not in done.out + done.err


def test_exporting_again_gives_the_same_bytes_whatever_has_been_pooled_since(tmp_path):
    project = argued_over()
    before = contents(export(project, tmp_path))
    put(project, "run", "query,doc\nE401,delete\n", name="other")
    compare(project, "old", "other")
    assert contents(export(project, tmp_path)) == before


def test_a_new_export_removes_its_own_files_that_no_longer_apply_and_no_others(tmp_path, workbench):
    project = small_project()
    (tmp_path / "notes.md").write_text("Mine.")
    assert "corpus.jsonl" in contents(export(project, tmp_path, corpus=True))
    assert "corpus.jsonl" not in contents(export(project, tmp_path))
    (tmp_path / "corpus.jsonl").write_text("Mine too.")
    assert "not part of a fixture" in workbench("export", "fixture", "small", "old", tmp_path, "--corpus", status=2).err
    after = contents(export(project, tmp_path))
    assert (after["notes.md"], after["corpus.jsonl"]) == (b"Mine.", b"Mine too.")


def test_the_gate_needs_no_data_folder_and_writes_junit_and_markdown(tmp_path, install):
    folder = export(load_case("better-average", judged=True), tmp_path / "fixture")
    outputs = ("--junit", tmp_path / "out/gate.xml", "--markdown", tmp_path / "gate.md")
    done = install.run("gate", "--fixture", folder, AVERAGE / "new.csv", *outputs, "--json", status=1)
    assert json.loads(done.stdout)["measures"]["RR@3"]["difference"] == pytest.approx(1 / 12)
    assert not install.home.exists() and (tmp_path / "gate.md").read_text().startswith("## Hold")
    suite = ElementTree.parse(tmp_path / "out/gate.xml").find("testsuite")
    assert [case.get("name") for case in suite.findall("testcase[failure]")] == ["critical"]
    assert suite.get("failures") == "1" and "'leak'" in suite.find("*/failure").text


def test_the_ordinary_gate_writes_junit_in_which_text_stays_text(tmp_path, workbench):
    project = small_project(pack=corpus({"task": "t", "query": "reset key"}, {"task": "u", "query": "<a>&]]>\x01"}))
    put(project, "run", "query,doc\nreset key,a\n", name="new")
    workbench("gate", "small", "old", "new", "--junit", tmp_path / "gate.xml", status=3)
    failures = ElementTree.parse(tmp_path / "gate.xml").findall(".//failure")
    assert [each.get("type") for each in failures] == ["review"] * 2 and "<a>&]]>" in failures[1].text


def test_changed_content_in_todays_corpus_is_stale_and_a_changed_menu_is_not(tmp_path, workbench):
    folder = export(load_case("anchors", judged=True), tmp_path, corpus=True)
    command = ("gate", "--fixture", folder, ANCHORS / "new.csv", "--json", "--corpus")
    assert workbench(*command, folder / "corpus.jsonl").json["open"]["stale"] == 0
    found = workbench(*command, ANCHORS / "corpus-later.jsonl", status=3).json
    assert found["open"]["stale"] == 1 and "'secrets'" in found["notes"][1]
    assert "none of its documents" in workbench(*command, AVERAGE / "corpus.jsonl", status=2).err


def test_a_document_that_todays_corpus_lacks_leaves_the_ideal(tmp_path, workbench):
    project = small_project(pooled=["a"])
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,c,2\n")
    (tmp_path / "run.csv").write_text("query,doc\nreset key,a\n")
    (tmp_path / "today.jsonl").write_text(corpus(a="Alpha", b="Beta"))
    command = ("gate", "--fixture", export(project, tmp_path / "fixture"), tmp_path / "run.csv", "--json")
    assert workbench(*command).json["measures"]["nDCG@10"]["candidate"] == pytest.approx(1 / 1.63093)
    assert workbench(*command, "--corpus", tmp_path / "today.jsonl").json["measures"]["nDCG@10"]["candidate"] == 1


def test_unjudged_results_import_back_as_grades_or_into_the_queue(tmp_path, workbench):
    project, listed = small_project(pooled=["a"]), tmp_path / "unjudged.csv"
    put(project, "judgments", "task,doc,grade\nt,a,2\n")
    (tmp_path / "run.csv").write_text("query,doc,url\nreset key,a,\nreset key,,/c#x\nreset key,=b,\nreset key,b,\n")
    command = ("gate", "--fixture", export(project, tmp_path / "fixture"), tmp_path / "run.csv")
    workbench(*command, "--unjudged", listed, status=3)
    rows = list(csv.DictReader(listed.read_text().splitlines()))
    assert [(row["doc"], row["anchor"]) for row in rows] == [("'=b", ""), ("b", ""), ("c", "x")]
    rows[1]["grade"] = "1"
    with listed.open("w") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    assert "Put in the queue: 2 results" in workbench("import", "judgments", "small", listed).out
    assert "queue" not in workbench("import", "judgments", "small", listed).out
    synchronise(project)
    assert {str(item.destination) for item in project.items.filter(queued=True, wanted=1)} == {"=b", "c#x"}
    put(project, "judgments", "task,doc,anchor,grade\nt,'=b,,0\nt,c,x,0\n")
    export(project, tmp_path / "fixture")
    assert workbench(*command).out.startswith("SHIP")


def test_an_ordinary_blank_grade_queues_nothing():
    project = small_project(pooled=())
    put(project, "judgments", "task,doc,grade,to_judge\nt,a,,\nt,b,,no\n")
    assert not project.items.exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("grades.jsonl", '"grade": 2', '"grade": 7', "grades.jsonl, line 3: the grade 7 is not on the scale"),
        ("grades.jsonl", '"grade": 2', '"grade": "2"', "line 3: 'grade' is not a whole number"),
        ("pack.jsonl", '{"task": "v1"', '<<<<<<< HEAD\n{"task": "v1"', "pack.jsonl, line 3: the JSON is not valid"),
        ("baseline.jsonl", '"install cli"', '"other"', "baseline.jsonl, line 1: 'other' is not a query"),
        ("policy.toml", "window", "widow", "policy.toml: A policy has no key 'widow'"),
        ("fixture.json", '"version": 1', '"version": 9', "fixture.json: its format is version 9"),
    ],
)
def test_a_damaged_fixture_is_an_error_that_names_the_place(tmp_path, workbench, name, old, new, cause):
    file = export(load_case("better-average", judged=True), tmp_path) / name
    file.write_text(file.read_text().replace(old, new))
    assert cause in workbench("gate", "--fixture", tmp_path, AVERAGE / "new.csv", status=2).err


def test_a_run_with_other_ids_is_refused_as_an_import_refuses_it(tmp_path, workbench):
    folder = export(small_project(), tmp_path / "fixture")
    (tmp_path / "run.csv").write_text("query,doc\nreset key,17\n")
    assert "run.csv: none of its results" in workbench("gate", "--fixture", folder, tmp_path / "run.csv", status=2).err
