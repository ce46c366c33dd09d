import pytest

from tests.commands.conftest import workbench
from tests.pages.conftest import signed_in
from tests.projects import person
from workbench.accounts.models import Role

__all__ = ["signed_in", "workbench"]


@pytest.fixture
def lead_of(signed_in):
    return lambda project: signed_in(person(project, "lee", Role.LEAD))
