"""What one run in the sandbox costs, for each back end: python benchmarks/sandbox.py [RUNS]."""

import statistics
import sys
import time

from bench_page import print_table

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    rows = []
    for backend in ("landlock", "bubblewrap"):
        sandbox = Sandbox(SandboxSettings(backend=backend))
        try:
            sandbox.run_programs(["x = 1"], "x")
        except LocalfactError as error:
            print(error, file=sys.stderr)
            continue
        times = []
        for _ in range(runs):
            started = time.perf_counter()
            assert sandbox.run_programs(["x = 1"], "x")[0].value == 1
            times.append((time.perf_counter() - started) * 1000)
        started = time.perf_counter()
        sandbox.run_programs(["x = 1"] * runs, "x")
        figures = (
            statistics.median(times),
            statistics.quantiles(times, n=20)[-1],
            runs / (time.perf_counter() - started),
        )
        rows.append([backend, *(f"{figure:.0f}" for figure in figures)])
    print_table(["Sandbox", "Median run, ms", "95th percentile, ms", "Runs a second, in parallel"], *rows)


if __name__ == "__main__":
    main()
