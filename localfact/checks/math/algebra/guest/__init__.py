"""These modules run in the sandbox, and only there. They import SymPy and each other, and nothing of ours."""
