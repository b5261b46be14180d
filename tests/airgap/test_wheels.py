"""The real pip, on a folder of small wheels."""

import os
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

import localfact
from localfact import LocalfactError
from localfact.airgap import own_wheel, wheels
from localfact.airgap.installer.manifest import Machine
from localfact.airgap.platforms import Platform
from tests.support.bundles import wheel

NEEDS = [
    "Requires-Dist: rich",
    "Requires-Dist: native[fast]",
    "Requires-Dist: backport; python_version < '3.30'",
    "Requires-Dist: vllm; extra == 'vllm'",
]
NATIVE_NEEDS = ["Provides-Extra: fast", "Requires-Dist: neon; platform_machine == 'aarch64' and extra == 'fast'"]


@pytest.fixture
def own(tmp_path, monkeypatch):
    index = tmp_path / "index"
    for name, version in [("rich", metadata.version("rich")), ("rich", "999"), ("localfact", "999")]:
        wheel(index, name, version)
    for name in ("backport", "neon"):
        wheel(index, name)
    for tag in ("manylinux_2_17_x86_64", "manylinux_2_27_aarch64", "manylinux_2_39_aarch64"):
        wheel(index, "native", tag=f"cp311-abi3-{tag}", fields=NATIVE_NEEDS)
    torch = metadata.version("torch").partition("+")[0]
    wheel(index, "vllm", fields=[f"Requires-Dist: torch=={torch}"])
    wheel(index, "torch", f"{torch}+cpu")
    wheel(index, "torch", torch, fields=["Requires-Dist: nvidia-cuda-runtime"])
    wheel(index, "nvidia-cuda-runtime", "13.0.96")
    for name, value in {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(index)}.items():
        monkeypatch.setenv(name, value)
    return wheel(tmp_path / "wheels", "localfact", "0.1", fields=["Provides-Extra: vllm", *NEEDS])


def test_another_target_gets_its_own_wheels_in_the_versions_installed_here(own):
    platform = Platform.named("3.30", "aarch64")
    gathered = wheels.gather(own, platform, with_vllm=False)
    versions = {one.name: one.version for one in gathered}
    assert versions == {"localfact": "0.1", "native": "1.0", "neon": "1.0", "rich": metadata.version("rich")}
    assert wheels.machine_for(gathered, platform) == Machine("3.30", "aarch64", "2.27", None)


def test_vllm_brings_the_cuda_build_of_torch(own, monkeypatch):
    monkeypatch.setattr(wheels, "_installed_versions", lambda: {"torch": metadata.version("torch")})
    platform = Platform.named("3.11", "manylinux_2_35_x86_64")
    gathered = wheels.gather(own, platform, with_vllm=True)
    assert {"vllm", "backport"} <= {one.name for one in gathered}
    assert wheels.machine_for(gathered, platform) == Machine("3.11", "x86_64", "2.17", 13)


def test_a_pip_that_ignores_the_targets_markers_is_caught(own, monkeypatch):
    run_pip = wheels.run_pip
    monkeypatch.setattr(wheels, "run_pip", lambda arguments, _: run_pip(arguments, {"platform_machine": "x86_64"}))
    with pytest.raises(LocalfactError, match="pip left out neon"):
        wheels.gather(own, Platform.named("3.11", "aarch64"), with_vllm=False)


def test_a_target_with_no_wheel_is_one_sentence(own):
    with pytest.raises(LocalfactError, match=r"^pip cannot gather[^\n]*native[^\n]*$"):
        wheels.gather(own, Platform.named("3.11", "manylinux2014_aarch64"), with_vllm=False)


@pytest.mark.parametrize(("python", "name"), [("3.10", None), ("three", None), (None, "win_amd64"), (None, "")])
def test_a_target_that_cannot_run_localfact_is_refused(python, name):
    with pytest.raises(LocalfactError, match="is no"):
        Platform.named(python, name)


@pytest.mark.parametrize(
    ("fields", "licence"),
    [
        (["License-Expression: MIT OR Apache-2.0", "License: other"], "MIT OR Apache-2.0"),
        (["License: BSD"], "BSD"),
        (["License: Copyright\n  and so on", "Classifier: License :: OSI Approved :: MIT License"], "MIT License"),
        (["License: UNKNOWN"], "unknown"),
    ],
)
def test_a_packages_licence(tmp_path, fields, licence):
    assert wheels.Wheel.read(wheel(tmp_path, "one", fields=fields)).licence == licence


def test_the_wheel_has_every_file_of_the_package(localfact_wheel):
    package = Path(localfact.__file__).parent
    files = [path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    with zipfile.ZipFile(localfact_wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {"localfact/models.yaml", *(path.relative_to(package.parent).as_posix() for path in files)}
    kinds = ["py.typed", "prompts/*.toml", "heads/*.json", "templates/*.html", "assets/*.js", "assets/*.css"]
    for kind in [*kinds, "demo_data/answers.jsonl", "builtin/cases.jsonl", "airgap/install_script.py"]:
        assert any(Path(name).match(kind) for name in packed), kind


def test_an_installed_copy_gives_back_its_wheel(localfact_wheel, tmp_path, monkeypatch):
    wheels.run_pip(["install", "--no-deps", "--no-index", "--no-compile", f"--target={tmp_path}", str(localfact_wheel)])
    monkeypatch.setattr(own_wheel, "_PACKAGE", tmp_path / "localfact")
    again = own_wheel.build(tmp_path / "again")
    with zipfile.ZipFile(localfact_wheel) as first, zipfile.ZipFile(again) as second:
        assert (again.name, sorted(second.namelist())) == (localfact_wheel.name, sorted(first.namelist()))
        assert all(first.read(name) == second.read(name) for name in first.namelist() if not name.endswith("RECORD"))
