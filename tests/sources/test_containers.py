"""Compression, archives and folders."""

import bz2
import gzip
import lzma
import os
import tempfile
import tracemalloc

import pytest

from localfact.errors import LocalfactError
from localfact.files.compression import zstd
from tests.sources.samples import PICTURE, each_item, folder_of, lines_of, pdf, put, read_all, tar, zipped
from tests.support.dumps import dump, json_lines, page, write

ONE, TWO = (json_lines({"id": name, "text": f"{name}."}).encode() for name in ("One", "Two"))
PACKINGS = {
    "zstd frames": zstd.compress(ONE) + zstd.compress(TWO),
    "zstd after a skippable frame": b"\x50\x2a\x4d\x18\x04\0\0\0size" + zstd.compress(ONE + TWO),
    "xz streams with padding": lzma.compress(ONE) + bytes(4) + lzma.compress(TWO),
    "bzip2 inside gzip": gzip.compress(bz2.compress(ONE + TWO)),
    "tar": tar({"a": ONE, "b": TWO}),
    "tar.zst of compressed parts": zstd.compress(tar({"a": bz2.compress(ONE), "b": gzip.compress(TWO)})),
    "zip in tar": tar({"parts.zip": zipped({"a": ONE, "b": TWO})}),
    "UTF-16 in zip": zipped({"a": (ONE + TWO).decode().encode("utf-16")}),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_packing_reads_alike(tmp_path, packing):
    items, warnings = read_all(write(tmp_path / "dump", PACKINGS[packing]))
    assert (lines_of(items), warnings) == (["One.", "Two."], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bz2.compress(ONE) + b"XX" + bz2.compress(TWO)[2:], "is damaged"),
        (lzma.compress(ONE) + b"XX" + lzma.compress(TWO)[2:], "is damaged"),
        (zstd.compress(ONE) + zstd.compress(TWO)[:9], "cut short"),
        (tar({"a": ONE, "b": TWO})[:1024], "cut short"),
        (tar({"a": ONE, "b": TWO})[:1540], "cut short"),
        (tar({"a": ONE, "b": TWO}).replace(b"b\0\0\0", b"c\0\0\0"), "is damaged"),
    ],
    ids=range(6),
)
def test_damage_keeps_what_came_before_and_is_never_silent(tmp_path, content, cause):
    tallies, warnings = [], []
    items = list(each_item([write(tmp_path / "dump", content)], warnings.append, tallies))
    assert lines_of(items) == ["One."]
    assert cause in warnings[0] and tallies[0].incomplete


@pytest.mark.parametrize("pack", [tar, zipped])
def test_a_member_is_never_written_under_its_own_name(tmp_path, monkeypatch, pack):
    scratch = tmp_path / "a/b/scratch"
    scratch.mkdir(parents=True)
    monkeypatch.chdir(scratch)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    names = ["../../up.pdf", f"{tmp_path}/absolute.pdf"]
    items, _ = read_all(write(tmp_path / "pack", pack(dict.fromkeys(names, pdf(put("It is read all the same."))))))
    assert [item.source for item in items] == ["pack/up.pdf#page=1", f"pack{tmp_path}/absolute.pdf#page=1"]
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["pack"]


def test_an_archive_lists_what_it_skips_and_ends_its_nesting(tmp_path):
    deep = zipped({"1.zip": zipped({"2.zip": zipped({"a.txt": "Deep."})})})
    files = {"a.txt": "Read.", "b.bin": bytes(range(256)), "__MACOSX/._a.txt": "x", "0.zip": deep}
    items, warnings = read_all(write(tmp_path / "pack.tar", tar(files)))
    assert lines_of(items) == ["Read."]
    for expected in ("b.bin of pack.tar: it is in no format", "too deep", "__MACOSX/._a.txt"):
        assert any(expected in warning for warning in warnings)


