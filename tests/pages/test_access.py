from itertools import product

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.projects import person
from tests.routes import operations, routes, with_token
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project

OPEN_TO_ALL = {"healthz", "login", "logout", "join", "demo", "reset", "single-sign-on", "signed-on"}
FOR_REVIEWERS = {
    *("project", "judge", "snippets", "exchange", "left", "postponed", "grid", "next-grid"),
    *("history", "reasons", "correct", "write-tasks"),
}
FOR_EDITORS = {
    *("disputes", "item", "split", "tasks", "new-task", "task", "retire-task", "known-answers", "versions"),
    *("progress", "agreement", "model-agreement"),
    *("pack-health", "draft", "samples", "logged-queries", "spellings", "ask-for-tasks", "join-tasks"),
    "observations",
}

CALLS_FOR_REVIEWERS = {"get_project", "count_left", "next_cards", "bring_back", "list_judgments", "judge"}
CALLS_FOR_EDITORS = {
    *("get_status", "list_tasks", "get_task", "save_tasks", "retire_task", "list_packs"),
    *("list_items", "get_item", "list_rulings", "rule", "ask_for_review"),
    *("sample_log", "list_samples", "search_logged_queries", "pick_logged_query", "get_pack_health"),
    *("observe", "strike_observation", "list_observations"),
}


def test_every_route_states_who_may_open_it_and_any_other_is_for_leads():
    def named(access):
        return {route.name for route in routes() if route.access == access}

    assert named(None) == set()
    assert named("public") == OPEN_TO_ALL
    assert named("signed in") == {"projects", "new-project", "password", "tokens", "api-docs"}
    assert (named(Role.REVIEWER), named(Role.EDITOR)) == (FOR_REVIEWERS, FOR_EDITORS)


@pytest.mark.parametrize("method", ["get", "post"])
def test_each_route_turns_away_those_it_is_not_for(world, signed_in, method):
    outsider = signed_in(person(create_project("elsewhere"), "outsider", Role.LEAD))
    members = {role: signed_in(world.people[role.label]) for role in Role}
    for route in routes():
        url = route.urls(world.samples)[0]
        if route.access != "public":
            assert getattr(Client(), method)(url)["Location"].startswith("/accounts/login/"), url
        if isinstance(route.access, Role):
            assert getattr(outsider, method)(url).status_code == 404, url
            for role, client in members.items():
                status = getattr(client, method)(url).status_code
                assert (status == 403) == (role < route.access) and status < 500, (url, role)


def test_a_lead_cannot_reach_another_projects_rows_through_their_own(world, signed_in):
    outsider = signed_in(person(create_project("elsewhere"), "outsider", Role.LEAD))
    for route in routes():
        if (
            route.name != "preview"
            and isinstance(route.access, Role)
            and any(name.endswith(("_id", "key")) for name in route.arguments)
        ):
            url = route.urls(world.samples | {"slug": ["elsewhere"]})[0]
            assert {outsider.get(url).status_code, outsider.post(url).status_code} <= {404, 405}, url


def test_odd_values_in_addresses_and_forms_never_crash_a_page(world, signed_in):
    lead = signed_in(world.people["lead"])
    names = "q page group reviewer queue grade show sort measures policy parts back after deck item seen outcome do"
    names += " query request take_back writer merge stake head size seed pair"
    for value in ("\0", "9" * 30, "-1", "<'\"%_\\", "²"):
        odd = dict.fromkeys(names.split(), value)
        for route in routes():
            if route.name != "logout":
                url = route.urls(world.samples)[0]
                assert max(lead.get(url, odd).status_code, lead.post(url, odd).status_code) < 500, url


def test_private_pages_are_not_cached_and_load_nothing_remote(world, signed_in):
    response = signed_in(world.people["reviewer"]).get("/p/world/judge/")
    assert "no-store" in response["Cache-Control"]
    assert "default-src 'self'" in response["Content-Security-Policy"]


def test_every_operation_states_its_role_and_any_other_is_for_leads():
    def named(role):
        return {operation.name for operation in operations() if operation.role == role}

    assert named(None) == {"list_projects", "start_project"}
    assert (named(Role.REVIEWER), named(Role.EDITOR)) == (CALLS_FOR_REVIEWERS, CALLS_FOR_EDITORS)


def test_each_operation_turns_away_those_it_is_not_for(world, signed_in):
    outsider = with_token(person(create_project("elsewhere"), "outsider", Role.LEAD).member.user)
    members = {role: with_token(world.people[role.label].member.user) for role in Role}
    tokenless = [Client(), signed_in(world.people["lead"]), Client(headers={"Authorization": "Bearer jwb_unknown"})]
    for operation in operations():
        call = operation.method, operation.urls(world.samples)[0]
        assert {client.generic(*call).status_code for client in tokenless} == {401}, call
        if operation.role:
            assert outsider.generic(*call).status_code == 404, call
            for role, client in members.items():
                status = client.generic(*call).status_code
                assert (status == 403) == (role < operation.role) and status not in (401, 404, 500), (call, role)


def test_a_token_cannot_reach_another_projects_rows_through_its_own(world):
    outsider = with_token(person(create_project("elsewhere"), "outsider", Role.LEAD).member.user)
    bodies = {"change_pool": '{"is_open": false}', "decide": '{"choice": "hold", "reason": "Mine."}'}
    bodies["draw_sample"] = '{"size": 10}'
    for operation in operations():
        if any(name.endswith(("_id", "key")) for name in operation.arguments):
            url, body = operation.urls(world.samples | {"slug": ["elsewhere"]})[0], bodies.get(operation.name, "")
            reply = outsider.generic(operation.method, url, body, "application/json")
            if reply.status_code == 415:  # It takes a file.
                reply = outsider.post(url, {"file": SimpleUploadedFile("rows.csv", b"a,b\n1,2\n")})
            assert reply.status_code == 404, url


def test_odd_values_in_a_query_never_crash_an_operation(world):
    lead = with_token(world.people["lead"].member.user)
    for operation in operations():
        url = operation.urls(world.samples)[0]
        for parameter, value in product(operation.query, ("\0", "9" * 18, "ff", "²")):
            reply = lead.generic(operation.method, url, query_params={parameter["name"]: value})
            assert reply.status_code < 500, (url, parameter["name"], value)
