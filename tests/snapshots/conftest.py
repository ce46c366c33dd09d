import pytest

from judging.connectors.sources import base
from tests.projects import person
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project


@pytest.fixture
def project(db, monkeypatch):
    monkeypatch.setattr(base, "PAUSES", (0, 0))
    return create_project("docs")


@pytest.fixture
def lead(project, signed_in):
    return signed_in(person(project, "lee", Role.LEAD))
