import shutil
from pathlib import Path

import pytest

from localfact.airgap import own_wheel


@pytest.fixture(scope="session")
def localfact_wheel(tmp_path_factory):
    return own_wheel.build(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def example(tmp_path):
    """A copy of the stored bundle of format 1."""
    return Path(shutil.copytree(Path(__file__).parents[1] / "formats/bundle-1", tmp_path / "bundle"))
