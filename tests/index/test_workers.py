import os
from contextlib import closing
from functools import partial

import pytest

from localfact.errors import LocalfactError
from localfact.sources import workers


def test_little_work_starts_no_process():
    with closing(workers.Workers(2)) as pool:
        assert set(pool.map([("a", os.getpid)] * 9)) == {os.getpid()}


def test_a_worker_that_dies_is_an_error_that_names_its_file(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_ALONE", 0)
    with closing(workers.Workers(2)) as pool, pytest.raises(LocalfactError, match=r"reading big\.pdf died"):
        list(pool.map([("big.pdf", partial(os._exit, 1))]))
