import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

from localfact.cli import main
from localfact.config import CONFIG_VARIABLE, load_profile
from localfact.models.cache import CACHE_VARIABLE
from localfact.models.model_set import ModelSet
from tests.support.browser import CHROMIUM, chromium, watched_tab
from tests.support.corpus import PAGES, index_of
from tests.support.llm_server import LlmServer, Recording

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--llm", help="run the tests marked llm against this live server")
    parser.addoption("--record", action="store_true", help="with --llm, rewrite tests/recordings")


def pytest_make_parametrize_id(val, argname):
    # Packed files hold the time of their making, and parallel workers must agree on each test's name.
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "llm_url" in item.fixturenames:
            item.add_marker("llm")


@pytest.fixture(scope="session", autouse=True)
def _spare_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(tmp_path_factory.mktemp("cache") / "calls.sqlite"))
        patch.delenv(CONFIG_VARIABLE, raising=False)
        yield


@pytest.fixture(autouse=True)
def calls_file(tmp_path_factory, monkeypatch):
    """A cache for each test: scripted servers share a model's name, but not its replies."""
    path = tmp_path_factory.mktemp("cache") / "calls.sqlite"
    monkeypatch.setenv(CACHE_VARIABLE, str(path))
    return path


@pytest.fixture(autouse=True)
def _spare_scripted_llms_the_examination(request, monkeypatch):
    """A script answers only what its test is about. The tests marked `examined` have the real thing."""
    if not request.node.get_closest_marker("examined"):
        monkeypatch.setattr("localfact.examination.examine", lambda *_: {})


@pytest.fixture(scope="session")
def profile():
    return load_profile()


@pytest.fixture(scope="session")
def models(profile):
    return ModelSet(profile)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no public data beside the checkout")
    return folder


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def scripted_llm():
    """Start a server that answers as the given function says."""
    servers = []

    def start(script, **options):
        servers.append(LlmServer(script, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def llm_url(request):
    """A real LLM's replies: live with --llm, else as they were recorded. Assert what any model must satisfy."""
    live = request.config.getoption("--llm")
    if live and not request.config.getoption("--record"):
        yield live
        return
    recording = Recording(re.sub(r"\W+", "-", request.node.name.removeprefix("test_")).strip("-"))
    server = recording.record(live.rstrip("/")) if live else recording.replay()
    yield server.url
    server.stop()
    if live:
        recording.save()
    assert not recording.missed, "record these requests with `make test-llm LLM=URL RECORD=1`"


@pytest.fixture(scope="session")
def small_index(tmp_path_factory, models):
    return index_of(PAGES, tmp_path_factory.mktemp("indexes") / "small", models)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running in this thread for as long as it lives."""
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser):
    """A fresh page, which must end with no script error and no breach of its policy. `tab.asked` has its requests."""
    with watched_tab(browser) as page:
        yield page
        assert page.faults == []


@pytest.fixture
def run_cli(capsys):
    """Run a command in this process; gives its exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return (exit.value.code, *capsys.readouterr())

    return run
