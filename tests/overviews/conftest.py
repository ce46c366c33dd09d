import pytest

from tests.projects import person
from workbench.accounts.models import Role


@pytest.fixture
def lead_of(signed_in):
    return lambda project: signed_in(person(project, "lee", Role.LEAD))
