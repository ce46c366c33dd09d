import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from tests.api.scripts import Script
from tests.projects import person
from workbench.accounts.members import change_role
from workbench.accounts.models import Role, Token
from workbench.accounts.projects import create_project
from workbench.errors import Refused


def status_with(secret):
    return Client().get("/api/v1/projects", headers={"Authorization": f"Bearer {secret}"}).status_code


def command(*arguments):
    out, notes = io.StringIO(), io.StringIO()
    call_command("token", *arguments, stdout=out, stderr=notes)
    return out.getvalue()


@pytest.fixture
def ann(db):
    return person(create_project("p"), "ann").member.user


def test_the_command_prints_only_a_token_which_works_until_it_is_revoked(ann):
    [secret] = command("create", "Ann").splitlines()
    assert secret not in str(Token.objects.values().get()) and command("list").endswith("never\n")
    assert status_with(secret) == 200
    number, user, *_, used = command("list", "ann").splitlines()[1].split("\t")
    assert (user, used[:2]) == ("ann", "20")
    command("revoke", number)
    assert status_with(secret) == 401
    for arguments in (("revoke", number), ("create", "nobody")):
        with pytest.raises(Refused, match="there is no"):
            command(*arguments)


def test_the_page_shows_a_token_once_and_only_its_owner_can_revoke_it(ann):
    own, other = Client(), Client()
    own.force_login(ann, "django.contrib.auth.backends.ModelBackend")
    other.force_login(person(create_project("q"), "bob").member.user, "django.contrib.auth.backends.ModelBackend")
    [secret] = re.findall(r"jwb_[\w-]+", own.post("/accounts/tokens/", {"name": "nightly"}).text)
    later = own.get("/accounts/tokens/").text
    assert "nightly" in later and secret not in later
    assert "nightly" not in other.post("/accounts/tokens/", {"revoke": ann.tokens.get().pk}, follow=True).text
    assert status_with(secret) == 200
    own.post("/accounts/tokens/", {"revoke": ann.tokens.get().pk})
    assert status_with(secret) == 401


def test_a_token_follows_its_users_role_membership_and_account(project, lead):
    script = Script(project, "sam", Role.LEAD)
    script.send("/pools", {"runs": ["old"]}, key="kept")
    change_role(script.reviewer.member, Role.REVIEWER)
    assert script.send("/pools", {"runs": ["old"]}, 403, key="kept")["error"] == "forbidden"
    assert script.get("")["role"] == "reviewer"
    assert script.client.post("/api/v1/projects", {"slug": "mine"}, "application/json").status_code == 403
    change_role(script.reviewer.member, None)
    script.get("", 404)
    script.user.is_active = False
    script.user.save()
    assert "inactive" in script.get("", 401)["message"]


def test_noting_a_tokens_use_does_not_wait_for_a_long_write(transactional_db):
    script = Script(project := create_project("p"), "ann")

    def read():
        try:
            return script.get("")["slug"]
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads, transaction.atomic():
        project.save()
        assert threads.submit(read).result(10) == "p"
