"""Checking the machine, and updating an installation. test_nothing_leaves.py installs a whole bundle."""

import json
import os
import platform
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from localfact import installation
from localfact.airgap.create import create
from localfact.airgap.installer import install, machine
from localfact.airgap.installer.changes import changing
from localfact.airgap.installer.manifest import BundleError, Machine, Manifest, describe, entries
from localfact.airgap.installer.record import Record
from localfact.index import Index, build_index
from localfact.models import conversion
from localfact.models.network import Job
from tests.support.access import OPEN, OWN, modes
from tests.support.bundles import seal

HERE = Machine("{}.{}".format(*sys.version_info), platform.machine(), "2.17", None)


def contents(folder):
    return {name: describe(folder / name) for name, _ in entries(folder)}


@pytest.fixture
def target(tmp_path):
    """An installation whose program is a script that agrees to everything."""
    (tmp_path / "target/bin").mkdir(parents=True)
    (tmp_path / "target/installation.json").write_text(Record().as_json())
    set_program(tmp_path / "target", "exit 0")
    return tmp_path / "target"


def set_program(target, script):
    (target / install.PROGRAM).write_text(f"#!/bin/sh\n{script}\n")
    (target / install.PROGRAM).chmod(0o755)


@pytest.fixture
def update(tmp_path_factory, models):
    def make(name, text, **options):
        folder = tmp_path_factory.mktemp("update")
        (folder / "page.jsonl").write_text(json.dumps({"title": "Mill", "text": text}))
        build_index([folder / "page.jsonl"], folder / name, models, vectors=False)
        create(folder / "bundle", None, [folder / name], None, tell=print, warn=print, **options)
        return folder / "bundle"

    return make


@pytest.mark.parametrize(
    ("changes", "fix"),
    [
        ({"python": "3.99"}, f"--python-version {HERE.python}"),
        ({"architecture": "riscv64"}, "--platform manylinux_2_"),
        ({"glibc": "2.100"}, "--platform manylinux_2_"),
    ],
)
def test_a_bundle_for_another_machine_changes_nothing(example, tmp_path, run_cli, changes, fix):
    seal(example, Manifest.read(example), machine=replace(HERE, **changes))
    status, _, err = run_cli("bundle", "install", example, tmp_path / "target")
    assert (status, fix in err, (tmp_path / "target").exists()) == (2, True, False)


def test_all_that_vllm_and_the_disk_lack_is_told_at_once(example, tmp_path, monkeypatch, run_cli):
    manifest = Manifest.read(example)
    seal(example, manifest, machine=replace(HERE, cuda=13), packages=[replace(manifest.packages[0], name="vllm")])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(machine.sysconfig, "get_path", lambda _: str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1))
    status, _, err = run_cli("bundle", "install", example, tmp_path / "target")
    assert status == 2
    assert all(lack in err for lack in ("NVIDIA's driver", "C compiler", "Python's headers", "free some space"))

    for name in ("gcc", "Python.h", "nvidia-smi"):
        (tmp_path / name).write_text("#!/bin/sh\necho 550.54.14\n")
        (tmp_path / name).chmod(0o755)
    assert not list(machine.vllm_problems(12))
    assert ["driver 580 or later and this is 550" in problem for problem in machine.vllm_problems(13)] == [True]


def test_a_first_installation_that_fails_leaves_nothing(example, tmp_path, run_cli):
    manifest = Manifest.read(example)
    seal(example, manifest, machine=HERE, packages=[replace(manifest.packages[0], name="pip")])
    status, _, err = run_cli("bundle", "install", example, tmp_path / "target")
    assert (status, "pip failed" in err, (tmp_path / "target").exists()) == (2, True, False)


def test_a_folder_of_other_things_is_left_alone(example, tmp_path, run_cli):
    seal(example, Manifest.read(example), machine=HERE)
    (folder := tmp_path / "mine").mkdir()
    (folder / "thesis.txt").touch()
    status, _, err = run_cli("bundle", "install", example, folder)
    assert (status, "left alone" in err, [*contents(folder)]) == (2, True, ["thesis.txt"])


@pytest.mark.usefixtures("usual_umask")
def test_a_private_index_stays_private_though_the_modes_are_lost_on_the_way(update, target):
    bundle = update("wiki", "It closed in 1931.")  # from a temporary folder, which is private
    assert (modes(bundle), json.loads((bundle / "manifest.json").read_text())["format"]) == (OWN, 2)
    subprocess.run(["chmod", "-R", "go+rX", bundle], check=True)
    set_program(target, f"stat -c %a {target}/.localfact-installing >> {target}/../meanwhile")
    install.install(bundle, target, print)
    assert (modes(target / "indexes/wiki"), set((target / "../meanwhile").read_text().split())) == (OWN, {"700"})


@pytest.mark.usefixtures("usual_umask")
def test_a_public_index_is_open_until_someone_closes_it(update, target):
    bundle, installed = update("wiki", "It closed in 1931.", public=True), target / "indexes/wiki"
    assert (modes(bundle), json.loads((bundle / "manifest.json").read_text())["format"]) == (OPEN, 1)
    install.install(bundle, target, print)
    assert modes(installed) == OPEN
    bundle.chmod(0o700)
    install.install(bundle, target, print)
    assert modes(installed) == OWN
    install.install(update("wiki", "It closed in 1932.", public=True), target, print)
    assert modes(installed) == OWN


