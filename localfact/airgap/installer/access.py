"""Keeping what was private on the connected machine private in an installation."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from .manifest import Manifest


def private_folders(bundle: Path, manifest: Manifest, target: Path) -> list[str]:
    """Those that the manifest marks, and the indexes that someone has closed in the bundle or in the target."""
    closed = [
        index.folder
        for index in manifest.indexes
        if any(map(_is_closed, [bundle, (bundle / index.folder).parent, bundle / index.folder, target / index.folder]))
    ]
    return list(dict.fromkeys([*manifest.private, *closed]))


def close(folder: Path, replaced: Path) -> None:
    """For its owner alone, and for the group that the folder which it replaces was shared with."""
    group = replaced.stat().st_gid if _is_closed(replaced) and replaced.stat().st_mode & stat.S_IXGRP else None
    for path in [folder, *folder.rglob("*")]:
        mode = 0o700
        if group is not None:
            with suppress(PermissionError):  # we are not in that group
                os.chown(path, -1, group)
                mode = 0o750
        path.chmod(mode if path.is_dir() else mode & 0o640)


def _is_closed(folder: Path) -> bool:
    return folder.is_dir() and not folder.stat().st_mode & stat.S_IXOTH
