import json
import shutil

import pytest

from localfact import LocalfactError
from localfact.airgap.create import create
from localfact.airgap.installer.manifest import verified
from localfact.config import load_profile
from localfact.models import store
from tests.support.access import OWN, modes

PROFILE = """
profiles:
  audit:
    embedder: {path: ours}
    nli: [{path: ours, scripts: [Latin]}]
    calibration: fitted.json
    thresholds: {supported: 0.9}
"""


@pytest.fixture
def own_profile(tmp_path):
    files = ["config.json", "model.safetensors", "1_Pooling/config.json", "pytorch_model.bin", "modeling_ours.py"]
    (tmp_path / "ours/1_Pooling").mkdir(parents=True)
    for name in files:
        (tmp_path / "ours" / name).write_text("{}")
    (tmp_path / "fitted.json").write_text('{"fitted": true}')
    (tmp_path / "mine.yaml").write_text(PROFILE)
    return load_profile(config=tmp_path / "mine.yaml")


def test_a_profile_travels_with_its_own_files_and_no_code_or_pickle(own_profile, tmp_path):
    (tmp_path / "ours/README.md").write_text("---\nlicense: other\nlicense_name: house-terms\n---\nOurs.")
    create(tmp_path / "out", own_profile, [], None, tell=print, warn=pytest.fail)
    identity = store.identify(own_profile.embedder)
    shutil.rmtree(tmp_path / "ours")
    manifest, carried = verified(tmp_path / "out"), load_profile(config=tmp_path / "out/models.yaml")
    (model,) = manifest.models
    assert (model.licence, model.roles) == ("house-terms", ["embedder", "nli"])
    names = {name.removeprefix(f"{model.folder}/") for name in manifest.under(model.folder)}
    assert names == {"README.md", "config.json", "model.safetensors", "1_Pooling/config.json"}
    assert store.identify(carried.embedder) == store.identify(carried.nli[0]) == identity
    assert (carried.name, carried.thresholds.supported, carried.nli[0].scripts) == ("audit", 0.9, ("Latin",))
    assert (tmp_path / "out/calibration.json").samefile(carried.calibration)


def test_a_branch_is_pinned_and_an_unknown_licence_is_told(own_profile, tmp_path, monkeypatch):
    snapshot, warnings = (tmp_path / "ours").rename(tmp_path / ("c" * 40)), []
    monkeypatch.setattr(store, "_snapshot", lambda *_, download: snapshot)
    (tmp_path / "mine.yaml").write_text(PROFILE.replace("path: ours", "name: us/ours, revision: main"))
    manifest = create(
        tmp_path / "out", load_profile(config=tmp_path / "mine.yaml"), [], None, tell=print, warn=warnings.append
    )
    assert load_profile(config=tmp_path / "out/models.yaml").embedder.revision == "c" * 40
    assert manifest.models[0].known_as == [f"us/ours@{'c' * 40}", "us/ours@main"]
    assert "No licence was found for us/ours" in warnings[0]


def test_a_model_that_needs_remote_code_is_refused_and_nothing_is_left(own_profile, tmp_path):
    (tmp_path / "ours/config.json").write_text(json.dumps({"model_type": "ours", "auto_map": {"AutoModel": "x.Y"}}))
    with pytest.raises(LocalfactError, match="code of its own"):
        create(tmp_path / "out", own_profile, [], None, tell=print, warn=print)
    assert not list(tmp_path.glob("out*"))


def test_a_damaged_index_is_not_carried(small_index, tmp_path, run_cli):
    index = shutil.copytree(small_index, tmp_path / "index")
    vectors = next((index / "vectors").iterdir())
    vectors.write_bytes(vectors.read_bytes()[:-1] + b"\x01")
    status, _, err = run_cli("bundle", "create", "--indexes-only", "--index", index, tmp_path / "out")
    assert (status, "wrong checksum" in err) == (2, True)
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--indexes-only", "new"], "needs an index"),
        (["--indexes-only", "--with-vllm", "--index", "{index}", "new"], "takes no software"),
        (["--index", "{index}", "--index", "{index}", "new"], "Two indexes are called small"),
        (["--index", "absent", "new"], "no index at absent"),
        (["new.tar"], "is a folder"),
        (["{index}"], "exists already"),
    ],
)
def test_bad_usage_is_told_before_any_download(small_index, tmp_path, monkeypatch, run_cli, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, _, err = run_cli("bundle", "create", *(word.format(index=small_index) for word in arguments))
    assert (status, message in err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_private_model_closes_the_bundle(own_profile, tmp_path):
    (tmp_path / "ours").chmod(0o700)
    manifest = create(tmp_path / "out", own_profile, [], None, tell=print, warn=print)
    assert (manifest.private, modes(tmp_path / "out")) == ([manifest.models[0].folder], OWN)
