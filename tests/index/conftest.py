import pytest

from tests.index.building import SMALL


@pytest.fixture
def small_parts(monkeypatch):
    for name, value in SMALL.items():
        monkeypatch.setattr(name, value)
