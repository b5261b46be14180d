import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from localfact import installation
from localfact.airgap.installer.manifest import BundledIndex, File, Machine, Manifest, verified
from localfact.airgap.installer.record import Record
from localfact.config import load_profile
from tests.support.bundles import seal, wheel

WHEEL = "wheels/example-1.0-py3-none-any.whl"


def test_a_bundle_of_format_1_opens(example, run_cli):
    manifest = verified(example)
    assert manifest.machine == Machine("3.11", "x86_64", "2.28", None)
    assert [one.licence for one in (*manifest.packages, *manifest.models)] == ["MIT", "apache-2.0"]
    assert manifest.indexes[0].embedder in manifest.models[0].known_as
    status, out, _ = run_cli("bundle", "verify", example)
    assert status == 0
    assert json.loads((example / "manifest.json").read_text())["sha256"] in out


def test_an_installation_of_format_1_opens(example, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "formats/installation-1/installation.json", example)
    (example / "venv").mkdir()
    (example / "venv/localfact-installation").touch()
    monkeypatch.setattr(sys, "prefix", str(example / "venv"))
    assert Record.read(example).is_as_written(example, "models.yaml")
    assert (installation.model("example/embedder@main") / "config.json").is_file()
    assert (load_profile().name, load_profile().indexes) == ("audit", (str(example / "indexes/notes"),))
    (own := example / "own.yaml").write_text("profiles: {strict: {extends: audit, indexes: []}}")
    assert (load_profile(config=own).embedder.name, load_profile(config=own).indexes) == ("example/embedder", ())


def test_every_changed_missing_and_extra_file_is_named(example, run_cli):
    (example / "models.yaml").write_bytes((example / "models.yaml").read_bytes().replace(b"cpu", b"gpu"))
    (example / WHEEL).unlink()
    (example / "wheels/.stowaway").touch()
    status, _, err = run_cli("bundle", "verify", example)
    assert status == 2
    assert f"(models.yaml is changed, wheels/.stowaway is extra, {WHEEL} is missing)" in err


def test_links_and_pipes_are_refused_unopened(example, tmp_path, run_cli):
    (example / "wheels").rename(tmp_path / "elsewhere")
    (example / "wheels").symlink_to(tmp_path / "elsewhere")
    (example / "models.yaml").unlink()
    os.mkfifo(example / "models.yaml")
    status, _, err = run_cli("bundle", "verify", example)
    assert status == 2
    assert "models.yaml is a link or a special file, wheels is a link or a special file" in err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"MIT"', '"BSD"'), "manifest.json is changed"),
        (lambda text: text[:100], "not valid JSON"),
        (lambda text: text.replace('"format": 1', '"format": 3'), "format 3, newer"),
        (lambda text: text.replace('"sha256"', '"md5"'), "malformed"),
        (lambda text: "[]", "not a bundle"),
    ],
)
def test_a_bad_manifest_is_one_sentence(example, run_cli, change, message):
    (path := example / "manifest.json").write_text(change(path.read_text()))
    status, _, err = run_cli("bundle", "verify", example)
    assert (status, err.count("\n")) == (2, 1)
    assert message in err


@pytest.mark.parametrize("path", ["../out", "{tmp}/out", "models/../../out", "a\\..\\..\\out", "a//b", ".", "", "a\0"])
@pytest.mark.parametrize("field", ["files", "models", "indexes", "packages"])
def test_no_path_in_a_manifest_leads_outside(example, tmp_path, run_cli, field, path):
    path, manifest = path.format(tmp=tmp_path), Manifest.read(example)
    changed = {
        "files": manifest.files | {path: File(0, "")},
        "models": [replace(manifest.models[0], folder=path)],
        "indexes": [BundledIndex(path, "", None)],
        "packages": [replace(manifest.packages[0], file=path)],
    }
    seal(example, manifest, **{field: changed[field]})
    status, _, err = run_cli("bundle", "install", example, tmp_path / "target")
    assert (status, "could lead outside" in err) == (2, True)
    assert list(tmp_path.iterdir()) == [example]


def test_no_path_in_a_wheel_leads_outside(example, tmp_path, run_cli):
    manifest = Manifest.read(example)
    wheel(example / "wheels", "example", files={"../../../../../out": ""})
    seal(example, manifest)
    status, _, err = run_cli("bundle", "install", example, tmp_path / "target")
    assert (status, "could lead outside" in err) == (2, True)
    assert list(tmp_path.iterdir()) == [example]


@pytest.mark.parametrize(("name", "private"), [("bundle-1", []), ("bundle-2", ["indexes/notes"])])
def test_a_stored_bundle_keeps_its_digest_and_what_is_private(name, private):
    bundle = Path(__file__).parents[1] / "formats" / name
    manifest = verified(bundle)
    assert (manifest.private, manifest.as_json()) == (private, (bundle / "manifest.json").read_text())
