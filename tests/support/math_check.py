from localfact.checks.base import Resources
from localfact.checks.math import MathCheck
from localfact.config import LlmSettings, MathSettings, load_profile
from localfact.models.llm import LlmClient
from localfact.models.model_set import ModelSet
from localfact.types import Record, overall_verdict


def math_check(llm_url=None, programs=3):
    profile = load_profile().model_copy(update={"math": MathSettings(programs=programs)})
    llm = LlmClient(LlmSettings(url=llm_url, retries=0)) if llm_url else None
    return MathCheck(Resources(profile, ModelSet(profile), 2026, llm))


BY_RULE = math_check()


def claims_of(response, prompt="", check=BY_RULE, **fields):
    [findings] = check.check([Record(response=response, prompt=prompt, category="math", **fields)])
    return list(findings.claims)


def verdict_of(response, prompt=""):
    return overall_verdict(claims_of(response, prompt))
