"""Calculations, recomputed exactly."""

from localfact.checks.math.check import MathCheck

__all__ = ["MathCheck"]
