"""Algebra and calculus. `solution` runs the stages: `formulas` (parsing), `interpret`, `verify` (through `cas`)."""
