"""The limits that the kernel cannot keep for us: root ignores RLIMIT_NPROC, and no limit sums up a folder."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_THREADS = 64
MAX_FOLDER_BYTES = 64 * 2**20
MAX_FOLDER_ENTRIES = 1000


class Activity(NamedTuple):
    threads: int
    queued_seconds: float  # spent ready to run, waiting for a core


def activity_of(pid: int) -> Activity:
    """Of a process and its descendants. Zero where there is no /proc."""
    threads, queued, processes = 0, 0.0, [pid]
    while processes and threads <= MAX_THREADS:
        process = processes.pop()
        with suppress(OSError, IndexError):
            tasks = Path(f"/proc/{process}/task")
            threads += sum(1 for _ in tasks.iterdir())
            processes += map(int, (tasks / f"{process}/children").read_text().split())
            queued = max(queued, int((tasks / f"{process}/schedstat").read_text().split()[1]) / 1e9)
    return Activity(threads, queued)


def is_overfull(folder: str) -> bool:
    size, entries, folders = 0, 0, [folder]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                for entry in listing:
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_size
                    entries += 1
                    if size > MAX_FOLDER_BYTES or entries > MAX_FOLDER_ENTRIES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # what cannot be measured may be of any size
            return True
    return False


def remove_folder(folder: str) -> None:
    """Unlike shutil.rmtree, this survives folders that are unreadable or nested thousands deep."""
    for _ in range(3):  # a process that is being killed may still finish one write
        with suppress(OSError):
            return _remove(Path(folder))
    return None


def _remove(root: Path) -> None:
    pending, moved = [root], 0
    while pending:
        current = pending.pop()
        for path in list(current.iterdir()):
            if not stat.S_ISDIR(path.lstat().st_mode):
                path.unlink()
                continue
            path.chmod(0o700)
            moved += 1
            pending.append(path if current == root else path.rename(root / f"{moved}-{os.urandom(8).hex()}"))
        if current != root:
            current.rmdir()
    root.rmdir()
