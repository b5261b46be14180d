"""How quick the HTML report is with many responses: building it, opening it and working in it. Needs Chromium.

Usage: python benchmarks/report_scale.py [--responses N]
"""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench_page import print_table
from playwright.sync_api import Page, sync_playwright

from localfact.types import Cause, Claim, Evidence, Result, Verdict, overall_verdict

CLAIMS = 5
VERDICTS = [Verdict.SUPPORTED] * 8 + [Verdict.REFUTED, Verdict.UNVERIFIED]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
SEARCH = "search.value = '{}'; search.dispatchEvent(new KeyboardEvent('keydown', {{key: 'Enter'}}))"
ACTIONS = {
    "turn the page": "next.click()",
    "select a claim": "document.querySelector('.pin').click()",
    "label a claim": "document.querySelector('.side .labels button').click()",
    "filter by model": "model.selectedIndex = 1; model.dispatchEvent(new Event('change'))",
    "clear the filter": "model.selectedIndex = 0; model.dispatchEvent(new Event('change'))",
    "first search": SEARCH.format("word17"),
    "later search": SEARCH.format("word23"),
    "next flagged claim": "document.getElementById('next-flagged').click()",
    "enter a name": "reviewer.value = 'Ana'; reviewer.dispatchEvent(new Event('change'))",
    "export labels": "document.getElementById('export').click()",
    "open the sign-off": "document.getElementById('sign-off').showPopover()",
}


def made_up_result(number: int, chance: random.Random) -> Result:
    def sentence() -> str:
        return " ".join(f"word{chance.randrange(5000)}" for _ in range(12)) + ". "

    response, claims = "", []
    for verdict in chance.choices(VERDICTS, k=CLAIMS):
        text = sentence()
        fields = {
            "start": len(response),
            "end": len(response) + len(text),
            "cause": Cause.NO_EVIDENCE if verdict is Verdict.UNVERIFIED else None,
            "evidence": [Evidence(text=sentence(), stance="neutral", title="Title", source="wiki:1") for _ in "ab"],
        }
        claims.append(
            Claim(
                text=text, category="kbqa", verdict=verdict, score=chance.random(), method="nli", reason="…", **fields
            )
        )
        response += text
    return Result(
        id=str(number),
        category="kbqa",
        verdict=overall_verdict(claims),
        score=min(claim.score for claim in claims),
        claims=claims,
        signature="made-up",
        input={"model": f"model-{number % 4}", "prompt": sentence(), "response": response},
    )


@contextmanager
def timed(name: str, tab: Page, times: dict[str, str]) -> Iterator[None]:
    """Up to the next painted frame."""
    start = time.perf_counter()
    yield
    tab.evaluate(PAINTED)
    times[name] = f"{time.perf_counter() - start:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--responses", type=int, default=10_000)
    count, chance = parser.parse_args().responses, random.Random(0)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        results, page = Path(folder, "results.jsonl"), Path(folder, "report.html")
        with results.open("w", encoding="utf-8") as file:
            file.writelines(made_up_result(number, chance).model_dump_json() + "\n" for number in range(count))
        command = [sys.executable, "-c", "from localfact.cli import main; main()", "report", results, "-o", page]
        subprocess.run(command, check=True, capture_output=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print_table(
            [f"Responses of {CLAIMS} claims", "Build, CPU s", "Peak memory, MB", "Page, MB"],
            [
                f"{count:,}",
                f"{used.ru_utime + used.ru_stime:.1f}",
                f"{used.ru_maxrss / 1024:.0f}",
                f"{page.stat().st_size / 1e6:.0f}",
            ],
        )

        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        times = {}
        with timed("open", tab, times):
            tab.goto(page.as_uri(), timeout=0)
        for name, action in ACTIONS.items():
            with timed(name, tab, times):
                tab.evaluate(f"() => {{ {action} }}")
        print_table(["In Chromium", *times], ["Seconds", *times.values()])


if __name__ == "__main__":
    main()
