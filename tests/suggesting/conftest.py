import pytest

from judging.domain.captures import asking
from tests.mocks import MockServer
from tests.suggesting.scenes import by_page


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(asking, "PAUSES", (0, 0, 0))
    with MockServer(by_page) as server:
        yield server
