"""Citations: does the work exist, is it cited rightly, and does it say what the response claims?"""

from localfact.checks.citations.check import CitationCheck

__all__ = ["CitationCheck"]
