"""Embedding on a CPU against plain sentence-transformers, and the compressed structure against exact search.

Usage: python benchmarks/index_vectors.py DATA_FOLDER [--passages N] [--vectors N] [--keep FOLDER]
"""

import argparse
import bz2
import json
import random
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from localfact.config import load_profile
from localfact.models.shelf import Shelf
from localfact.text.sentences import split_sentences

QUERIES = 500
SHORT_SENTENCE = range(30, 120)  # characters


def sentence_vectors(data, count, embedder, keep):
    """Vectors of distinct short sentences, in a random order."""
    kept = keep / f"sentences-{count}-{str(embedder.spec).replace('/', '-')}.npy"
    if not kept.exists():
        sentences = {}
        for line in bz2.open(data / "corpora/wikipedia-text/wiki_00.bz2", "rt", encoding="utf-8"):
            sentences |= dict.fromkeys(span.of(line) for span in split_sentences(line))
        short = [text for text in sentences if len(text) in SHORT_SENTENCE and not text.startswith("<")]
        chosen = random.Random(0).sample(short, count)
        keep.mkdir(parents=True, exist_ok=True)
        np.save(kept, np.concatenate([embedder.embed(chosen[at : at + 4000]) for at in range(0, count, 4000)]))
    return np.load(kept)
