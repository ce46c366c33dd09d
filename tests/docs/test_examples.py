"""Every fenced block of the manual is run or loaded here, or names the test that covers it."""

import io
import json
import re
import shlex
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

import pytest

from tests.docs.manual import PAGES, ROOT, blocks, parse, parser
from tests.docs.scenes import set_scene
from tests.mocks import MockServer
from workbench.api.bodies import UPLOAD_BYTES

# Lines that need a process, a database or a program of their own, by how they start.
LINES_ELSEWHERE = {
    "pip install .": "operating/check_wheel.py::test_an_install_serves_the_styled_demo",
    "workbench serve": "browser/test_journeys.py::test_three_roles_go_from_an_empty_install_to_a_verdict",
    "workbench worker": "operating/test_running.py::test_sigterm_finishes_a_request_and_hands_a_job_back",
    "workbench restore": "backups/test_backups.py::test_the_other_database_gives_identical_reports",
    ("export DATABASE_URL=", "workbench migrate"): "commands/test_processes.py::test_postgresql_is_migrated_only",
    ("export WORKBENCH_URL=", "workbench check --deploy"): "signing_in/test_defaults.py::test_an_https_address_alone",
    ("docker build -t", "docker run -p"): "operating/check_image.py::test_the_image_serves_and",
    ("docker compose ", "(umask 077; "): "operating/check_image.py::test_the_commands_and_health_checks_of_compose",
}
BLOCKS_ELSEWHERE = {
    ("api.md", "sh"): "api/test_guide.py::test_the_guides_calls_go_from_an_empty_project",
    ("ci.md", "python"): "deciding/test_from_pytest.py::test_the_documented_example_passes",
    ("operating.md", "nginx"): "docs/test_examples.py::test_the_proxy_example_fits_the_server",
}
OUTSIDE = re.compile(r"https://[\w.]*example\.org(:\d+)?")
SECRETS = {"DOCS_LOGIN": "user:password", "DOCS_PASSWORD": "password", "MODEL_KEY": "key"}


class Reader:
    """Someone who saves a page's example files, and types its commands in order."""

    def __init__(self, workbench, monkeypatch):
        self.workbench, self.monkeypatch, self.saved, self.typed = workbench, monkeypatch, set(), set()

    def follow(self, language, text):
        if language == "sh":
            for line in text.splitlines():
                self.type(line)
        elif named := re.match(r"# (\S+\.(?:toml|py))\n", text):
            Path(named[1]).write_text(text)
            self.saved.add(named[1])
        elif language == "toml":
            self.workbench("import", "ranker", "docs", "-", stdin=text)
        elif language == "csv":
            self.workbench("project", "create", "example")
            self.workbench("import", "run", "example", "-", "--name", "example", stdin=text)
        else:
            assert language == "json", f"no test runs this block:\n{text}"
            assert json.loads(text)

    def type(self, line):
        words = shlex.split(line, comments=True)
        if any(line.startswith(start) for start in LINES_ELSEWHERE):
            if command := re.search(r"(?:^| web )workbench ([^#>]+)", line):
                parse(shlex.split(command[1]))
            return
        match words:
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text()
            case ["cd", folder]:
                self.monkeypatch.chdir(folder)
            case ["export", *settings]:
                for name, value in (each.split("=", 1) for each in settings):
                    self.monkeypatch.setenv(name, value)
                    if name == "PYTHONPATH":  # Python reads it only as it starts.
                        self.monkeypatch.syspath_prepend(Path(value).resolve())
            case ["cat", *rest]:
                pipe = rest.index("|")
                self.run(line, rest[pipe + 1 :], stdin="".join(Path(each).read_text() for each in rest[:pipe]))
            case [*command, ">", file]:
                with io.TextIOWrapper(Path(file).open("wb")) as output:
                    self.run(line, command, output=output)
                assert Path(file).stat().st_size, line
            case _:
                self.run(line, words)

    def run(self, line, words, stdin="", output=None):
        assert words[0] == "workbench", f"no test runs this line: {line}"
        assert not re.search(r"https?://(?!127\.0\.0\.1:)", line), f"use an example.org address: {line}"
        status = re.search(r"#.*\bexits (\d)", line)
        with redirect_stdout(output) if output else nullcontext():
            self.workbench(*words[1:], status=int(status[1]) if status else 0, stdin=stdin)
        self.typed.update(words)


def examples(page):
    return [(language, text) for language, text in blocks(page) if (page, language) not in BLOCKS_ELSEWHERE]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_a_pages_examples_work_in_order(page, workbench, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    reader = Reader(workbench, monkeypatch)
    with MockServer() as mock:
        set_scene(page, mock)
        try:
            for language, text in examples(page):
                reader.follow(language, OUTSIDE.sub(mock.url, text))
        finally:
            imported = {file.name for file in tmp_path.glob("*.py") if sys.modules.pop(file.stem, None)}
    assert reader.saved <= reader.typed | imported, "no command uses these files"


@pytest.mark.parametrize(
    ("language", "text"), [("sh", "curl localhost"), ("sh", "make cake"), ("", "workbench help"), ("python", "pass")]
)
def test_an_example_that_nothing_runs_is_a_failure(language, text):
    with pytest.raises(AssertionError):
        Reader(None, None).follow(language, text)


def test_the_tests_that_cover_the_other_examples_exist():
    for each in (*LINES_ELSEWHERE.values(), *BLOCKS_ELSEWHERE.values()):
        file, name = each.split("::")
        assert f"\ndef {name}" in (ROOT / "tests" / file).read_text(), each


def test_the_proxy_example_fits_the_server():
    [example] = [text for language, text in blocks("operating.md") if language == "nginx"]
    served = parser("serve").parse_args([])
    assert f"proxy_pass http://{served.host}:{served.port};" in example
    assert int(re.search(r"client_max_body_size (\d+)g;", example)[1]) * 2**30 >= UPLOAD_BYTES
