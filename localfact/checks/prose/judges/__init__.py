"""From cases to opinions. A judge is one file here, and one line below."""

from collections.abc import Mapping

from localfact.checks.prose.judges.base import Judge
from localfact.checks.prose.judges.cascade import AutoJudge, CascadeJudge
from localfact.checks.prose.judges.llm import LlmJudge
from localfact.checks.prose.judges.small_models import SmallModelJudge

JUDGES: Mapping[str, type[Judge]] = {
    "auto": AutoJudge,
    "nli": SmallModelJudge,
    "llm": LlmJudge,
    "cascade": CascadeJudge,
}
