"""A small invented encyclopedia."""

import json

from localfact.index import build_index

PAGES = {
    "Nadia Ferro": "Nadia Ferro is an Italian soprano. She was born in Turin in 1951. She won the Alba Prize in 1980.",
    "Saltmarsh": "Saltmarsh is a novel by Eve Lund. It was published in 1962.",
    "Lune viaduct": "The Lune viaduct is a railway bridge with nine arches. It opened in 1902.",
}


def index_of(pages, folder, models):
    source = folder.with_suffix(".jsonl")
    source.write_text("".join(json.dumps({"id": f"page:{t}", "title": t, "text": x}) + "\n" for t, x in pages.items()))
    build_index([source], folder, models)
    return folder
