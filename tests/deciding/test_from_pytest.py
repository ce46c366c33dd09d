import re
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation.testing import assert_ships, gate
from tests.deciding.scenes import export
from tests.importing.sites import small_project
from tests.projects import put

ROOT = Path(__file__).parents[2]
HOST = """
from django.conf import settings
settings.configure(INSTALLED_APPS=[], SECRET_KEY="theirs")

def search(query, role=""):
    return ["a", "b"] if role == "admin" else []
"""


@pytest.fixture
def folder(db, tmp_path):
    project = small_project(pack="task,query,role\nt,reset key,admin\n")
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,0\n")
    return export(project, tmp_path / "tests" / "search-fixture")


def test_the_documented_example_passes_in_a_process_with_its_own_django_settings(folder, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    (tmp_path / "my_site.py").write_text(HOST)
    untouched = "\n\ndef test_no_model_is_loaded():\n    assert 'django.db' not in __import__('sys').modules\n"
    (folder.parent / "test_search.py").write_text(example + untouched)
    environment = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "2 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    "result", ["a", "https://docs.example.org/a/?utm_source=x", "/a", ("a", ""), {"id": "a"}, {"url": "/a/index.html"}]
)
def test_a_result_may_be_an_id_a_url_a_pair_or_a_mapping(folder, result):
    assert assert_ships(folder, lambda query: iter([result]))["measures"]["nDCG@10"]["candidate"] == 1


def test_reader_conditions_go_to_a_search_that_takes_them(folder):
    calls = []
    for search in (
        lambda query: calls.append(query) or ["a"],
        lambda query, reader: calls.append(reader) or ["a"],
        lambda query, **conditions: calls.append(conditions) or ["a"],
        lambda query, role, locale, version="9": calls.append((role, locale, version)) or ["a"],
    ):
        gate(folder, search)
    assert calls == ["reset key", {"role": "admin"}, {"role": "admin"}, ("admin", "", "9")]


def test_the_assertion_says_why_and_what_is_left_to_judge(folder, tmp_path):
    with pytest.raises(AssertionError, match=r"(?s)HOLD.*nDCG@10 falls by 0.369.*holdout was not checked"):
        assert_ships(folder, lambda query: ["b", "a"])
    with pytest.raises(AssertionError, match=r"(?s)REVIEW.*t: c\n.*import judgments"):
        assert_ships(folder, lambda query: ["a", "c"], unjudged=tmp_path / "unjudged.csv")
    assert "to_judge" in (tmp_path / "unjudged.csv").read_text()


@pytest.mark.parametrize("results", [None, "a", {"a"}, [("a", 0.9)], [None], [{"title": "Alpha"}]])
def test_a_search_that_returns_something_else_is_an_error_that_names_the_query(folder, results):
    with pytest.raises(TypeError, match="reset key"):
        gate(folder, lambda query: results)
