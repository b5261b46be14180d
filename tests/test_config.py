import pytest

from localfact import FactChecker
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


def test_the_environment_names_the_file_unless_the_caller_does(tmp_path, monkeypatch):
    for name in ("ambient", "given"):
        (tmp_path / name).write_text(f"profiles: {{{name}: {{extends: cpu}}}}")
    monkeypatch.setenv("LOCALFACT_CONFIG", str(tmp_path / "ambient"))
    assert (load_profile().name, load_profile(config=tmp_path / "given").name) == ("ambient", "given")
    monkeypatch.setenv("LOCALFACT_CONFIG", str(tmp_path / "missing"))
    with pytest.raises(LocalfactError, match="LOCALFACT_CONFIG"):
        load_profile()


@pytest.mark.parametrize("indexes", ["[small]", "small"])
def test_a_profiles_indexes_are_as_if_they_had_been_named(tmp_path, small_index, indexes):
    config = tmp_path / "models.yaml"
    config.write_text(f"profiles: {{a: {{extends: cpu, indexes: {indexes}}}}}")
    (tmp_path / "small").symlink_to(small_index)
    assert FactChecker(config=config).signature == FactChecker(small_index).signature
    assert FactChecker([], config=config).signature == FactChecker().signature
