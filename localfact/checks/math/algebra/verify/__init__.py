"""Each step and the final answer, decided by SymPy."""
