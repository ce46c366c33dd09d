"""A project's pages read the account together with the membership, and must end a session as Django does."""

import pytest

from tests.judging.scenes import scene
from tests.projects import person

pytestmark = pytest.mark.django_db
PAGE = "/p/scene/judge/"


@pytest.fixture
def member(client):
    member = person(scene(), "ann").member
    client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    assert client.get(PAGE).status_code == 200
    return member


@pytest.mark.parametrize("change", [{"password": "changed"}, {"is_active": False}])
def test_a_new_password_or_a_closed_account_ends_the_session(client, member, change):
    type(member.user).objects.update(**change)
    assert client.get(PAGE)["Location"] == f"/accounts/login/?next={PAGE}"


def test_a_session_from_a_way_of_signing_in_that_is_gone_is_ended(client, member, settings):
    settings.AUTHENTICATION_BACKENDS = settings.AUTHENTICATION_BACKENDS[:1]
    assert client.get(PAGE).status_code == 302


def test_someone_who_is_no_longer_a_member_finds_no_project(client, member):
    member.delete()
    assert client.get(PAGE).status_code == 404
