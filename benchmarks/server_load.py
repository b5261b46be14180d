"""Sixteen clients against `localfact serve`: python benchmarks/server_load.py [SECONDS].

Every record is made for one request, so an answer that reaches another caller shows. Any fault gives status 1.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from localfact.config import load_profile
from localfact.evaluation.builtin_set import temporary_index

CLIENTS = 16
KINDS = ("math", "list", "scientific", "factool", "score", "code", "grounded", "kbqa")


class Running(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]
    log: Path


class Exchange(NamedTuple):
    kind: str
    status: int
    is_own: bool
    seconds: float


@contextmanager
def serving(*arguments: object, **environment: str) -> Iterator[Running]:
    command = [sys.executable, "-c", "from localfact.cli import main; main()", "serve", "--port", "0"]
    with tempfile.NamedTemporaryFile() as file:
        log = Path(file.name)
        process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=file, stderr=file, env=os.environ | environment
        )
        try:
            while not (ready := re.search(r"Ready at (\S+)\n", log.read_text())):
                if process.poll() is not None:
                    raise RuntimeError(f"The server did not start: {log.read_text()}")
                time.sleep(0.1)
            yield Running(ready[1], process, log)
        finally:
            process.kill()
            process.wait()


def record_of(kind: str, mark: int) -> dict[str, Any]:
    fields = {
        "scientific": {"response": f'"Pruning {mark} Orchards" by Lee et al. (2019)', "category": "scientific"},
        "code": {"response": f"def mark():\n    return {mark}", "tests": f"assert mark() == {mark}"},
        "grounded": {"response": f"The depot holds {mark} crates.", "context": f"The depot has {mark} crates."},
        "kbqa": {"response": f"The Salt Orchard has been translated into {mark} languages.", "category": "kbqa"},
        "score": {"response": f"The depot holds {mark} crates.", "reference": f"The depot holds {mark} crates."},
    }
    return {"id": str(mark), **fields.get(kind, {"response": f"{mark} + 1 = {mark + 1}", "category": "math"})}


def belongs(record: dict[str, Any], line: dict[str, Any]) -> bool:
    """The echo of the input is not enough: what was found must be of this record too."""
    found = line["metrics"] == {"chrf": 1} if "metrics" in line else record["id"] in line["claims"][0]["text"]
    return found and (line["id"], line["input"], line["error"]) == (record["id"], record, None)


def exchange(client: httpx.Client, kind: str, marks: Iterator[int]) -> Exchange:
    records = [record_of(kind, next(marks)) for _ in range(5 if kind == "list" else 1)]
    route = {"factool": "/fact_check_math", "score": "/v1/score?metrics=chrf"}.get(kind, "/v1/check")
    started = time.perf_counter()
    reply = client.post(route, json=records if kind == "list" else records[0])
    seconds, body = time.perf_counter() - started, reply.json()
    if not reply.is_success:
        is_own = True
    elif kind == "factool":
        again = client.get(f"/get_fact_check/{body['fact_check_id']}").json()
        calculation = body["fact_check_result"][0]["claims"][0]["math_calculation"]
        is_own = again == body and calculation == f"{records[0]['id']} + 1"
    else:
        is_own = all(belongs(*pair) for pair in zip(records, body if kind == "list" else [body], strict=True))
    return Exchange(kind, reply.status_code, is_own, seconds)


def load(url: str, seconds: float, kinds: Sequence[str] = KINDS) -> list[Exchange]:
    """Each client sends one kind of request, and the next as soon as it has its answer."""
    end = time.monotonic() + seconds

    def call(number: int) -> list[Exchange]:
        kind, marks = kinds[number % len(kinds)], count(100_000 + number, CLIENTS)
        with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
            done = [exchange(client, kind, marks)]
            while time.monotonic() < end:
                done.append(exchange(client, kind, marks))
        return done

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [one for done in pool.map(call, range(CLIENTS)) for one in done]


def main() -> None:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 60
    with temporary_index(load_profile()) as index, serving("--index", index, "--no-cache") as server:
        exchanges = load(server.url, seconds)
    statuses, strays = Counter(one.status for one in exchanges), sum(not one.is_own for one in exchanges)
    times = defaultdict(list)
    for one in exchanges:
        times[one.kind].append(one.seconds)
    print("| Request | Count | Median, s | Longest, s |\n|---|---|---|---|")
    for kind, own in times.items():
        print(f"| {kind} | {len(own):,} | {statistics.median(own):.2f} | {max(own):.2f} |")
    failed = len(exchanges) - statuses[200]
    print(f"\n{CLIENTS} clients for {seconds:g} s. Failed requests: {failed}. Answers to the wrong caller: {strays}.")
    sys.exit(bool(strays) or set(statuses) != {200})


if __name__ == "__main__":
    main()
