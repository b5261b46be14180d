"""Each chain and the final answer, recomputed and compared."""
