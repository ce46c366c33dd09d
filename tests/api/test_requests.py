import json

import pytest
from django.test import Client

from judging.api import pools
from tests.api.scripts import Script
from tests.routes import REFERENCE, operations
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project


@pytest.fixture
def script(db):
    return Script(create_project("empty"), "lena", Role.LEAD)


BAD_BODIES = [
    ("{", 400, "not JSON"),
    (b"\xff\xff\xff", 400, "not JSON"),
    ("[]", 422, "JSON object"),
    ("", 422, "required"),
    ('{"runs": ["a"], "dept": 3}', 422, "dept: Extra"),
    ('{"runs": ["a"], "depth": true}', 422, "depth: Input should be a valid integer"),
    ('{"runs": ["a"], "depth": NaN}', 422, "finite"),
    ('{"runs": ["a\\u0000"]}', 422, "NUL"),
    ('{"runs": ["\\ud800"]}', 422, "surrogate"),
    ('{"runs": ' + "[" * 32 + "]" * 32 + "}", 422, "32 levels"),
    ('{"runs": ' + "[" * 100_000, 422, "32 levels"),
    (json.dumps({"runs": ["a" * 1_000_000]}), 413, "1 MB"),
    ('{"runs": ["a"]}', 400, "There is no run 'a'"),
]


def test_a_bad_body_is_refused_in_json_with_its_cause(script):
    for body, status, cause in BAD_BODIES:
        reply = script.client.generic("POST", f"{script.root}/pools", body, "application/json")
        assert (reply.status_code, cause in reply.json()["message"]) == (status, True), (body[:50], reply.text)


def test_a_wrong_path_method_type_or_length_is_named_in_json(script):
    assert "no such path" in script.get("/nothing", 404)["message"]
    assert script.client.delete(f"{script.root}/pools")["Allow"] == "GET, POST"
    assert "multipart" in script.send("/imports/pack", {"file": "x"}, 415)["message"]
    assert script.client.post(f"{script.root}/pools", {"runs": "a"}).json()["error"] == "wrong_type"
    assert script.client.generic("POST", f"{script.root}/pools", HTTP_TRANSFER_ENCODING="chunked").status_code == 411


def test_a_misspelt_or_misplaced_dry_run_imports_nothing(script):
    assert "dryrun" in script.upload("pack", "query\na", 422, dryrun="true")["message"]
    assert "dry_run" in script.send("/tasks?dry_run=true", {"tasks": [{"queries": ["a"]}]}, 422)["message"]
    assert script.get("/tasks")["results"] == []


def test_a_crash_is_logged_and_shows_no_detail(script, monkeypatch, caplog):
    monkeypatch.setattr(pools, "status", lambda project: {}["private detail"])
    assert "private" not in str(script.get("/status", 500))
    assert "private detail" in caplog.text


def test_paging_gives_each_row_once_while_rows_come_and_go(script):
    script.send("/tasks", {"tasks": [{"queries": [name]} for name in "abcde"]})
    first = script.get("/tasks", limit=2)
    script.send(f"/tasks/{first['results'][0]['id']}/retire")
    script.send("/tasks", {"tasks": [{"queries": ["f"]}]})
    rest = script.get("/tasks", cursor=first["next"], limit=4)
    assert [row["task"] for row in first["results"] + rest["results"]] == list("abcdef") and rest["next"] is None
    assert "500" in script.get("/tasks", 422, limit=501)["message"]
    assert "cursor" in script.get("/tasks", 422, cursor="ff")["message"]


def test_the_reference_needs_a_token_or_a_sign_in_and_holds_nothing_of_a_project(lead):
    browser = Client()
    assert [browser.get(url).status_code for url in (*REFERENCE, "/api/v1/")] == [302, 401, 401]
    browser.force_login(lead.user, "django.contrib.auth.backends.ModelBackend")
    for url in REFERENCE:
        for reply in (browser.get(url), lead.client.get(url)):
            assert all(operation.name in reply.text for operation in operations())
            assert "/projects/case" not in reply.text and "RR@3" not in reply.text and "://" not in reply.text
    assert lead.client.get("/api/v1/").json()["openapi.json"] in REFERENCE
