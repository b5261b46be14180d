"""The works of an index, searchable by title and identifier."""

from localfact.index.catalogue.store import CATALOGUE_FORMAT, Catalogue, CatalogueWriter

__all__ = ["CATALOGUE_FORMAT", "Catalogue", "CatalogueWriter"]
