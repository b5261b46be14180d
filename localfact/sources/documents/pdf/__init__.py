"""PDF, a document a page. PDFium gives the characters and their places, and the rest is told from those.

pdfplumber is 6 times slower, reads 10³ as 103, and finds no table that lacks ruled lines.
"""

from localfact.sources.documents.pdf.document import read, recognises

__all__ = ["read", "recognises"]
