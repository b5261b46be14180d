import re

from localfact.checks.base import Resources
from localfact.checks.code import CodeCheck
from localfact.config import CodeSettings, LlmSettings, SandboxSettings, load_profile
from localfact.models.llm import LlmClient
from localfact.models.model_set import ModelSet
from localfact.types import Record, overall_verdict


def code_check(url=None, timeout_seconds=10, **settings):
    changes = {"sandbox": SandboxSettings(timeout_seconds=timeout_seconds), "code": CodeSettings(**settings)}
    profile = load_profile().model_copy(update=changes)
    llm = LlmClient(LlmSettings(url=url, retries=0, timeout_seconds=900)) if url else None
    return CodeCheck(Resources(profile, ModelSet(profile), 2026, llm))


WITHOUT_LLM = code_check()


def judge(response, check=WITHOUT_LLM, **fields):
    """The claim that decides a response."""
    claims = claims_on(response, check, **fields)
    return next(claim for claim in claims if claim.verdict is overall_verdict(claims))


def claims_on(response, check=WITHOUT_LLM, **fields):
    return check.check([Record(response=response, **fields)])[0].claims


def confirmed(response, **fields):
    """The claimed outputs that are supported, where nothing is refuted."""
    claims = claims_on(response, **fields)
    assert overall_verdict(claims) == "unverified", [claim.reason for claim in claims]
    return [claim.text for claim in claims if claim.verdict == "supported"]


def decision(response, **fields):
    claim = judge(response, **fields)
    return f"{claim.verdict} by {claim.method}"


def fenced(text, language="python"):
    return f"```{language}\n{text}\n```\n"


def twins(text):
    """The right and the wrong text, from one that has `⟨right¦wrong⟩` where they differ."""
    return [re.sub(r"⟨(.*?)¦(.*?)⟩", side, text, flags=re.DOTALL) for side in (r"\1", r"\2")]


def _misjudged(responses, is_right, prompt):
    """All in one batch, which starts the analyser once."""
    findings = WITHOUT_LLM.check([Record(prompt=prompt, response=response) for response in responses])
    return [
        (response, [claim.reason for claim in found.claims])
        for response, found in zip(responses, findings, strict=True)
        if not is_right(response, {claim.verdict for claim in found.claims})
    ]


def misjudged_twins(texts, prompt="", right=frozenset({"unverified"})):
    """`right` is the set of verdicts that the right twin's claims must have."""
    pairs = list(map(twins, texts))
    wrong = {pair[1] for pair in pairs}
    responses = [response for pair in pairs for response in pair]
    return _misjudged(responses, lambda text, found: "refuted" in found if text in wrong else found == right, prompt)


def misjudged_outputs(texts, prompt=""):
    return misjudged_twins(texts, prompt, {"supported", "unverified"})


def accused(responses, prompt=""):
    return _misjudged(list(responses), lambda _, found: found <= {"supported", "unverified"}, prompt)
