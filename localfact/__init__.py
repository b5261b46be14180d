"""Find the wrong statements in an LLM's answer and show the evidence, entirely offline."""

from typing import TYPE_CHECKING, Any

from localfact.errors import LocalfactError
from localfact.types import Result

if TYPE_CHECKING:
    from localfact.compat import Factool
    from localfact.engine import FactChecker

__all__ = ["FactChecker", "Factool", "LocalfactError", "Result"]


def __getattr__(name: str) -> Any:
    # The engine loads every check, which `localfact --help` should not wait for.
    if name == "FactChecker":
        from localfact.engine import FactChecker

        return FactChecker
    if name == "Factool":
        from localfact.compat import Factool

        return Factool
    raise AttributeError(f"module 'localfact' has no attribute '{name}'")
