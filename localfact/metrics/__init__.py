"""Scores that need no evidence: a response against its reference, or against other answers to its prompt."""

from localfact.metrics.scoring import ScoreRun

__all__ = ["ScoreRun"]
