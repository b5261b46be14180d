import pytest

from tests.support import papers


@pytest.fixture(scope="session")
def published(tmp_path_factory, models):
    return papers.index_of(tmp_path_factory.mktemp("papers"), "published", papers.PUBLISHED, models)


@pytest.fixture(scope="session")
def preprints(tmp_path_factory, models):
    return papers.index_of(tmp_path_factory.mktemp("papers"), "preprints", papers.PREPRINTS, models)


@pytest.fixture(scope="session")
def check(models, published, preprints):
    return papers.check_over(models, published, preprints)