def test_an_update_keeps_the_group_that_an_index_was_shared_with(update, target):
    installed, group = target / "indexes/wiki", os.getegid() or 4242
    install.install(update("wiki", "It closed in 1931."), target, print)
    os.chown(installed, -1, group)
    installed.chmod(0o750)
    install.install(update("wiki", "It closed in 1932."), target, print)
    assert (modes(installed), {path.stat().st_gid for path in installed.rglob("*")}) == ({0o750, 0o640}, {group})


def test_the_script_needs_only_python_and_runs_no_stray_file(update, target):
    bundle = update("wiki", "It closed in 1931.")
    script = [sys.executable, "-S", "-E", bundle / "install.py", target]
    assert subprocess.run(script, capture_output=True).returncode == 0
    (bundle / "argparse.py").write_text("raise SystemExit(7)")
    done = subprocess.run(script, capture_output=True, text=True)
    assert (done.returncode, "(argparse.py is extra)" in done.stderr) == (2, True)


def test_indexes_alone_replace_and_add_and_keep_the_order(update, target):
    for name, text in [("wiki", "It closed in 1931."), ("notes", "It is red."), ("wiki", "It closed in 1932.")]:
        install.install(bundle := update(name, text), target, print)
    assert list(Record.read(target).indexes) == ["wiki", "notes"]
    assert Index.open(target / "indexes/wiki").fingerprint == Manifest.read(bundle).indexes[0].fingerprint
    assert sorted(path.name for path in target.iterdir()) == [
        "bin",
        "indexes",
        "installation.json",
        "manifests",
        "onnx",
    ]


def test_indexes_alone_need_an_installation(update, tmp_path):
    with pytest.raises(BundleError, match="install a whole one first"):
        install.install(update("wiki", "It is red."), tmp_path / "new", print)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("failing", ["index", "models"])
def test_an_update_that_fails_is_undone(update, target, failing):
    install.install(update("wiki", "It closed in 1931."), target, print)
    set_program(target, f'[ "$1" != {failing} ] || {{ echo "Too new." >&2; exit 2; }}')
    before = contents(target)
    with pytest.raises(BundleError, match=r"failed \(Too new\)"):
        install.install(update("wiki", "It closed in 1932."), target, print)
    assert contents(target) == before


def test_an_update_that_is_killed_is_undone_by_the_next(update, target):
    install.install(update("wiki", "It closed in 1931."), target, print)
    set_program(target, '[ "$1" != models ] || kill -9 $PPID')
    before = contents(target)
    assert subprocess.run([sys.executable, update("wiki", "It closed.") / "install.py", target]).returncode == -9
    assert contents(target) != before
    with changing(target), pytest.raises(BundleError, match="Another process"), changing(target):
        pass
    assert contents(target) == before


def test_an_index_that_was_changed_here_is_not_replaced(update, target, tmp_path, models):
    install.install(bundle := update("wiki", "It closed in 1931."), target, print)
    (tmp_path / "ours.txt").write_text("Our own notes.")
    build_index([tmp_path / "ours.txt"], target / "indexes/wiki", models, vectors=False, overwrite=True)
    with pytest.raises(BundleError, match="changed on this machine"):
        install.install(bundle, target, print)


def test_an_edited_profile_is_never_lost(example, target, monkeypatch):
    monkeypatch.setattr(install, "_install_packages", lambda *_: None)
    seal(example, Manifest.read(example), machine=HERE)
    install.install(example, target, print)
    (target / "models.yaml").write_text("edited")
    install.install(example, target, print)
    assert (target / "models.yaml").read_text() == "edited"

    (example / "models.yaml").write_text("newer")
    seal(example, Manifest.read(example))
    install.install(example, target, print)
    assert [path.read_text() for path in sorted(target.glob("models*.yaml"))] == ["edited", "newer"]


def test_a_model_is_converted_once_for_all_of_an_installations_users(target, profile, tmp_path, monkeypatch):
    monkeypatch.setattr(installation, "folder", lambda: target)
    monkeypatch.setattr(conversion, "_convert_apart", lambda spec, job, folder: folder.mkdir())
    (target / "onnx").mkdir()
    for user in ("one", "other"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / user))
        assert conversion.converted(profile.embedder, Job.EMBED).parent == target / "onnx"
        assert not (tmp_path / user).exists()


def test_an_installed_index_keeps_its_embedder(example, target):
    manifest = Manifest.read(example)
    moved = replace(manifest, indexes=[], models=[replace(manifest.models[0], folder="models/example--embedder/new")])
    with pytest.raises(BundleError, match="notes needs other weights"):
        Record().after(manifest).require_no_loss(target, moved)


def test_nothing_is_written_through_a_link_in_the_target(update, target, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (target / "indexes").symlink_to(elsewhere)
    with pytest.raises(BundleError, match="through a link"):
        install.install(update("wiki", "It is red."), target, print)
    assert not any(elsewhere.iterdir())
