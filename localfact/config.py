"""Profiles: which models to use and how to judge, read from models.yaml."""

import os
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, ValidationError, model_validator

from localfact import installation
from localfact.errors import LocalfactError, describe_invalid, refuse_newer
from localfact.types import Frozen, Metric, Role

CONFIG_FORMAT = 1
CONFIG_VARIABLE = "LOCALFACT_CONFIG"


class ModelSpec(Frozen):
    """A model on the Hugging Face hub at a revision, or in a local folder."""

    name: str | None = None
    revision: str | None = None
    path: str | None = None

    @model_validator(mode="after")
    def _named_one_way(self) -> Self:
        if not (bool(self.name) == bool(self.revision) != bool(self.path)):
            raise ValueError("give a model either `name` and `revision`, or `path`")
        return self

    def __str__(self) -> str:
        return self.name or str(self.path)


class ScriptedSpec(ModelSpec):
    """A model that may read only some texts."""

    scripts: tuple[str, ...] | None = None  # Unicode scripts; None for all
    languages: tuple[Annotated[str, Field(pattern="^[a-z]{2,3}$")], ...] | None = None  # ISO 639 codes; None for all


class OwnThresholds(Frozen):
    """The probabilities at which a model is right as often as the default one is at 0.7."""

    supported: float = Field(default=0.7, gt=0, lt=1)
    refuted: float = Field(default=0.7, gt=0, lt=1)


class CrossEncoderSpec(ScriptedSpec):
    int8: bool = False  # it is measured to keep the verdicts in that precision


class NliSpec(CrossEncoderSpec):
    thresholds: OwnThresholds | None = None
    with_next: bool = False  # the next model that reads the texts is asked too, and their log-odds are averaged
    head: str | None = None  # a shipped head that was fitted for these very weights
    template: str | None = None  # for a classifier with two labels: the one text that it reads

    @model_validator(mode="after")
    def _template_has_both_parts(self) -> Self:
        if self.template is not None and (
            self.head or "{evidence}" not in self.template or "{claim}" not in self.template
        ):
            raise ValueError("a `template` holds {evidence} and {claim}, and goes with no `head`")
        return self


class BertScoreSpec(ScriptedSpec):
    layer: int = Field(ge=1)  # whose output is compared
    baselines: dict[str, str] = Field(default_factory=dict)  # by script, a file that bert-score ships

    def __hash__(self) -> int:
        return hash((self.name, self.revision, self.path, self.layer))


class Thresholds(Frozen):
    supported: float = Field(default=0.7, ge=0.5, le=1)
    refuted: float = Field(default=0.7, ge=0.5, le=1)
    cascade: float = Field(default=0.9, ge=0.5, le=1)


class ServeSettings(Frozen):
    model: ModelSpec
    max_model_len: int | None = Field(default=None, gt=0)
    gpu_memory_utilization: float | None = Field(default=None, gt=0, le=1)
    batch_invariant: bool | None = None  # None: where it suits the model
    arguments: tuple[str, ...] = ()


class LlmSettings(Frozen):
    url: str | None = None
    model: str | None = None
    allow_remote: bool = False
    concurrency: int = Field(default=16, ge=1)
    timeout_seconds: float = Field(default=300, gt=0)
    retries: int = Field(default=3, ge=0)
    backoff_seconds: float = Field(default=1, ge=0)
    seed: int = 0
    roles: dict[Role, bool] = Field(default_factory=dict)  # given or denied, with no examination
    serve: ServeSettings | None = None


class SandboxSettings(Frozen):
    backend: Literal["auto", "landlock", "bubblewrap"] = "auto"
    accept_limits_only: bool = False
    timeout_seconds: float = Field(default=10, gt=0)
    memory_mb: int = Field(default=1024, ge=64)


class CodeSettings(Frozen):
    inputs: int = Field(default=5, ge=1)
    solutions: int = Field(default=5, ge=2)


class MathSettings(Frozen):
    programs: int = Field(default=5, ge=2)


class SamplingSettings(Frozen):
    count: int = Field(default=0, ge=0)  # drawn from the LLM for a record that has none
    temperature: float = Field(default=1.0, gt=0, le=2)
    most_read: int = Field(default=7, ge=1)  # for one claim, by the entailment model


