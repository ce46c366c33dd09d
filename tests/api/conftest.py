import pytest

from tests.api.scripts import Script
from tests.projects import load_case
from workbench.accounts.models import Role


@pytest.fixture
def project(db):
    """Two pooled runs, `old` and `new`, with nothing judged."""
    return load_case("better-average")


@pytest.fixture
def lead(project):
    return Script(project, "lena", Role.LEAD)
