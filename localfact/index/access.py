"""Who can read some files, and closing a folder that holds their text to everyone else."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from pathlib import Path

Readers = int  # beside the owner: the id of a group, or one of these two
EVERYONE, NOBODY = -1, -2

_READ, _ENTER = stat.S_IROTH, stat.S_IXOTH


def readers_of(files: Iterable[Path], copy: Path | None = None) -> Readers:
    """Those who can read them all. A folder that `copy` lies in too guards both alike, so it does not count."""
    seen = set((copy.resolve() / "_").parents) if copy else set()
    readers = EVERYONE
    for file in files:
        try:
            real = file.resolve()
            found = [_allowed(real, _READ) if real.is_file() or real.is_dir() else NOBODY]
            while (real := real.parent) not in seen:
                seen.add(real)
                found.append(_allowed(real, _ENTER))
        except OSError:
            return NOBODY
        if (readers := reduce(_both, found, readers)) == NOBODY:
            break
    return readers


def close(folder: Path, readers: Readers) -> bool:
    """Take access away from all but those readers; none is ever given. False if the folder stays open to more."""
    if (readers := _both(readers, now := _entrants(folder))) == now:
        return True
    if readers >= 0 and _has_acl(folder):
        readers = NOBODY
    with suppress(OSError):  # a colleague's folder, or a disk without modes
        _limit(folder, readers)
    close_contents(folder)
    return _entrants(folder) in (readers, NOBODY)


def close_contents(folder: Path) -> None:
    """Make each file as private as its folder, so that a copy of one is too."""
    if (readers := _entrants(folder)) != EVERYONE:
        for path in folder.rglob("*"):
            with suppress(OSError):  # the folder guards it all the same
                if not path.is_symlink():
                    _limit(path, readers)


def _limit(path: Path, readers: Readers) -> None:
    status = path.stat()
    kept = stat.S_IRWXU | stat.S_ISGID
    if readers == status.st_gid:
        kept |= stat.S_IRWXG
    elif readers >= 0:
        with suppress(PermissionError):  # we are not in that group
            os.chown(path, -1, readers)
            kept |= stat.S_IRGRP | stat.S_IXGRP
    if stat.S_IMODE(status.st_mode) & ~kept:
        path.chmod(status.st_mode & kept)


def _allowed(path: Path, right: int) -> Readers:
    """At least these have the right. An access control list may refuse it to any of them."""
    status = path.stat()
    if not status.st_mode & right << 3 or _has_acl(path):
        return NOBODY
    return EVERYONE if status.st_mode & right else status.st_gid


def _entrants(folder: Path) -> Readers:
    """At most these can enter it. An access control list may let in anyone."""
    status = folder.stat()
    if status.st_mode & stat.S_IXOTH or (status.st_mode & stat.S_IXGRP and _has_acl(folder)):
        return EVERYONE
    return status.st_gid if status.st_mode & stat.S_IXGRP else NOBODY


def _has_acl(path: Path) -> bool:
    with suppress(OSError, AttributeError):  # a disk, or a system, without extended attributes
        return "system.posix_acl_access" in os.listxattr(path)
    return False


def _both(one: Readers, other: Readers) -> Readers:
    return other if one in (EVERYONE, other) else one if other == EVERYONE else NOBODY
