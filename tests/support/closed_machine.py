"""A machine with only loopback, on which strace records each address that any process, native code too, turns to."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

LLM_PORT, SERVE_PORT, NAME_SERVER_PORT = 8000, 5003, 53

# Only localhost is known without asking, so any other look-up shows as a packet to this machine's own port 53.
_NETWORK_FILES = {
    "hosts": "127.0.0.1 localhost\n",
    "resolv.conf": "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
}
_ADDRESS = re.compile(r"\{sa_family=(AF_\w+), ([^}]*)\}")
_HOST_AND_PORT = re.compile(r'htons\((\d+)\).*?"([^"]+)"')
# System libraries try these for a user's name and for a UUID. Here they are hidden, so nothing answers.
_LOCAL_DAEMONS = ("/var/run/nscd", "/run/uuidd")


class ClosedMachine:
    def __init__(self, folder):
        for tool in ("bwrap", "strace"):
            if not shutil.which(tool):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {tool}; run scripts/install-test-tools")
        self.folder, self.home = folder, folder / "home"
        self.home.mkdir(parents=True)
        for name, content in _NETWORK_FILES.items():
            (folder / name).write_text(content)

    def run(self, *command):
        """From an empty environment. Gives the finished process, and the addresses that it turned to."""
        closed = ["bwrap", "--dev-bind", "/", "/", "--unshare-user", "--unshare-net", "--die-with-parent"]
        closed += ["--uid", "0", "--gid", "0", "--cap-add", "ALL"]
        for daemon in filter(Path.exists, map(Path, _LOCAL_DAEMONS)):
            closed += ["--tmpfs", daemon.resolve()]
        for name in _NETWORK_FILES:
            closed += ["--ro-bind", self.folder / name, Path("/etc", name).resolve()]
        trace = self.folder / "trace"
        traced = ["strace", "--follow-forks", "--seccomp-bpf", "--quiet=all", "--signal=none", f"--output={trace}"]
        traced += ["--trace=connect,sendto,sendmsg,sendmmsg", "--string-limit=1"]
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        environment |= {name: os.environ[name] for name in ["OMP_NUM_THREADS"] if name in os.environ}
        done = subprocess.run(
            [*closed, *traced, *command], env=environment, cwd=self.folder, capture_output=True, text=True
        )
        print(done.stderr, file=sys.stderr)
        return done, _addresses(trace.read_text(errors="replace"))


def _addresses(trace):
    """All but netlink, which speaks to this kernel only."""
    found = set()
    for family, address in _ADDRESS.findall(trace):
        if family in ("AF_INET", "AF_INET6"):
            port, host = _HOST_AND_PORT.search(address).groups()
            found.add((host, int(port)))
        elif family != "AF_NETLINK" and not any(f'"{daemon}/' in address for daemon in _LOCAL_DAEMONS):
            found.add((family, address))
    return found
