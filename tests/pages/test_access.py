import pytest
from django.test import Client

from tests.projects import person
from tests.routes import routes
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project

OPEN_TO_ALL = {"healthz", "login", "logout", "join", "demo"}
FOR_REVIEWERS = {
    *("project", "judge", "snippets", "exchange", "left", "postponed", "grid", "next-grid"),
    *("history", "reasons", "correct"),
}
FOR_EDITORS = {
    *("disputes", "item", "split", "tasks", "new-task", "task", "retire-task", "known-answers", "versions"),
    *("progress", "agreement"),
}


def test_every_route_states_who_may_open_it_and_any_other_is_for_leads():
    def named(access):
        return {route.name for route in routes() if route.access == access}

    assert named(None) == set()
    assert named("public") == OPEN_TO_ALL
    assert named("signed in") == {"projects", "new-project", "password"}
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
