"""One module or package per category: claims, then evidence, then verdicts."""
