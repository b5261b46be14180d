"""What one run in the sandbox costs, for each back end: python benchmarks/sandbox.py [RUNS]."""

import os
import statistics
import sys
import time

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    for backend in ("landlock", "bubblewrap"):
        sandbox = Sandbox(SandboxSettings(backend=backend))
        try:
            sandbox.run_programs(["x = 1"], "x")
        except LocalfactError as error:
            print(error)
            continue
        times, cpu = [], sum(os.times()[:4])
        for _ in range(runs):
            started = time.perf_counter()
            assert sandbox.run_programs(["x = 1"], "x")[0].value == 1
            times.append((time.perf_counter() - started) * 1000)
        cpu = (sum(os.times()[:4]) - cpu) * 1000 / runs
        started = time.perf_counter()
        sandbox.run_programs(["x = 1"] * runs, "x")
        # bubblewrap's inner processes are killed with it, so their CPU time is never reported to us.
        cost = f", {cpu:.0f} ms of CPU" if backend == "landlock" else ""
        print(
            f"{backend}: median {statistics.median(times):.0f} ms, 95th percentile "
            f"{statistics.quantiles(times, n=20)[-1]:.0f} ms{cost}; in parallel "
            f"{runs / (time.perf_counter() - started):.0f} runs/s; load average {os.getloadavg()[0]:.1f}"
        )


if __name__ == "__main__":
    main()
