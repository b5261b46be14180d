"""PDF, a document a page. PDFium gives the characters and their places, and the rest is told from those.

pdfplumber is several times slower, and its text runs across columns.
"""

from localfact.sources.own.pdf.document import read, recognises

__all__ = ["read", "recognises"]
