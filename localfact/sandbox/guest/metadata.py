"""The modes and times of files in the sandbox's folder, which `shutil.copy` and its kin set.

The kernel cannot allow these calls for one folder alone, so they stay refused, and what they would set is kept here.
"""

import os
import stat
import time
from collections.abc import Callable
from typing import Any

from . import withheld

_FIELDS = [name for name in dir(os.stat_result) if name.startswith("st_")]
_real_stat = os.stat
# By inode. Times hold until the file is next written, which its true time of change tells.
_modes: dict[int, int] = {}
_times: dict[int, tuple[int, int, int]] = {}


def keep_in_memory() -> None:
    for name, stand_in in (("chmod", _chmod), ("fchmod", _chmod), ("utime", _utime)):
        setattr(os, name, _in_the_folder(getattr(os, name), stand_in))
    for name in ("stat", "lstat", "fstat"):
        setattr(os, name, _amended(getattr(os, name)))
    for name in ("remove", "unlink", "rmdir"):
        setattr(os, name, _forgetting(getattr(os, name)))


def _in_the_folder(real: Callable[..., Any], stand_in: Callable[..., None]) -> Callable[..., Any]:
    def change(path: Any, *arguments: Any, dir_fd: int | None = None, follow_symlinks: bool = True, **more: Any) -> Any:
        if isinstance(path, int) or withheld.is_own(path):
            return stand_in(_real_stat(path, dir_fd=dir_fd), *arguments, **more)
        return real(path, *arguments, **more)

    return withheld.in_place_of(real, change)


def _chmod(file: os.stat_result, mode: int) -> None:
    _modes[file.st_ino] = stat.S_IMODE(mode)
    if mode & 0o600 != 0o600:
        withheld.note("it counts on a file's mode, which the sandbox does not enforce")


def _utime(
    file: os.stat_result, times: tuple[float, float] | None = None, *, ns: tuple[int, int] | None = None
) -> None:
    read, written = ns or [round(seconds * 1e9) for seconds in times or [time.time()] * 2]
    _times[file.st_ino] = (file.st_mtime_ns, read, written)


def _amended(real: Callable[..., os.stat_result]) -> Callable[..., Any]:
    def look(*arguments: Any, **keywords: Any) -> os.stat_result:
        file = real(*arguments, **keywords)
        if file.st_ino not in _modes and file.st_ino not in _times:
            return file
        items, fields = list(file), {name: getattr(file, name) for name in _FIELDS}
        items[stat.ST_MODE] = stat.S_IFMT(file.st_mode) | _modes.get(file.st_ino, stat.S_IMODE(file.st_mode))
        when, read, written = _times.get(file.st_ino, (None, 0, 0))
        if when == file.st_mtime_ns:
            items[stat.ST_ATIME], items[stat.ST_MTIME] = read // 10**9, written // 10**9
            fields.update(st_atime=read / 1e9, st_atime_ns=read, st_mtime=written / 1e9, st_mtime_ns=written)
        in_order = ("st_mode", "st_ino", "st_dev", "st_nlink", "st_uid", "st_gid", "st_size")
        return os.stat_result(items, {name: fields[name] for name in fields if name not in in_order})

    return withheld.in_place_of(real, look)


def _forgetting(real: Callable[..., None]) -> Callable[..., Any]:
    def remove(path: Any, *, dir_fd: int | None = None) -> None:
        inode = _real_stat(path, dir_fd=dir_fd, follow_symlinks=False).st_ino
        real(path, dir_fd=dir_fd)
        _modes.pop(inode, None)
        _times.pop(inode, None)

    return withheld.in_place_of(real, remove)
