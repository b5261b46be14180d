"""Algebra and calculus: the problem in the prompt, the final answer, and each step, decided by SymPy."""
