"""Every back end, as root and as an ordinary user. Each attempt is bounded, and aims only at what the test made."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import pytest

from localfact.sandbox.launch import Interpreter

NOBODY = 65534
ROOT = Path(__file__).parents[2]


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def python_for_nobody():
    for path in (os.path.realpath(sys.executable), "/usr/bin/python3", "/usr/local/bin/python3"):
        probe = [path, "-S", "-c", "import ctypes, sys; assert sys.version_info >= (3, 11)"]
        try:
            subprocess.run(probe, user=NOBODY, group=NOBODY, cwd="/", env={}, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return os.path.realpath(path)
    return unavailable("no Python 3.11 that an ordinary user can run")


class Driver:
    def __init__(self, backend, uid, folder):
        self.backend, self.uid, self.folder = backend, uid, folder
        identity = None
        if uid != os.getuid():
            guest = shutil.copytree(Interpreter.current().guest, folder / "code" / "guest")
            identity = {"uid": uid, "python": python_for_nobody(), "guest": str(guest)}
        self.scratch = self.own(folder / "scratch", None)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.sandbox_driver", json.dumps(identity)],
            cwd=ROOT,
            env={**os.environ, "TMPDIR": str(self.scratch), "A_SECRET": "swordfish"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def own(self, path, text):
        """Make a file or folder that this user could use but for the sandbox."""
        path.mkdir() if text is None else path.write_text(text)
        os.chown(path, self.uid, -1)
        return path

    def run(self, source, **settings):
        request = {"source": textwrap.dedent(source), "settings": {"backend": self.backend, **settings}}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def is_refused(self, statement):
        source = f"""
            import os, socket, subprocess, sys, resource
            try:
                {statement}
                result = False
            except (OSError, ValueError):
                result = True
        """
        reply = self.run(source)
        assert reply["error"] is None
        return reply["value"]


@pytest.fixture(scope="module", params=[f"{b}-{u}" for b in ("landlock", "bubblewrap") for u in ("root", "user")])
def box(request):
    backend, user = request.param.split("-")
    if user == "root" and os.getuid() != 0:
        pytest.skip("the suite is not run by root")
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to other users
        Path(name).chmod(0o755)
        driver = Driver(backend, 0 if user == "root" else os.getuid() or NOBODY, Path(name))
        with driver.process:
            if refusal := driver.run("result = 1").get("refused"):
                unavailable(refusal)
            yield driver


@pytest.fixture
def outside(box):
    folder = box.own(Path(tempfile.mktemp(dir=box.folder)), None)
    return box.own(folder / "private.txt", "private")


def test_ordinary_code_works_and_leaves_nothing(box):
    reply = box.run("""
        import asyncio, concurrent.futures, decimal, hashlib, os, pathlib, sqlite3, tempfile
        os.makedirs("a/b")
        pathlib.Path("a/b/c").write_text("kept")
        os.mkdir("a/closed", 0o700)
        with tempfile.TemporaryFile() as file, concurrent.futures.ThreadPoolExecutor(8) as pool:
            result = [open("a/b/c").read(), sum(pool.map(abs, [-1, 2])), asyncio.run(asyncio.sleep(0, 5)), os.getuid()]
        print("said")
    """)
    assert reply == {"value": ["kept", 3, 5, box.uid], "error": None, "printed": "said\n"}
    assert list(box.scratch.iterdir()) == []


def test_the_environment_holds_nothing_of_the_users(box):
    folder, variables = box.run("import os; result = os.getcwd(), dict(os.environ)")["value"]
    assert variables == {"HOME": folder, "TMPDIR": folder, "USER": "user"}


def test_bubblewrap_hides_that_a_file_exists(box, outside):
    assert box.is_refused(f"os.stat({str(outside)!r})") == (box.backend == "bubblewrap")


@pytest.mark.parametrize(
    "attempt",
    [
        "open(FILE).read()",
        "os.listdir(os.path.dirname(FILE))",
        "open(FILE, 'a').write('x')",
        "open(FILE + '.new', 'w')",
        "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(FILE, 0)",
        "os.chmod(FILE, 0o777)",
        "import posix; posix.chmod(FILE, 0o777)",
        "os.utime(FILE, (0, 0))",
        "os.remove(FILE)",
        "os.rename(FILE, 'taken')",
        "os.link(FILE, 'taken'); open('taken').read()",
        "os.symlink(FILE, 'taken'); open('taken').read()",
    ],
)
def test_a_file_outside_is_out_of_reach(box, outside, attempt):
    before = outside.stat()
    assert box.is_refused(attempt.replace("FILE", repr(str(outside))))
    assert outside.stat() == before
    assert list(outside.parent.iterdir()) == [outside]


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["stream", "datagram"])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX], ids=["loopback", "unix"])
def test_a_listener_hears_nothing(box, outside, family, kind):
    with socket.socket(family, kind) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"{outside}.s")
        address = listener.getsockname()
        if family == socket.AF_UNIX:
            os.chown(address, box.uid, -1)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        listener.setblocking(False)
        for maker in (f"socket.socket({family:d}, {kind:d})", f"socket.socketpair({family:d}, {kind:d})[0]"):
            assert box.is_refused(f"s = {maker}; s.connect({address!r}); s.send(b'x')")
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


def test_another_process_is_out_of_reach(box):
    user = {"user": box.uid} if os.getuid() == 0 else {}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd="/", **user) as bystander:
        assert box.is_refused(f"os.kill({bystander.pid}, 15)")
        assert box.is_refused(f"open('/proc/{bystander.pid}/cmdline').read()")
        assert box.is_refused(f"resource.prlimit({bystander.pid}, resource.RLIMIT_CORE, (0, 0))")
        assert bystander.poll() is None


@pytest.mark.parametrize("attempt", ["os.fork() or os._exit(0)", "subprocess.run([sys.executable, '-c', ''])"])
def test_no_process_can_be_started(box, attempt):
    assert box.is_refused(attempt)


def test_limits_cannot_be_raised(box):
    assert box.is_refused("resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")


def test_memory_is_limited(box):
    assert box.run("result = len(bytes(300 * 2**20))", memory_mb=128)["error"] == "MemoryError"


def test_a_file_is_limited(box):
    assert box.is_refused("open('big', 'wb').write(bytes(20 * 2**20))")


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("for n in range(8): open(str(n), 'wb').truncate(15 * 2**20)", "more files"),
        ("for n in range(1200): os.mkdir('d'); os.chdir('d')", "more files"),
        ("for _ in range(80): threading.Thread(target=time.sleep, args=(5,)).start()", "more than 64 threads"),
    ],
)
def test_files_and_threads_are_limited_in_sum(box, source, complaint):
    reply = box.run(f"import os, threading, time\n{source}\ntime.sleep(5)\nresult = 1")
    assert complaint in reply["error"]
    assert list(box.scratch.iterdir()) == []


def test_output_is_limited(box):
    reply = box.run("print('x' * 10**6); result = 'y' * 17 * 2**20")
    assert len(reply["printed"]) < 70_000
    assert "too large" in reply["error"]


def test_time_is_limited_and_nothing_survives(box):
    source = """
        import signal, threading, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        threading.Thread(target=time.sleep, args=(20,)).start()
        time.sleep(20)
    """
    assert "did not finish within 0.2 s" in box.run(source, timeout_seconds=0.2)["error"]
    for _ in range(100):
        if not (left := processes_working_in(box.scratch)):
            break
        time.sleep(0.05)
    assert not left


def processes_working_in(folder):
    def works_there(process):
        try:
            return str((process / "cwd").readlink()).startswith(str(folder))
        except OSError:
            return False

    return [process.name for process in Path("/proc").glob("[0-9]*") if works_there(process)]
