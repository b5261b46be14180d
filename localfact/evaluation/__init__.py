"""Results held against `gold` labels. docs/evaluation.md defines every figure."""
