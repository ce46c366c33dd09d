import pytest

from judging.domain.captures import asking
from tests.capturing.shop import Shop


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setattr(asking, "PAUSES", (0, 0, 0))
    with Shop() as mock:
        yield mock
