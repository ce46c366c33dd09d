import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from tests.install import PASSWORD
from tests.projects import person
from workbench.accounts.invitations import first_account_link
from workbench.accounts.models import Role, User
from workbench.accounts.projects import create_project
from workbench.accounts.resets import deactivate

NEW_PASSWORD = {"password1": PASSWORD, "password2": PASSWORD}
pytestmark = pytest.mark.django_db


def invitation(client, name, role=Role.EDITOR):
    page = client.post("/p/world/members/", {"username": name, "role": role.value}).text
    return re.search(r"/accounts/join/[\w-]+/", page)[0]


def test_the_first_account_goes_straight_on_to_its_first_project(client):
    assert client.post(first_account_link(), {"username": "first", **NEW_PASSWORD}).url == "/projects/new/"


def test_a_lead_deactivates_and_activates_only_accounts_that_are_wholly_in_their_projects(signed_in):
    project = create_project("world")
    lead, ann, bob = person(project, "lead", Role.LEAD), person(project, "ann"), person(project, "bob")
    create_project("other").members.create(user=bob.member.user, role=Role.REVIEWER)
    client, anns = signed_in(lead), signed_in(ann)

    def press(button, who):
        return client.post("/p/world/members/", {button: who.member.pk}, follow=True).text

    assert "your own account" in press("deactivate", lead)
    assert "workbench user deactivate bob" in press("deactivate", bob)
    assert "cannot sign in" in press("deactivate", ann) and anns.get("/p/world/").status_code == 302
    assert [user.username for user in User.objects.filter(is_active=False)] == ["ann"]
    deactivate(bob.member.user)
    assert "workbench user activate bob" in press("activate", bob)
    anns.post(
        re.search(r"/accounts/reset/[\w-]+/", press("activate", ann))[0], {f"new_{k}": PASSWORD for k in NEW_PASSWORD}
    )
    assert anns.get("/p/world/").status_code == 200
    assert [user.username for user in User.objects.filter(is_active=False)] == ["bob"]


def test_the_first_account_comes_from_a_link_that_works_once(client):
    project = create_project("made-by-command")
    link, spare = first_account_link(), first_account_link()
    assert client.post(link, {"username": "first", **NEW_PASSWORD}).status_code == 302
    assert project.members.get().role == Role.LEAD
    for used in (link, spare):
        assert Client().post(used, {"username": "second", **NEW_PASSWORD}).status_code == 404
    assert first_account_link() is None and User.objects.count() == 1


def test_an_invitation_gives_its_role_once(world, signed_in, client):
    link = invitation(signed_in(world.people["lead"]), "invited")
    assert client.post(link, {"username": "someone-else", **NEW_PASSWORD})["Location"] == "/p/world/"
    assert world.project.members.get(user__username="invited").role == Role.EDITOR
    assert Client().get(link).status_code == 404


def test_an_invitation_expires_and_can_be_withdrawn(world, signed_in, client):
    lead = signed_in(world.people["lead"])
    late, withdrawn = invitation(lead, "late"), invitation(lead, "withdrawn")
    world.project.invitations.filter(username="late").update(expires_at=timezone.now() - timedelta(seconds=1))
    lead.post(f"/p/world/invitations/{world.project.invitations.get(username='withdrawn').pk}/")
    assert [client.get(link).status_code for link in (late, withdrawn)] == [404, 404]


def test_an_invitation_never_opens_an_account_that_exists(world, signed_in, client):
    User.objects.create_user("veteran", password="their-own-password")
    link = invitation(signed_in(world.people["lead"]), "Veteran")
    assert "Sign in to accept" in client.post(link, NEW_PASSWORD).text
    assert not world.project.members.filter(user__username="veteran").exists()
    client.post("/accounts/login/", {"username": "VETERAN", "password": "their-own-password"})
    assert client.post(link)["Location"] == "/p/world/"


def test_wrong_passwords_pause_one_name_and_not_the_office(world, client):
    def attempt(name, password):
        return client.post("/accounts/login/", {"username": name, "password": password}).status_code

    assert [attempt("colleague", "wrong") for _ in range(10)] == [200] * 9 + [429]
    assert (attempt("Colleague", PASSWORD), attempt("the-editor", PASSWORD)) == (429, 302)


def test_a_removed_member_loses_access_and_keeps_their_judgments(world, signed_in):
    colleague = world.people["other"]
    theirs = signed_in(colleague)
    signed_in(world.people["lead"]).post(f"/p/world/members/{colleague.member.pk}/", {"remove": ""})
    assert theirs.get("/p/world/").status_code == 404
    assert colleague.judgments.count() == 3


def test_the_last_lead_cannot_step_down(world, signed_in):
    lead = world.people["lead"]
    response = signed_in(lead).post(f"/p/world/members/{lead.member.pk}/", {"role": "1"}, follow=True)
    assert "A project needs a lead" in response.text


def test_only_leads_start_projects(world, signed_in):
    form = {"name": "Shop search", "scale": 3, "reviews": 2}
    assert signed_in(world.people["editor"]).post("/projects/new/", form).status_code == 403
    assert signed_in(world.people["lead"]).post("/projects/new/", form)["Location"] == "/p/shop-search/"


def test_a_real_install_has_no_demo_links(world, client):
    from evaluation.demo.loading import signer

    assert client.get(f"/demo/{signer().sign('the-lead')}/").status_code == 404
