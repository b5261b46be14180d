"""Which interpreter runs in the sandbox, what it may read, and the command that starts it."""

import os
import shutil
import site
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from localfact.sandbox.tools import Tool

_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")
_SYSTEM_DATA = ("/usr/share/zoneinfo", "/dev/urandom")
_START = "import sys; sys.path.append(sys.argv[1]); from guest.serve import main; sys.path.pop(); main()"


@dataclass(frozen=True)
class Interpreter:
    executable: str
    libraries: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    guest: Path = Path(__file__).resolve().parent / "guest"
    tool: Tool | None = None  # the program that it is to become

    @classmethod
    def current(cls) -> "Interpreter":
        """This Python with its installed packages. Editable installs are left out: they lie among users' files."""
        libraries = (sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib")
        installed = [*site.getsitepackages(), site.getusersitepackages()]
        packages = tuple(path for path in sys.path if path in installed)
        return cls(os.path.realpath(sys.executable), libraries, packages)

    def readable(self) -> list[str]:
        paths = [*_SYSTEM_LIBRARIES, *_SYSTEM_DATA, *self.libraries, *self.packages, self.executable, str(self.guest)]
        paths += self.tool.readable if self.tool else []
        return [path for path in dict.fromkeys(paths) if os.access(path, os.F_OK)]

    def command(self, backend: str, folder: str) -> list[str]:
        # Not -I, which would ignore the hash seed: the order of a set must not change a verdict between runs.
        python = [self.executable, "-S", "-s", "-P", "-X", "utf8", "-c", _START, str(self.guest.parent)]
        if backend != "bubblewrap":
            return python
        bwrap = shutil.which("bwrap")
        if bwrap is None:
            raise FileNotFoundError("bwrap is not installed")
        command = [bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--dev", "/dev"]
        readable = [path for path in self.readable() if not path.startswith("/dev/")]
        for path in readable:
            if not any(Path(path).parent.is_relative_to(other) for other in readable):
                command += ["--ro-bind", path, path]
        command += ["--bind", folder, folder, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", folder]
        # With no /proc, an interpreter cannot find its shared libraries relative to itself.
        return [*command, "--setenv", "LD_LIBRARY_PATH", ":".join(self.libraries) or "/lib", *python]
