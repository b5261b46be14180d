import pytest

from localfact.config import load_profile
from localfact.errors import LocalfactError


@pytest.mark.parametrize("name", ["cpu", "multilingual", "gpu-24gb", "gpu-80gb"])
def test_the_shipped_profiles_load(name):
    assert bool(load_profile(name).llm.url) == name.startswith("gpu")


def test_a_profile_extends_a_shipped_one_and_finds_models_beside_its_file(tmp_path):
    config = tmp_path / "models.yaml"
    config.write_text("profiles: {cpu: {extends: cpu, embedder: {path: own}, thresholds: {refuted: 0.99}}}")
    profile, shipped = load_profile(config=config), load_profile()
    assert (profile.embedder.path, profile.embedder.revision) == (str(tmp_path / "own"), None)
    assert (profile.thresholds.refuted, profile.thresholds.supported) == (0.99, shipped.thresholds.supported)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("profiles: {a: {extends: cpu, treshold: 1}}", "treshold: unknown key"),
        ("profiles: {a: {extends: cpu, llm: {adress: x}}}", "llm.adress: unknown key"),
        ("profiles: {a: {extends: cpu, embedder: {name: x}}}", "`name` and `revision`"),
        ("profiles: {a: {extends: gpu}}", "no profile 'gpu'"),
        ("default: a\nprofiles: {a: {extends: b}, b: {extends: a}}", "extends itself"),
        ("format: 2\nnew: 1", "upgrade"),
        ("profiles: [", "YAML"),
        ("", "no profiles"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "models.yaml").write_text(content)
    with pytest.raises(LocalfactError, match=message):
        load_profile(config=tmp_path / "models.yaml")
