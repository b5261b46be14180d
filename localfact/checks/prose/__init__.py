"""Checking prose against a context or an index."""

from localfact.checks.prose.check import GroundedCheck, KbqaCheck, judge_against

__all__ = ["GroundedCheck", "KbqaCheck", "judge_against"]
