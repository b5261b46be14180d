"""What the benchmarks of indexes share. Linux only."""

import bz2
import compileall
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import localfact
from localfact.text.sentences import split_sentences

SHORT_SENTENCE = range(30, 120)  # characters


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # resident in all its processes together, at the peak


def _resident(pid):
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
        ]
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(_resident, children))
    return 0


def measured(*command, env=None):
    started, peak, polls = time.perf_counter(), 0, 0
    with tempfile.TemporaryFile() as printed:
        process = subprocess.Popen(list(map(str, command)), stdout=printed, stderr=printed, env=env)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if (polls := polls + 1) % 3 == 0:
                peak = max(peak, _resident(process.pid))
            time.sleep(0.04)
        if ended[1]:
            printed.seek(0)
            sys.exit(f"{command} failed:\n{printed.read().decode(errors='replace')}")
    usage = ended[2]
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6)


def word_build(source, out):
    compileall.compile_dir(Path(localfact.__file__).parent, quiet=2)  # as pip does; each worker would do it again
    start = "from localfact.cli import main; main()"
    return measured(sys.executable, "-c", start, "index", "build", source, "--out", out, "--no-vectors")


def short_sentences(data):
    sentences = {}
    with bz2.open(data / "corpora/wikipedia-text/wiki_00.bz2", "rt", encoding="utf-8") as lines:
        for line in lines:
            sentences |= dict.fromkeys(span.of(line) for span in split_sentences(line))
    return [text for text in sentences if len(text) in SHORT_SENTENCE and not text.startswith("<")]
