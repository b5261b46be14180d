"""Checks Python by running it. docs/code.md describes the evidence, strongest first."""

from localfact.checks.code.check import CodeCheck

__all__ = ["CodeCheck"]
