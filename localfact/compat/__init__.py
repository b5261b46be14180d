"""FacTool's interface over our checks."""

from localfact.compat.factool import Factool

__all__ = ["Factool"]
