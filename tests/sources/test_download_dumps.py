"""scripts/download-dumps against a loopback server, whose address every run is given."""

import hashlib
import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/download-dumps"
CONTENT = bytes(range(256)) * 40
SHA256 = hashlib.sha256(CONTENT).hexdigest()
EXPORTS = "/other/mediawiki_content_current/testwiki/"
FOLDER = f"{EXPORTS}2026-01-01/xml/bzip2/"
PART = "testwiki-p1p9.xml.bz2"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, asked = self.server, self.headers["Range"]
        fault = None
        if self.path.endswith(".bz2"):
            server.ranges.append(asked)
            fault = server.faults.pop(0) if server.faults else None
        if self.path not in server.files or fault == "busy":
            self.send_error(503 if fault else 404)
            return
        content = server.files[self.path]
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        is_partial = asked and fault != "no ranges" and self.headers["If-Range"] in (None, tag)
        start = int(asked[6:-1]) if is_partial else 0
        self.send_response(416 if start >= len(content) else 206 if is_partial else 200)
        if is_partial:
            span = "*" if start >= len(content) else f"{start}-{len(content) - 1}"
            self.send_header("Content-Range", f"bytes {span}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("Content-Type", "text/html" if fault == "login" else "application/octet-stream")
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write({"drop": content[start : start + 1000], "garble": content[::-1]}.get(fault, content[start:]))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.faults, server.ranges = f"http://127.0.0.1:{server.server_port}", [], []
        server.files = {
            EXPORTS: b'<a href="../">..</a><a href="2026-01-01/">done</a><a href="2026-02-01/">under way</a>',
            f"{FOLDER}SHA256SUMS": f"{SHA256}  {PART}\n".encode(),
            FOLDER + PART: CONTENT,
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("no_proxy", "*")
    main = runpy.run_path(str(SCRIPT))["main"]

    def run(*arguments):
        options = ["--mirror", server.url, "--out", str(tmp_path), "--wait", "0", "--retries", "1"]
        monkeypatch.setattr(sys, "argv", ["download-dumps", *options, *map(str, arguments)])
        return main(), capsys.readouterr().err

    return run


@pytest.fixture
def target(tmp_path):
    return tmp_path / "testwiki-2026-01-01" / PART


def test_it_fetches_the_newest_complete_export_once(server, run, target):
    assert run("testwiki")[0] == run("testwiki")[0] == 0
    assert (target.read_bytes(), server.ranges) == (CONTENT, [None])
    assert sorted(path.name for path in target.parent.iterdir()) == ["SHA256SUMS", PART]


@pytest.mark.parametrize(
    ("faults", "ranges"),
    [
        (["drop", "drop", "drop"], [None, "bytes=1000-", "bytes=2000-", "bytes=3000-"]),
        (["drop", "no ranges"], [None, "bytes=1000-"]),
        (["busy"], [None, None]),
        (["garble"], [None, None]),
    ],
)
def test_it_outlasts_faults(server, run, target, faults, ranges):
    server.faults = faults
    assert run("testwiki")[0] == 0
    assert (target.read_bytes(), server.ranges) == (CONTENT, ranges)


def test_a_second_run_resumes_and_verify_tells_the_states_apart(server, run, target, tmp_path):
    server.faults = ["drop", "busy"]
    status, errors = run("testwiki")
    assert status == 1 and "again to resume" in errors and not target.exists()
    assert "not fully downloaded" in run("--verify", tmp_path)[1]
    assert run("testwiki")[0] == run("--verify", tmp_path)[0] == 0
    assert server.ranges[-1] == "bytes=1000-"
    target.write_bytes(CONTENT[:-1])
    assert run("--verify", tmp_path) == (1, f"Error: {target} is damaged; copy or download again.\n")
    assert run("testwiki")[0] == 0 and target.read_bytes() == CONTENT


def test_a_part_that_is_already_whole_is_only_checked(run, target):
    target.parent.mkdir()
    target.with_name(f".{PART}.part").write_bytes(CONTENT)
    assert run("testwiki")[0] == 0 and target.read_bytes() == CONTENT


def test_halves_of_two_versions_are_not_joined(server, run, tmp_path):
    server.faults = ["drop", "busy"]
    assert run(server.url + FOLDER + PART)[0] == 1
    server.files[FOLDER + PART] = CONTENT[::-1]
    status, errors = run(server.url + FOLDER + PART)
    assert status == 0 and "only their length" in errors
    assert (tmp_path / PART).read_bytes() == CONTENT[::-1]


@pytest.mark.parametrize(
    ("faults", "listed", "cause"),
    [
        (["garble", "garble"], PART, "wrong checksum"),
        (["login"], PART, "a web page"),
        ([], "../up.xml.bz2", "plain file name"),
        ([], "gone.xml.bz2", "nothing at"),
    ],
)
def test_nothing_wrong_gets_a_name(server, run, tmp_path, faults, listed, cause):
    server.faults, server.files[f"{FOLDER}SHA256SUMS"] = faults, f"{SHA256}  {listed}\n".encode()
    status, errors = run("testwiki")
    assert status == 1 and cause in errors
    assert not list(tmp_path.rglob("*.bz2"))


def test_a_checksum_beside_a_file_is_used(server, run):
    server.files |= {"/lakes.zim": CONTENT, "/lakes.zim.sha256": b"0" * 64 + b"  lakes.zim\n"}
    assert "wrong checksum" in run(f"{server.url}/lakes.zim")[1]
    assert run(f"{server.url}/lakes.zim", "--checksum", SHA256)[0] == 0


def test_the_other_forms(server, run, tmp_path):
    files = {PART: {"sha1": hashlib.sha1(CONTENT).hexdigest()}, "index.txt.bz2": {}}
    status = {"jobs": {"articlesmultistreamdump": {"status": "done", "files": files}}}
    cirrus = "/other/cirrus_search_index/20260104/index_name%3Dtestwiki_content/"
    server.files |= {
        "/testwiki/": b'<a href="20260101/">',
        "/testwiki/20260101/dumpstatus.json": json.dumps(status).encode(),
        f"/testwiki/20260101/{PART}": CONTENT,
        "/other/cirrus_search_index/": b'<a href="20260104/">',
        cirrus: b'<a href="_SUCCESS"><a href="0.json.bz2">',
        f"{cirrus}0.json.bz2": CONTENT,
    }
    assert run("testwiki", "--form", "xml", "--date", "2026-01-01")[0] == run("testwiki", "--form", "cirrus")[0] == 0
    names = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.bz2"))
    assert names == [f"testwiki-20260101-xml/{PART}", "testwiki-20260104-cirrus/0.json.bz2"]
    assert "no complete dump" in run("testwiki", "--date", "2026-02-01")[1]
