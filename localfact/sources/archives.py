"""The members of tar and zip archives, as streams. Nothing is ever unpacked under a member's name."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from localfact.sources.base import Problems, Unreadable
from localfact.sources.streams import Stream

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 0x1
_CHUNK = 1 << 16

Member = tuple[str, io.BufferedIOBase]


def tar_members(stream: Stream, problems: Problems) -> Iterator[Member]:
    try:
        with tarfile.open(fileobj=stream.content, mode="r|", bufsize=_CHUNK) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would remember every member
                if member.isfile():
                    yield member.name, cast(io.BufferedIOBase, archive.extractfile(member))
                elif not member.isdir():
                    problems.leave_out(member.name, "it is a link or a device; pack the file itself")
            # tarfile takes a bad or missing header for the end, which is really marked by zeros.
            rest = archive.fileobj.read(_CHUNK)
            if not rest:
                problems.stop_early("is cut short")
            elif rest.strip(b"\0"):
                problems.stop_early("is damaged (a member's header cannot be read)")
    except tarfile.TarError as error:
        problems.stop_early(f"is cut short or damaged ({error})")


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise Unreadable("is a damaged zip archive or Office file", "copy or save it again") from None


def zip_members(archive: zipfile.ZipFile, stream: Stream, problems: Problems) -> Iterator[Member]:
    members = sorted((member for member in archive.infolist() if not member.is_dir()), key=lambda info: info.filename)
    for done, member in enumerate(members):
        stream.share_read = done / len(members)
        if member.flag_bits & _ENCRYPTED:
            problems.leave_out(member.filename, "it is encrypted; unpack it first")
            continue
        try:
            file = archive.open(member)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            problems.leave_out(member.filename, f"it cannot be unpacked ({error}); unpack it first")
            continue
        with file:
            yield member.filename, cast(io.BufferedIOBase, file)
