"""What the formulas are for: the problem, definitions, steps and candidate answers."""
