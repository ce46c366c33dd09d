"""Collections that other people labelled, from their files to a verdict."""

import csv

import pytest

from tests.data import public_data


def expected(folder, run):
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    return {(row["measure"], row["query"]): float(row["value"]) for row in rows if row["run"] == f"runs/{run}"}


def headline(report):
    return pytest.approx([report["measures"]["nDCG@10"][side] for side in ("baseline", "candidate")], abs=1e-6)


def test_trec_deep_learning_2019_ships_with_the_scores_that_nist_published(workbench):
    folder, runs = public_data("trec-dl-2019"), ("bm25base_p", "idst_bert_p1")
    workbench("project", "create", "dl", "--scale", "0-3")
    for kind, file in (("corpus", "passages.jsonl.gz"), ("pack", "topics.tsv"), ("judgments", "qrels.txt")):
        workbench("import", kind, "dl", folder / file)
    for run in runs:
        workbench("import", "run", "dl", folder / f"runs/{run}.run.gz", "--name", run)
    assert workbench("pool", "dl", *runs).out == "Pooled to depth 10: 0 new items, 0 in the queue.\n"
    status = workbench("status", "dl", "--json").json
    assert (status["tasks"], status["judgments"], status["items"]["settled"]) == (43, 9260, 9260)
    report = workbench("report", "dl", *runs, "--json").json
    assert (report["verdict"], headline(report)) == ("ship", [0.436364, 0.696706])
    workbench("gate", "dl", *reversed(runs), status=1)

    workbench("import", "policy", "dl", "-", stdin='gain = "linear"')
    wanted = expected(folder, runs[1])
    measures = sorted({measure for measure, _ in wanted})
    report = workbench("report", "dl", *runs, "--policy", "latest", "--json", "-m", *measures).json
    assert headline(report) == [0.505831, 0.764475]
    found = {(name, "all"): report["measures"][name]["candidate"] for name in measures}
    found |= {("nDCG@10", row["task"]): row["candidate"] for row in report["tasks"]}
    assert found == pytest.approx({key: wanted[key] for key in found}, abs=1e-6)


def test_cranfield_goes_in_from_its_beir_folder_and_has_too_few_grades_for_a_verdict(workbench):
    folder, runs = public_data("cranfield"), ("lucene-english-100", "lucene-custom-100")
    workbench("project", "create", "cran", "--scale", "0-4")
    for kind in ("corpus", "pack", "judgments"):
        workbench("import", kind, "cran", folder)
    workbench("import", "policy", "cran", "-", stdin='gain = "linear"\nthreshold = 1')
    for run in runs:
        workbench("import", "run", "cran", folder / f"runs/{run}.run.gz", "--name", run)
    status = workbench("status", "cran", "--json").json
    assert (status["documents"], status["queries"], status["judgments"]) == (1400, 225, 1837)
    report = workbench("gate", "cran", *runs, "--json", status=3).json
    assert (report["verdict"], [reason["rule"] for reason in report["reasons"]]) == ("review", ["open"])
    assert headline(report) == [expected(folder, run)["nDCG@10", "all"] for run in runs]
