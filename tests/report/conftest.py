import pytest

from tests.support.results import save


@pytest.fixture
def make_report(tmp_path, run_cli):
    """Each argument is a list of results, or goes to the command as it is. Gives the page's address."""

    def make(*given, status=0):
        paths = [save(tmp_path / f"{n}.jsonl", one) if isinstance(one, list) else one for n, one in enumerate(given)]
        assert run_cli("report", *paths, "-o", tmp_path / "report.html", "--overwrite")[0] == status
        return (tmp_path / "report.html").as_uri()

    return make


@pytest.fixture
def open_report(tab, make_report, tmp_path):
    yield lambda *given, **options: tab.goto(make_report(*given, **options))
    assert set(tab.asked) == {(tmp_path / "report.html").as_uri()}
