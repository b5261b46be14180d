"""The works of an index, searchable by title and identifier."""

from localfact.index.catalogue.store import Catalogue, CatalogueWriter, WorkRow, stored_works, work_row

__all__ = ["Catalogue", "CatalogueWriter", "WorkRow", "stored_works", "work_row"]
