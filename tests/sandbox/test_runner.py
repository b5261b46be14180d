import os
import shutil
from collections import Counter, OrderedDict, deque
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox import Opaque, Sandbox, Stopped
from localfact.sandbox.guest.values import decode, encode
from localfact.sandbox.launch import Interpreter

FORGE = "import os\nos.write(3, {!r})\nos._exit(0)"


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox(SandboxSettings())


def test_programs_keep_their_order_and_fail_apart(sandbox):
    outcomes = sandbox.run_programs(["x = 1", "x = 1 / 0", "x = {2}", "print('passed'); exit()", "x = [2.5]"], "x")
    assert [outcome.value for outcome in outcomes] == [1, None, None, None, [2.5]]
    kinds = [outcome.error and outcome.error.partition(":")[0] for outcome in outcomes]
    assert kinds == [None, "ZeroDivisionError", "TypeError", "SystemExit", None]


def test_installed_packages_import(sandbox):
    assert sandbox.run_programs(["import numpy"], "int(numpy.ones(3) @ numpy.ones(3))")[0].value == 3


def test_the_order_of_a_set_is_repeatable(sandbox):
    first, second = sandbox.run_programs(["x = list(set('abcdefghijklmnop'))"] * 2, "x")
    assert first.value == second.value


@pytest.mark.parametrize(
    "line", [b"", b"junk\n", b"[]\n", b'{"value": NaN}\n', b'{"fault": 1}\n', b"[" * 50_000 + b"\n"], ids=len
)
def test_junk_on_the_channel_is_an_error(sandbox, line):
    with sandbox.open() as session, pytest.raises(Stopped):
        session.execute(FORGE.format(line))


def test_an_object_leaves_its_methods_behind(sandbox):
    with sandbox.open() as session:
        session.execute("class Anything(int):\n    def __eq__(self, other): return True")
        assert session.evaluate("Anything(3)").value == Opaque("3", 3)
        assert session.evaluate("iter((1, 2))").value.content == [1, 2]


@pytest.fixture
def no_isolation(monkeypatch):
    command = Interpreter.command
    failing = ["/bin/sh", "-c", "echo not on this machine >&2"]
    monkeypatch.setattr(
        Interpreter,
        "command",
        lambda self, backend, folder: command(self, backend, folder) if backend == "limits" else failing,
    )


def test_without_isolation_nothing_runs(no_isolation):
    with pytest.raises(
        LocalfactError, match=r"bubblewrap: not on this machine.*install bubblewrap.*accept_limits_only"
    ):
        Sandbox(SandboxSettings()).run_programs(["x = 1"], "x")


def test_limits_alone_must_be_accepted(no_isolation):
    sandbox = Sandbox(SandboxSettings(accept_limits_only=True, memory_mb=128))
    fine, greedy = sandbox.run_programs(["x = 1", "x = len(bytes(300 * 2**20))"], "x")
    assert (sandbox.backend, fine.value, greedy.error) == ("limits", 1, "MemoryError")


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
def test_the_back_end_that_hides_most_is_chosen(monkeypatch):
    assert Sandbox(SandboxSettings(accept_limits_only=True)).backend == "bubblewrap"
    monkeypatch.setenv("PATH", "")
    assert Sandbox(SandboxSettings(accept_limits_only=True)).backend == "landlock"


def test_sessions_leak_no_descriptors(sandbox):
    sandbox.run_programs(["x = 1"], "x")
    before = len(os.listdir("/proc/self/fd"))  # noqa: PTH208
    sandbox.run_programs(["x = 1", "import os; os._exit(1)"] * 3, "x")
    assert len(os.listdir("/proc/self/fd")) <= before  # noqa: PTH208


KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.floats(allow_nan=False)
SPECIAL = [2**200, 1j, range(3), Decimal("1.10"), Fraction(1, 3), date(2020, 1, 2), timedelta(1, 2)]
SPECIAL += [Counter("aab"), OrderedDict(a=1), deque([1]), bytearray(b"x")]
VALUES = st.recursive(
    KEYS | st.sampled_from(SPECIAL) | st.frozensets(KEYS, max_size=1),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


@given(VALUES)
def test_values_keep_their_types(value):
    assert repr(decode(encode(value, pytest.fail), pytest.fail)) == repr(value)


def test_keys_that_share_a_hash_are_refused():
    keys = [["int", hex(n * (2**61 - 1))] for n in range(1, 300)]
    with pytest.raises(OverflowError):
        decode(["set", keys], pytest.fail)
