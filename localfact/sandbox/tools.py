"""Programs other than Python that run in the sandbox, such as Node.js."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Tool:
    executable: str
    version: str

    @property
    def readable(self) -> list[str]:
        """Debian keeps parts of Node.js apart from it, and conda has libraries of its own."""
        prefix = Path(self.executable).parent.parent
        libraries = [str(prefix / "lib")] if (prefix / "conda-meta").is_dir() else []
        return [self.executable, "/usr/share/nodejs", *libraries]


@cache
def find_tool(name: str) -> Tool | None:
    """By its path, or on the PATH. None if it is missing, or does not start."""
    if (path := shutil.which(name)) is None:
        return None
    try:
        said = subprocess.run([path, "--version"], env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(rb"\d+\.\d+\.\d+", said.stdout)
    return Tool(os.path.realpath(path), version[0].decode()) if version else None
