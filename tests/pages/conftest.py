import pytest
from django.test import Client

from tests import world as worlds


@pytest.fixture
def world(db):
    return worlds.build()


@pytest.fixture
def signed_in():
    """Makes a client for a reviewer."""

    def client_of(reviewer):
        client = Client()
        client.force_login(reviewer.member.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return client_of
