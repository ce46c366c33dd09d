import os
from urllib.parse import unquote, urlsplit

import pytest

from tests.install import new_database
from tests.mocks import MockServer
from workbench.reach import Reach


@pytest.fixture
def mock():
    with MockServer() as server:
        yield server


@pytest.fixture(scope="module")
def database():
    """The URL of an empty PostgreSQL database."""
    if not os.environ.get("WORKBENCH_TEST_POSTGRES"):
        pytest.skip("set WORKBENCH_TEST_POSTGRES to the URL of a PostgreSQL server that tests may use")
    with new_database(os.environ["WORKBENCH_TEST_POSTGRES"]) as url:
        yield url


@pytest.fixture(scope="module")
def login(database):
    """What `opened` needs to reach that database."""
    parts = urlsplit(database)
    return {
        "url": parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
        "user": parts.username or "postgres",
        "secret": unquote(parts.password or ""),
        "reach": Reach((parts.hostname,)),
    }
