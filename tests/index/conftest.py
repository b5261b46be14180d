import pytest

from tests.index.building import SMALL


@pytest.fixture
def small_parts(monkeypatch):
    for name, value in SMALL.items():
        monkeypatch.setattr(name, value)
    monkeypatch.setattr("localfact.index.folder._sync", lambda path: None)  # only a power cut would tell