class Profile(Frozen):
    name: str
    embedder: ModelSpec
    evidence_embedders: tuple[ScriptedSpec, ...] = ()  # tried before `embedder` to choose among sentences
    reranker: CrossEncoderSpec | None = None
    nli: tuple[NliSpec, ...] = Field(min_length=1)
    bertscore: tuple[BertScoreSpec, ...] = ()
    indexes: tuple[str, ...] = ()  # the folders to search when the caller names none
    judge: str | None = None
    thresholds: Thresholds = Thresholds()
    calibration: str | None = None  # the path of a file that `localfact eval --save-calibration` wrote
    year: int | None = Field(default=None, ge=1900, le=9999)  # taken for the current one
    llm: LlmSettings = LlmSettings()
    sandbox: SandboxSettings = SandboxSettings()
    code: CodeSettings = CodeSettings()
    math: MathSettings = MathSettings()
    sampling: SamplingSettings = SamplingSettings()
    suspect_below: dict[Metric, float | None] = Field(default_factory=dict)

    def models(self) -> list[tuple[str, ModelSpec]]:
        """Each with its role."""
        roles = [("embedder", self.embedder), ("reranker", self.reranker), *(("nli", spec) for spec in self.nli)]
        roles += [("embedder", spec) for spec in self.evidence_embedders]
        roles += [("bertscore", spec) for spec in self.bertscore]
        roles.append(("llm", self.llm.serve.model if self.llm.serve else None))
        return [(role, spec) for role, spec in roles if spec]

    def with_llm(self, url: str | None, model: str | None) -> Self:
        """What the caller names replaces the profile's own."""
        llm = self.llm.model_copy(update={"url": url or self.llm.url, "model": model or self.llm.model})
        return self.model_copy(update={"llm": llm})


class _ConfigFile(Frozen):
    format: int = CONFIG_FORMAT
    default: str | None = None
    profiles: dict[str, dict[str, Any]]


def load_profile(name: str | None = None, config: str | PathLike[str] | None = None) -> Profile:
    """Read a profile from the user's file, an installed bundle's or the shipped one. Each may extend the next."""
    if config is None and os.environ.get(CONFIG_VARIABLE):
        config = Path(os.environ[CONFIG_VARIABLE]).expanduser()
    paths = [Path(path) for path in (config, installation.config(), _shipped_path()) if path is not None]
    files = [_read(path) for path in paths]
    own = list(files[0].profiles)
    name = (
        name or files[0].default or (own[0] if len(own) == 1 else next(file.default for file in files if file.default))
    )
    try:
        return Profile.model_validate({"indexes": installation.indexes(), **_resolve(name, files), "name": name})
    except ValidationError as error:
        raise LocalfactError(f"Mend the profile '{name}' in {paths[0]}: {describe_invalid(error)}.") from None


def _shipped_path() -> Path:
    package = Path(__file__).parent
    in_wheel = package / "models.yaml"
    return in_wheel if in_wheel.exists() else package.parent / "models.yaml"


def _read(path: Path) -> _ConfigFile:
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise LocalfactError(
            f"Cannot read {path} ({error.strerror}); check the path given to --config or in {CONFIG_VARIABLE}."
        ) from None
    except yaml.YAMLError as error:
        raise LocalfactError(f"Mend the YAML in {path}: {' '.join(str(error).split())}.") from None
    if not isinstance(content, dict):
        raise LocalfactError(f"{path} holds no profiles; give it a top-level `profiles:` key.")
    refuse_newer(path, content, CONFIG_FORMAT)
    try:
        return _ConfigFile.model_validate(_anchor_paths(content, path.parent))
    except ValidationError as error:
        raise LocalfactError(f"Mend {path}: {describe_invalid(error)}.") from None


def _anchor_paths(node: Any, folder: Path) -> Any:
    """Read paths relative to the file that names them, not to where the command runs."""
    if isinstance(node, list):
        return [_anchor_paths(item, folder) for item in node]
    if not isinstance(node, dict):
        return node
    anchored = {key: _anchor_paths(value, folder) for key, value in node.items()}
    for key in ("path", "calibration"):
        if isinstance(node.get(key), str):
            anchored[key] = str((folder / Path(node[key]).expanduser()).resolve())
    indexes = [node["indexes"]] if isinstance(node.get("indexes"), str) else node.get("indexes")
    if isinstance(indexes, list) and all(isinstance(one, str) for one in indexes):
        # Links stay as they are: an index goes by the name of the folder that was given.
        anchored["indexes"] = [str(folder.absolute() / Path(one).expanduser()) for one in indexes]
    return anchored


def _resolve(name: str, files: list[_ConfigFile], children: tuple[tuple[int, str], ...] = ()) -> dict[str, Any]:
    for position, file in enumerate(files):
        # Skipping a profile that is being resolved lets a user's `cpu` extend the shipped `cpu`.
        if name in file.profiles and (position, name) not in children:
            own = dict(file.profiles[name])
            parent = own.pop("extends", None)
            if parent is None:
                return own
            below = [file.model_copy(update={"profiles": {}}) for file in files[:position]] + files[position:]
            return _merge(_resolve(str(parent), below, (*children, (position, name))), own)
    known = sorted({known for file in files for known in file.profiles})
    if name in known:
        raise LocalfactError(f"The profile '{name}' extends itself; break the loop of `extends` keys.")
    raise LocalfactError(f"There is no profile '{name}'; choose one of {', '.join(known)}.")


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        # A model is replaced whole: its parent's revision means nothing for it.
        is_section = isinstance(value, dict) and not value.keys() & ModelSpec.model_fields.keys()
        merged[key] = _merge(base[key], value) if is_section and isinstance(base.get(key), dict) else value
    return merged
