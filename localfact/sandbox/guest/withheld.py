"""Notices when code asks for what the sandbox withholds, since it may swallow the refusal and then seem wrong.

This only spares right code a refutation. The kernel does the withholding.
"""

import os
import sys
from collections.abc import Callable
from functools import wraps
from types import FrameType
from typing import Any

SOURCE_NAME = "<code>"
FILES = "it needs a file, the network or another process, which the sandbox does not give"
_MACHINE = "it needs a user, a setting or a program of the machine, which the sandbox does not give"
_REFUSED = frozenset(
    "socket.bind socket.connect socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr socket.getservbyname "
    "subprocess.Popen os.system os.fork os.forkpty os.exec os.posix_spawn os.link os.symlink os.chown os.setxattr "
    "webbrowser.open".split()
)
_ON_A_PATH = frozenset("open os.listdir os.scandir os.mkdir os.remove os.rmdir os.chdir sqlite3.connect".split())
_GO_BETWEENS = ("os", "collections.abc", "_collections_abc", "posixpath", "shutil", __name__)


class _Notes:
    def __init__(self) -> None:
        self.reason: str | None = None
        self.folder = ""
        self.readable: tuple[str, ...] = ()
        self.used_folder = False


notes = _Notes()


def note(reason: str) -> None:
    if not _is_importing():
        notes.reason = notes.reason or reason


def _is_importing() -> bool:
    """A library that is being imported looks around the machine, and does without what it cannot find."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def take() -> str | None:
    """What was withheld since this was last asked."""
    reason, notes.reason = notes.reason, None
    return reason


def is_own(path: Any) -> bool:
    """Whether a path lies in the sandbox's folder."""
    return f"{os.path.abspath(os.fsdecode(path))}/".startswith(f"{notes.folder}/")  # noqa: PTH100


def watch(folder: str, readable: list[str]) -> None:
    import pwd

    notes.folder, notes.readable = folder, (*readable, os.devnull)
    sys.addaudithook(_audit)
    for name in ("stat", "lstat", "access"):  # these raise no audit event
        setattr(os, name, _before(getattr(os, name), _look_at))
    for name in ("getpwuid", "getpwnam", "getpwall"):
        setattr(pwd, name, _before(getattr(pwd, name), lambda *_: note(_MACHINE)))
    variables = type(os.environ)
    variables.__getitem__ = _before(variables.__getitem__, _look_up)  # type: ignore[method-assign]


def _before(function: Callable[..., Any], observe: Callable[..., None]) -> Callable[..., Any]:
    def observed(*arguments: Any, **keywords: Any) -> Any:
        observe(*arguments)
        return function(*arguments, **keywords)

    return in_place_of(function, observed)


def in_place_of(real: Callable[..., Any], stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """`shutil` asks these sets what a function of `os` can do."""
    for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if real in abilities:
            abilities.add(stand_in)
    return wraps(real)(stand_in)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _ON_A_PATH:
        _look_at(*arguments)
    elif event in _REFUSED or (event == "socket.__new__" and arguments[1] != 1):  # 1 is asyncio's local pair
        note(FILES)


def _look_at(path: Any = None, *_: Any) -> None:
    if not isinstance(path, str | bytes | os.PathLike) or os.fsdecode(path).startswith(("<", ":memory:")):
        return
    if is_own(path):
        notes.used_folder = notes.used_folder or not _is_importing()
    elif not (text := os.fsdecode(path)).startswith(notes.readable) and not notes.folder.startswith(text):
        note(FILES)


def _look_up(variables: Any, name: Any) -> None:
    """Libraries read many variables that are rarely set, so only the code's own questions count."""
    if name in list(variables):
        return
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__name__") in _GO_BETWEENS:
        frame = frame.f_back
    if frame is not None and frame.f_code.co_filename == SOURCE_NAME:
        note(_MACHINE)
