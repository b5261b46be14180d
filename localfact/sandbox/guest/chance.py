"""The same chance in every run, so that code which draws lots gets the same verdict each time."""

import os
import random


def fix_chance(seed: str) -> None:
    """`secrets`, `uuid` and NumPy all draw on the system's source, which is replaced."""
    random.seed(seed)
    os.urandom = random._urandom = random.Random(f"system {seed}").randbytes  # type: ignore[attr-defined]