def test_a_folder_of_export_parts_is_read_in_order_without_its_companions(tmp_path):
    files = {
        "wiki-p10p19.xml.bz2": bz2.compress(dump(page("Ten", "Ten.", id=10), page("Talk:Ten", "No.", ns=1)).encode()),
        "wiki-p2p9.xml.bz2": bz2.compress(dump(page("Two", "Two.", id=2)).encode()),
        "wiki-p20p29.xml.bz2": bz2.compress(dump(page("Talk:Two", "No.", ns=1)).encode()),
        "wiki-index.txt.bz2": bz2.compress(b"600:1:A\n600:2:B: C\n900:3:D\n"),
        "SHA256SUMS": f"{'0' * 64}  wiki-p2p9.xml.bz2\n",
        "_SUCCESS": "",
    }
    items, warnings = read_all(folder_of(tmp_path / "export", files))
    assert [item.source for item in items] == ["testwiki:2@200", "testwiki:10@1000"]
    assert len(warnings) == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(PICTURE, PICTURE), "is scanned"),
        ("locked.pdf", pdf(put("Secret."), locked=True), "is encrypted"),
        ("cut.pdf", pdf(put("Lost."))[:200], "cut short or damaged"),
        ("error.pdf", "<html>Sign in</html>", "no PDF file"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted"),
        ("old.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "old Office format"),
        ("cut.docx", zipped({"word/document.xml": "<a/>"})[:50], "damaged"),
        ("sheet.xlsx", zipped({"[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>"}), "a spreadsheet"),
        ("photo.png", b"\x89PNG\r\n\x1a\n", "is an image"),
        ("binary.txt", bytes(range(256)) * 4, "no format"),
        ("prices.csv", "a,b\n1,2\n", "no format"),
        ("settings.json", '{\n  "a": 1\n}', "not JSON Lines"),
        ("empty.md", "", "is empty"),
        ("blank.html", "<html><script>draw()</script></html>", "no articles or text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_an_unreadable_file_is_a_warning_in_a_folder_and_an_error_alone(tmp_path, name, content, cause):
    folder = folder_of(tmp_path / "docs", {name: content, "z.txt": "Read."})
    items, (warning,) = read_all(folder)
    assert lines_of(items) == ["Read."]
    assert warning.startswith(f"Skipped docs/{name}: it ") and cause in warning
    with pytest.raises(LocalfactError, match=cause):
        read_all(folder / name)


def test_a_folder_as_people_leave_it(tmp_path):
    files = {"b/README": "One.", "c.txt": "Two.", "~$c.docx": "Lock.", ".git/x.txt": "No.", "c.txt~": "Old."}
    folder = folder_of(tmp_path / "docs", files | {"index/passages.sqlite": ""})
    (folder / "b/loop").symlink_to(folder)
    (folder / "a-link.txt").symlink_to(folder / "c.txt")
    (folder / "dangling.txt").symlink_to(tmp_path / "gone")
    (folder / "self").symlink_to(folder / "self")
    os.mkfifo(folder / "pipe.txt")
    items, warnings = read_all(folder, folder / "c.txt", folder / "b")
    assert [item.source for item in items] == ["docs/b/README", "docs/c.txt"]
    assert warnings[0].endswith("not read: .git, c.txt~, ~$c.docx.")
    skipped = [warning.split()[1] for warning in warnings[1:]]
    assert skipped == ["docs/index:", "docs/pipe.txt:", "docs/dangling.txt:", "docs/self:"]


def test_files_of_the_same_name_are_told_apart(tmp_path):
    odd = [os.fsdecode(name) for name in (b"caf\xe8.txt", b"caf\xe9.txt")]
    folder_of(tmp_path, dict.fromkeys(["hr/docs/a.txt", "it/docs/a.txt", *(f"x/{name}" for name in odd)], "Same."))
    items, _ = read_all(tmp_path / "hr/docs", tmp_path / "it/docs", tmp_path / "x")
    assert [item.source for item in items] == ["docs/a.txt", "it/docs/a.txt", r"x/caf\xe8.txt", r"x/caf\xe9.txt"]


@pytest.mark.parametrize("files", [{}, {"a.png": b"\x89PNG"}])
def test_a_folder_with_nothing_to_read_is_an_error(tmp_path, files):
    with pytest.raises(LocalfactError, match="no file that can be read"):
        read_all(folder_of(tmp_path, files))


def test_memory_does_not_grow_with_a_dump(tmp_path):
    row = json_lines({"text": "x" * 100_000})
    path = write(tmp_path / "dump", zstd.compress(tar({"rows": row * 200})))
    tracemalloc.start()
    try:
        count = sum(1 for _ in each_item([path], print, []))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 200
    assert peak < len(row) * 200 / 4
