import csv
import io

import pytest

from judging.connectors.rankers.base import Request
from tests.engines import library, servers
from tests.engines.library import DOCUMENTS, GRADES, QUERIES, url_of
from tests.rankers.asking import AWKWARD, docs, opened
from workbench.reach import CallFailed

METRICS = {
    "P@10": {"precision": {"k": 10, "relevant_rating_threshold": 2}},
    "R@10": {"recall": {"k": 10, "relevant_rating_threshold": 2}},
    "RR@10": {"mean_reciprocal_rank": {"k": 10, "relevant_rating_threshold": 2}},
    "DCG@10": {"dcg": {"k": 10}},
    "nDCG@10": {"dcg": {"k": 10, "normalize": True}},
    "ERR@10": {"expected_reciprocal_rank": {"k": 10, "maximum_relevance": 2}},
}


@pytest.fixture(scope="module")
def server():
    with servers.opensearch() as client:
        client.put("/docs", json={"settings": {"number_of_replicas": 0}}).raise_for_status()
        for each in DOCUMENTS:
            client.put(f"/docs/_doc/{each['id']}", json=each).raise_for_status()
        client.post("/docs/_forcemerge?max_num_segments=1").raise_for_status()
        client.post("/docs/_refresh").raise_for_status()
        yield client


def rank_eval(server, metric, queries):
    requests = [
        {
            "id": task,
            "request": {"query": query},
            "ratings": [{"_index": "docs", "_id": doc, "rating": grade} for doc, grade in GRADES[task].items()],
        }
        for task, query in queries.items()
    ]
    reply = server.post("/docs/_rank_eval", json={"requests": requests, "metric": metric}).raise_for_status().json()
    assert reply["failures"] == {}
    return reply


def score(install, folder, lists):
    """Each measure for each task, by `workbench score`."""
    qrels = [f"{task} 0 {doc} {grade}\n" for task in lists for doc, grade in GRADES[task].items()]
    run = [f"{task} Q0 {doc} {rank} {-rank} run\n" for task in lists for rank, doc in enumerate(lists[task], 1)]
    (folder / "qrels").write_text("".join(qrels))
    (folder / "run").write_text("".join(run))
    measures = [part for name in METRICS for part in ("-m", name)]
    table = install.run("score", folder / "qrels", folder / "run", *measures, "--per-query").stdout
    return {
        (row["measure"], row["query"]): float(row["value"])
        for row in csv.DictReader(io.StringIO(table), delimiter="\t")
    }


def test_captured_runs_score_as_rank_eval_scores_them_on_full_lists(server, install, tmp_path):
    library.set_up(install, tmp_path)
    grades = [f"{task},{doc},{grade}\n" for task in GRADES for doc, grade in GRADES[task].items()]
    (tmp_path / "grades.csv").write_text("task,doc,grade\n" + "".join(grades))
    install.run("import", "judgments", "docs", tmp_path / "grades.csv", "--reviewer", "random")
    settings = f'engine = "opensearch"\nurl = "{url_of(server)}"\nindex = "docs"\n'
    sides = {"baseline": 0.2, "candidate": 5}
    runs = {
        side: library.capture(install, tmp_path, side, settings + f"weights = {{ title = {weight}, text = 1 }}")
        for side, weight in sides.items()
    }
    assert runs["baseline"] != runs["candidate"]
    report = install.json("report", "docs", *sides, *(part for name in METRICS for part in ("-m", name)))
    for side, weight in sides.items():
        assert {len(hits) for hits in runs[side].values()} == {10}
        ours = score(install, tmp_path, runs[side])
        fields = [f"title^{weight}", "text"]
        queries = {task: {"multi_match": {"query": query, "fields": fields}} for task, query in QUERIES.items()}
        for name, metric in METRICS.items():
            theirs = rank_eval(server, metric, queries)
            assert report["measures"][name][side] == pytest.approx(theirs["metric_score"], abs=1e-6), name
            for task, detail in theirs["details"].items():
                assert runs[side][task] == [each["hit"]["_id"] for each in detail["hits"]]
                assert ours[name, task] == pytest.approx(detail["metric_score"], abs=1e-6), (name, task)


def test_on_a_short_list_only_precision_and_ndcg_are_higher_in_rank_eval(server, install, tmp_path):
    best = max(GRADES["t0"], key=GRADES["t0"].get)
    ours = score(install, tmp_path, {"t0": [best]})
    only_best = {"t0": {"ids": {"values": [best]}}}
    theirs = {name: rank_eval(server, metric, only_best)["metric_score"] for name, metric in METRICS.items()}
    assert {name: value for name, value in theirs.items() if abs(value - ours[name, "t0"]) > 1e-6} == {
        "P@10": 1,
        "nDCG@10": 1,
    }


def test_a_request_body_takes_reader_conditions_awkward_text_and_highlights(server):
    query = {"bool": {"must": {"match": {"text": "{{query}}"}}, "filter": [{"term": {"version": "{{version}}"}}]}}
    body = {"query": query, "highlight": {"fields": {"text": {}}}}
    with opened(
        "opensearch", url=url_of(server), index="docs", parameters=body, snippet_field="highlight.text"
    ) as engine:
        assert {int(doc) % 2 for doc in docs(engine, "backup", version="2")} == {1}
        assert {int(doc) % 2 for doc in docs(engine, "backup " + AWKWARD, depth=60)} == {0, 1}
        [hit] = engine.search(Request("backup", {}, 1)).hits
    assert "backup" in hit.snippet and "<" not in hit.snippet


@pytest.mark.parametrize(
    ("settings", "depth", "cause"),
    [
        ({"index": "nothing*"}, 10, "404"),
        ({"parameters": {"terminate_after": 1}}, 10, "ended early"),
        ({}, 10_001, "Result window is too large"),
    ],
)
def test_what_would_cut_a_list_short_is_a_failure(server, settings, depth, cause):
    given = {"url": url_of(server), "index": "docs"} | settings
    with opened("opensearch", **given) as engine, pytest.raises(CallFailed, match=cause):
        docs(engine, "backup", depth)


def test_an_unassigned_shard_is_a_failure(server):
    homeless = {"settings": {"index.routing.allocation.require._name": "no-such-node"}}
    server.put("/docs-homeless?wait_for_active_shards=0", json=homeless).raise_for_status()
    with opened("opensearch", url=url_of(server), index="docs*") as engine, pytest.raises(CallFailed, match="503"):
        docs(engine, "backup")


def test_an_index_of_several_shards_is_frozen_whole(server, install, tmp_path):
    server.put("/sharded", json={"settings": {"number_of_shards": 3, "number_of_replicas": 0}}).raise_for_status()
    for number in range(25):
        server.put(f"/sharded/_doc/{number}", json={"text": f"Page {number}"}).raise_for_status()
    server.post("/sharded/_refresh").raise_for_status()
    settings = f'source = "opensearch"\nurl = "{server.base_url}"\nindex = "sharded"\nbatch = 4\n'
    (tmp_path / "index.toml").write_text(settings)
    install.run("project", "create", "frozen")
    install.run("import", "source", "frozen", tmp_path / "index.toml")
    assert "holds 25 documents" in install.run("freeze", "frozen", "index").stdout
