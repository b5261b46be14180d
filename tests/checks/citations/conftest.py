import pytest

from tests.support import papers


@pytest.fixture(scope="session")
def published(tmp_path_factory, shelf):
    return papers.index_of(tmp_path_factory.mktemp("papers"), "published", papers.PUBLISHED, shelf)


@pytest.fixture(scope="session")
def preprints(tmp_path_factory, shelf):
    return papers.index_of(tmp_path_factory.mktemp("papers"), "preprints", papers.PREPRINTS, shelf)


@pytest.fixture(scope="session")
def check(shelf, published, preprints):
    return papers.check_over(shelf, published, preprints)
