"""What decides results, spelled out, and its digest. docs/reproducing.md says what is in it and why."""

import hashlib
import json
import platform
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from localfact.checks.base import Resources
from localfact.checks.prose.decide import RECIPE
from localfact.checks.prose.judges.head import head_digest
from localfact.config import Profile
from localfact.index import Index
from localfact.models import runtime, store
from localfact.models.llm.messages import prompts_digest
from localfact.models.network import Job
from localfact.models.small_model import runtime_of
from localfact.types import Metric, Role

_PACKAGE = Path(__file__).parent
# These only carry records in and results out. Anything else, also a package that is added later, counts.
_NOT_DECIDING = {"cli", "server", "compat", "report", "evaluation", "airgap", "installation.py"}
_DECIDING_FILES = (".py", ".js", ".json")
_LIBRARIES = (
    "faiss-cpu lark mpmath numpy onnxruntime py3langid pydantic pyflakes pylatexenc pyrefly pyyaml rapidfuzz regex "
    "sentence-transformers sqlglot sympy tantivy tokenizers torch transformers tree-sitter tree-sitter-javascript "
    "tree-sitter-typescript"
).split()
_METRIC_LIBRARIES = ("bert-score", "sacrebleu")
# Named by their content elsewhere in the set-up, or deciding nothing.
_NOT_SETTINGS = set(
    "name embedder evidence_embedders reranker nli llm bertscore indexes calibration year suspect_below".split()
)


def sign(setup: object) -> str:
    return hashlib.sha256(json.dumps(setup, sort_keys=True).encode()).hexdigest()[:16]


def describe_checking(resources: Resources) -> dict[str, Any]:
    """As plain JSON data."""
    profile, llm = resources.profile, resources.llm
    roles = {role: role in resources.roles for role in Role}
    embedder, reranker = store.identify(profile.embedder), profile.reranker and store.identify(profile.reranker)
    nli = [
        {"model": store.identify(one), "scripts": one.scripts, "head": head_digest(one), "template": one.template}
        | one.model_dump(mode="json", include={"thresholds", "with_next"}, exclude_defaults=True)
        for one in profile.nli
    ]
    setup = {
        "version": version("localfact"),
        "code": code_digest(),
        "libraries": {"python": ".".join(platform.python_version_tuple()[:2]), **_versions(_LIBRARIES)},
        "year": resources.year,
        "judging": RECIPE,
        "models": {"embedder": embedder, "reranker": reranker, "nli": nli},
        "languages": _describe_languages(profile),
        "runtimes": {
            "embedder": runtime_of(profile.embedder, Job.EMBED),
            "reranker": profile.reranker and runtime_of(profile.reranker, Job.CLASSIFY),
            "nli": [runtime_of(one, Job.CLASSIFY) for one in profile.nli],
        },
        "llm": llm
        and {**llm.served.model_dump(), "seed": profile.llm.seed, "prompts": prompts_digest(), "roles": roles},
        "indexes": [_describe_index(index) for index in resources.indexes],
        "settings": describe_settings(profile),
    }
    return dict(json.loads(json.dumps(setup)))


def _describe_languages(profile: Profile) -> list[dict[str, Any]]:
    """Which texts each model is given."""
    return [
        {"model": store.identify(one), "scripts": one.scripts, "languages": one.languages}
        for one in (*profile.nli, *profile.evidence_embedders, *filter(None, [profile.reranker]))
    ]


def describe_settings(profile: Profile) -> dict[str, Any]:
    return profile.model_dump(mode="json", exclude=_NOT_SETTINGS)


def describe_scoring(
    checking: Mapping[str, Any],
    profile: Profile,
    metrics: Sequence[Metric],
    idf_documents: Sequence[str] | None,
    *,
    rescale: bool,
) -> dict[str, Any]:
    """No metric reads an index or a calibration."""
    return {key: value for key, value in checking.items() if key != "calibration"} | {
        "indexes": [],
        "metrics": {
            "names": [metric.value for metric in metrics],
            "bertscore": [
                {
                    "model": store.identify(one),
                    **one.model_dump(mode="json", include={"scripts", "languages", "layer", "baselines"}),
                }
                for one in profile.bertscore
            ],
            "idf": None if idf_documents is None else sign(sorted(idf_documents)),
            "rescale": rescale,
            "libraries": _versions(_METRIC_LIBRARIES),
        },
    }


def _describe_index(index: Index) -> dict[str, Any]:
    vectors = index.manifest.vectors
    return {
        "name": index.name,  # evidence cites it
        "fingerprint": index.fingerprint,
        "language": index.language,
        "embedder": vectors and store.identify(vectors.embedder),
    }


def _versions(names: Sequence[str]) -> dict[str, str | None]:
    return {name: runtime.library_version(name) for name in names}


def code_digest() -> str:
    return _code_digest(_PACKAGE)


@cache
def _code_digest(package: Path) -> str:
    """The same for a checkout on any system and for its wheel."""
    files = sorted(path.relative_to(package).parts for path in package.rglob("*") if path.suffix in _DECIDING_FILES)
    deciding = [parts for parts in files if parts[0] not in _NOT_DECIDING and not parts[-1].startswith(".")]
    return sign([(parts, package.joinpath(*parts).read_text(encoding="utf-8")) for parts in deciding])
