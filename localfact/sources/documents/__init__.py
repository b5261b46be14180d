"""Users' own documents: text, Markdown, HTML, PDF and DOCX."""
