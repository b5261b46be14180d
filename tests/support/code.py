from localfact.checks.base import Resources
from localfact.checks.code import CodeCheck
from localfact.config import CodeSettings, LlmSettings, SandboxSettings, load_profile
from localfact.models.llm import LlmClient
from localfact.models.shelf import Shelf
from localfact.types import Record


def code_check(url=None, timeout_seconds=10, **settings):
    changes = {"sandbox": SandboxSettings(timeout_seconds=timeout_seconds), "code": CodeSettings(**settings)}
    profile = load_profile().model_copy(update=changes)
    llm = LlmClient(LlmSettings(url=url, retries=0, timeout_seconds=900)) if url else None
    return CodeCheck(Resources(profile, Shelf(profile), 2026, llm))


WITHOUT_LLM = code_check()


def judge(response, check=WITHOUT_LLM, **fields):
    """The only claim about a response."""
    (findings,) = check.check([Record(response=response, **fields)])
    (claim,) = findings.claims
    return claim


def ruling(response, **fields):
    claim = judge(response, **fields)
    return f"{claim.verdict} by {claim.method}"
