"""A package for each kind of check: claims, then evidence, then verdicts."""
