"""What only a process of its own can show."""

import csv
import os

import pytest

from tests.data import CASES, public_data
from tests.install import Install, new_database

FOLDER = CASES / "better-average"


def test_files_go_in_and_the_gate_exits_3_for_review_1_for_hold_0_for_ship_and_2_for_an_error(any_install):
    run = any_install.run
    run("project", "create", "p")
    for kind, file in (("corpus", "corpus.jsonl"), ("pack", "pack.csv"), ("policy", "policy.toml")):
        run("import", kind, "p", FOLDER / file)
    for name in ("old", "new"):
        run("import", "run", "p", FOLDER / f"{name}.csv", "--name", name)
    assert run("gate", "p", "old", "new", status=3).stdout.startswith("REVIEW")
    run("import", "judgments", "p", FOLDER / "judgments.csv")
    assert run("gate", "p", "old", "new", status=1).stdout.startswith("HOLD")
    assert run("gate", "p", "old", "old", status=0).stdout.startswith("SHIP")
    assert len(run("export", "judgments", "p").stdout.splitlines()) == 1 + 13
    assert run("gate", "p", "old", "absent", status=2).stderr.startswith("workbench: There is no run")


def test_score_gives_trec_evals_values_and_needs_no_database(install):
    folder = public_data("cranfield")
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    wanted = {(f"{folder / row['run']}.run.gz", row["measure"], row["query"]): float(row["value"]) for row in rows}
    runs, measures = (sorted({key[at] for key in wanted}) for at in (0, 1))
    options = "--gain", "linear", "--threshold", 1, "--per-query"
    done = install.run("score", folder / "qrels.txt", *runs, *(f"-m{name}" for name in measures), *options)
    header, *lines = (line.split("\t") for line in done.stdout.splitlines())
    assert header == ["run", "measure", "query", "value"]
    assert {tuple(key): float(value) for *key, value in lines} == pytest.approx(wanted, abs=1.01e-6)
    assert "threshold is 1" in done.stderr
    assert not install.home.exists()


@pytest.mark.parametrize("url", ["nonsense", "sqlite:////absent/folder/data.sqlite3"])
def test_a_database_that_cannot_be_opened_is_an_error_and_no_verdict(install, url):
    install.environment["DATABASE_URL"] = url
    done = install.run("gate", "p", "old", "new", status=2)
    assert done.stderr.startswith("workbench: ") and "Traceback" not in done.stderr


def test_postgresql_is_migrated_only_when_its_operator_says_so(tmp_path):
    if not (server := os.environ.get("WORKBENCH_TEST_POSTGRES")):
        pytest.skip("set WORKBENCH_TEST_POSTGRES to the URL of a PostgreSQL server that tests may use")
    with new_database(server) as url:
        install = Install(tmp_path)
        install.environment["DATABASE_URL"] = url
        assert "Run 'workbench migrate' first" in install.run("project", "create", "p", status=2).stderr
