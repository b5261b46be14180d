import os
import struct
from pathlib import Path

import pytest

from localfact.errors import LocalfactError
from localfact.index import build_index
from localfact.index.build import Run, add_to_index, embed_index
from tests.sources.samples import folder_of
from tests.support.access import OPEN, OWN, modes

INDEX, DOCS = Path("index"), Path("home/docs")
as_root = pytest.mark.skipif(os.geteuid(), reason="only root can give a file to any group")
pytestmark = pytest.mark.usefixtures("usual_umask")


@pytest.fixture(autouse=True)
def build(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    folder_of(DOCS, {"a.txt": "The mill shut.", "hr/b.txt": "Kim earns 90.", "c.bib": "@book{a, title={Mills}}"})
    return lambda *sources, out=INDEX, **options: build_index(sources or [DOCS], out, models, vectors=False, **options)


def test_public_files_give_a_public_index(build):
    build()
    assert modes(INDEX) == OPEN


@pytest.mark.parametrize(
    ("path", "mode"),
    [
        ("home/docs/hr/b.txt", 0o600),
        ("home/docs/a.txt", 0o604),
        ("home/docs/hr", 0o700),
        ("home/docs", 0o711),
        ("home", 0o700),
    ],
)
def test_one_private_file_or_folder_closes_it_from_the_start(build, path, mode):
    Path(path).chmod(mode)
    meanwhile = set()
    build(progress=lambda *_: meanwhile.add(INDEX.stat().st_mode & 0o777))
    assert (meanwhile, modes(INDEX)) == ({0o700}, OWN)
    build(out=Path("open"), public=True)
    assert modes(Path("open")) == OPEN


def test_a_folder_that_guards_the_index_too_does_not_count(build):
    Path("home").chmod(0o700)
    build(out=Path("home/index"))
    assert modes(Path("home/index")) == OPEN


def test_a_link_is_as_private_as_its_target(build):
    folder_of(Path("vault"), {"pay.txt": "Lee earns 95."}).chmod(0o700)
    (DOCS / "pay.txt").symlink_to(Path("vault/pay.txt").absolute())
    build()
    assert modes(INDEX) == OWN


def test_a_file_that_refuses_one_user_is_private(build):
    entries = [(1, 6, -1), (2, 0, 4242), (4, 4, -1), (0x10, 4, -1), (0x20, 4, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(DOCS / "a.txt", "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("this disk has no access control lists")
    build()
    assert modes(INDEX) == OWN


@as_root
def test_the_files_of_one_group_stay_with_it(build):
    def give(name, group):
        os.chown(DOCS / name, -1, group)
        (DOCS / name).chmod(0o640)

    give("a.txt", 4242)
    build()
    assert (modes(INDEX), {path.stat().st_gid for path in [INDEX, *INDEX.rglob("*")]}) == ({0o750, 0o640}, {4242})
    give("hr/b.txt", 4343)
    build()
    assert modes(INDEX) == OWN


def test_adding_closes_it_and_nothing_opens_it_again(build, models):
    build()
    (DOCS / "a.txt").chmod(0o600)
    add_to_index(INDEX, [], models, Run())
    assert modes(INDEX) == OWN
    add_to_index(INDEX, [folder_of(Path("news"), {"d.txt": "The weir is old."})], models, Run())
    assert embed_index(INDEX, models, Run()).embedded and modes(INDEX) == OWN
    build(Path("news"), overwrite=True)
    assert modes(INDEX) == OWN


def test_a_folder_that_cannot_be_closed_gets_no_private_text(build, monkeypatch):
    DOCS.chmod(0o700)
    monkeypatch.setattr(Path, "chmod", lambda *_: None)  # as on a disk without modes
    with pytest.raises(LocalfactError, match=r"cannot be closed.*--public"):
        build()
    assert not INDEX.exists()
