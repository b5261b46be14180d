"""TypeScript, by tree-sitter's grammars."""

from localfact.checks.code.languages.base import Language
from localfact.checks.code.languages.javascript.syntax import completions, is_other, parse
from localfact.checks.code.languages.parsing import Grammar

TYPESCRIPT = Language(
    "TypeScript", ("typescript", "ts", "tsx"), Grammar("TypeScript", parse, completions, is_other).judge
)
