"""The page, the commands and the API."""

import pytest

from judging.domain.suggestions import endpoints
from judging.models import Exposure
from tests.projects import grade, item_of, person
from tests.routes import with_token
from tests.suggesting.scenes import KEY, graded, project_with, suggested
from workbench.accounts.models import Role
from workbench.jobs import running
from workbench.jobs.models import Job

pytestmark = pytest.mark.django_db
PAGE, API = "/p/shop/settings/model/", "/api/v1/projects/shop/model"


def test_a_lead_sets_up_tries_asks_and_withdraws_on_the_page(mock, signed_in, monkeypatch):
    project = project_with(None)
    lead = signed_in(person(project, "lea", Role.LEAD))

    def press(action, **data):
        text = lead.post(PAGE, {"do": action, **data}, follow=True).text
        assert KEY not in text
        return text

    assert "No model is set up" in press("ask")
    fields = {"cap": 9000, "page_characters": 500, "answer_tokens": 50, "at_once": 2, "timeout": 20}
    assert "leave this server" in press("save", url=mock.url, model="tiny", secret=KEY, **fields)
    monkeypatch.delenv("WORKBENCH_ALLOW_PRIVATE", raising=False)
    assert "private network" in press("try")
    assert (mock.received, endpoints.spent(project)) == ([], 0)

    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    assert "said-by-a-model" not in press("try")
    grade(person(project, "ann"), unasked := _unasked(project), 0)
    assert "said-by-a-model" in press("try")
    assert (suggested(), Exposure.objects.get().item) == ([], unasked)
    assert "4 items would take 2 requests" in press("estimate")
    press("ask")
    assert "being asked already" in press("ask")
    running.run(Job.objects.get().pk)
    assert (suggested(), len(mock.received)) == (graded(0, 1, 2, 3), 4)
    assert "said-by-a-model" not in signed_in(person(project, "bob")).get("/p/shop/judge/").text
    assert "for 4 items" in press("withdraw", model="tiny")
    press("off")
    assert (suggested(), endpoints.endpoint_of(project), endpoints.spent(project)) == ([], None, 400)


def _unasked(project):
    return project.items.get(pk=endpoints.example(endpoints.find_endpoint(project)).item)


def test_commands(mock, workbench, monkeypatch):
    project = project_with(None)
    assert "No model is set up" in workbench("suggest", "shop", status=2).err
    assert "url: " in workbench("model", "set", "shop", "--model", "tiny", status=2).err
    monkeypatch.setenv("THE_KEY", KEY)
    workbench("model", "set", "shop", "--url", mock.url, "--model", "tiny", "--key-env", "THE_KEY")
    workbench("model", "set", "shop", "--cap", 5000, "--no-structured")
    estimate = workbench("suggest", "shop", "--limit", 3, "--dry-run", "--json").json
    assert (estimate["items"], estimate["tokens_left"], mock.received) == (3, 5000, [])
    assert workbench("model", "try", "shop").json["tokens"] == 100
    assert "Stored 4 suggestions, with 3 requests" in workbench("suggest", "shop").out
    shown = workbench("model", "show", "shop")
    assert (shown.json["suggestions"], shown.json["endpoint"]["has_key"], KEY in shown.out) == (
        {"tiny": 4},
        True,
        False,
    )
    assert "some from 'tiny'" in workbench("model", "withdraw", "shop", "other", status=2).err
    workbench("model", "withdraw", "shop", "tiny")
    workbench("model", "off", "shop")
    assert (suggested(), endpoints.endpoint_of(project)) == ([], None)


def test_a_command_does_not_lend_its_reach_to_an_address_that_a_lead_typed(mock, workbench, monkeypatch):
    monkeypatch.delenv("WORKBENCH_ALLOW_PRIVATE", raising=False)
    endpoints.configure(project_with(None), {"url": mock.url, "model": "tiny"}, None)
    workbench("model", "set", "shop", "--cap", 50_000)
    assert ("private network" in workbench("suggest", "shop", status=2).err, mock.received) == (True, [])


def test_api(mock, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    project = project_with(None)
    grade(person(project, "ann"), item_of(project, "rotate", "d2"), 0)
    client = with_token(person(project, "lea", Role.LEAD).member.user)

    def send(method, path="", **body):
        reply = getattr(client, method)(API + path, body, content_type="application/json")
        assert reply.status_code < 300 and KEY not in reply.text, reply.text
        return reply.json()

    assert send("patch", url=mock.url, model="tiny", key=KEY)["endpoint"]["has_key"]
    assert send("post", "/try")["grade"] == 2
    assert send("get", "/estimate")["requests"] == 3
    running.run(send("post", "/suggest")["id"])
    assert send("get")["suggestions"] == {"tiny": 4}
    assert not send("patch", url="https://models.example/v1")["endpoint"]["has_key"]
    assert send("post", "/withdraw", model="tiny")["suggestions"] == {}
    assert send("delete")["endpoint"] is None
