"""Checking a response against other answers to the same prompt."""

from localfact.checks.consistency.check import ConsistencyCheck
from localfact.checks.consistency.sampling import gather_samples

__all__ = ["ConsistencyCheck", "gather_samples"]
