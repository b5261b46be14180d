"""Regenerate the measured sections of docs/figures.md and docs/benchmarks.md.

Usage: python benchmarks/bench.py DATA_FOLDER [--llm URL] [--only step,step] [--rows N] [--no-vectors]
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import bench_quality as quality
from bench_page import hardware, stacked, write_measured
from bench_quality import Options

from localfact.config import LlmSettings
from localfact.errors import LocalfactError
from localfact.evaluation.tables import as_text
from localfact.models.llm import LlmClient

ROOT = Path(__file__).resolve().parent.parent
RETRIEVAL_ROWS = 300
DRAWS_IN_A_SHORT_RUN = 3
NEEDING_AN_LLM = {"llm_defaults", "prose-llm", "judges", "math-llm", "code-llm"}


class Step(NamedTuple):
    title: str
    run: Callable[[Options], str]
    takes_rows: bool = True
    takes_llm: bool = False
    takes_index: bool = False


def script(name: str, *arguments: object) -> str:
    """The Markdown that a script prints."""
    command = [sys.executable, str(ROOT / "benchmarks" / f"{name}.py"), *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def given(name: str, value: object) -> list[object]:
    return [name, value] if value else []


def llm_defaults(options: Options) -> str:
    return script("llm_defaults", options.data / "eval", options.llm, *given("--rows", options.rows))


def math_sets(options: Options) -> str:
    return script("math_sets", options.data / "eval", *given("--limit", options.rows))


def code_verdicts(options: Options) -> str:
    common = ["code_verdicts", options.data / "eval", *given("--limit", options.rows)]
    variants = ([], ["--tests"], ["--set", "code-factool"], ["--set", "code-chat"])
    return stacked(*(script(*common, *variant) for variant in variants))


def beside_the_llm(name: str, draws: str, *arguments: str) -> Callable[[Options], str]:
    """A step that runs a script on the same rows without the LLM and with it."""

    def run(options: Options) -> str:
        common = [name, options.data / "eval", *arguments, *given("--limit", options.rows)]
        with_llm = ["--llm", options.llm, *given(draws, options.rows and DRAWS_IN_A_SHORT_RUN)]
        return stacked(script(*common), script(*common, *with_llm))

    return run


def consistency_metrics(options: Options) -> str:
    arguments = [options.data / "eval", *given("--rows", options.rows), *given("--llm", options.llm)]
    return script("consistency_metrics", *arguments)


def retrieval(options: Options) -> str:
    index = given("--index", options.vectors and options.fm2_index())
    rows = options.rows and min(options.rows, RETRIEVAL_ROWS)
    return script("retrieval", options.data, *index, *given("--rows", rows))


def catalogue_scale(options: Options) -> str:
    # A row stands for a thousand records, since the point of this step is size.
    return script("catalogue_scale", options.data, *given("--records", options.rows and 1000 * options.rows))


def indexing(options: Options) -> str:
    return script("indexing", options.data, "--peers", options.work / "peers")


def index_vectors(options: Options) -> str:
    return script("index_vectors", options.data, "--keep", options.work)


def index_search(options: Options) -> str:
    size = given("--passages", options.rows and 1000 * options.rows)
    return script("index_search", options.data, *size)


STEPS = {
    "prose": Step("Prose", lambda o: script("fit_head", o.data, "--report"), takes_rows=False),
    "prose-llm": Step("Prose, with an LLM", quality.with_llm, takes_llm=True, takes_index=True),
    "prose-fast": Step(
        "Prose, with cpu-fast",
        lambda o: script("fit_head", o.data, "--report", "--profile", "cpu-fast"),
        takes_rows=False,
    ),
    "kbqa_sets": Step("Against Wikipedia", lambda o: script("kbqa_sets", o.data, *given("--rows", o.rows))),
    "evidence_search": Step("Finding evidence", lambda o: script("evidence_search", o.data), takes_rows=False),
    "builtin": Step("The builtin cases", quality.builtin, takes_llm=True, takes_index=True),
    "judges": Step("The three judges", quality.judges, takes_llm=True, takes_index=True),
    "llm_defaults": Step("With an LLM and with none", llm_defaults, takes_llm=True),
    "llm_load": Step("The load on an LLM", lambda o: script("llm_load", o.data / "eval"), takes_rows=False),
    "speed": Step("Speed", lambda o: script("speed", o.data), takes_rows=False),
    "precision": Step("Reduced precision", lambda o: script("precision", o.data), takes_rows=False),
    "growth": Step("Long responses", lambda o: script("growth"), takes_rows=False),
    "run_memory": Step("Memory of a long run", lambda o: script("run_memory"), takes_rows=False),
    "math_sets": Step("Math", math_sets),
    "math-llm": Step(
        "Math, with an LLM", beside_the_llm("math_sets", "--programs", "--sets", "factool"), takes_llm=True
    ),
    "code_verdicts": Step("Code", code_verdicts),
    "code-llm": Step(
        "Code, with an LLM", beside_the_llm("code_verdicts", "--solutions", "--set", "code-factool"), takes_llm=True
    ),
    "sandbox": Step("The sandbox", lambda o: script("sandbox"), takes_rows=False),
    "report_scale": Step("A large report", lambda o: script("report_scale"), takes_rows=False),
    "server_load": Step("The server", lambda o: script("server_load"), takes_rows=False),
    "citations": Step("Citations", lambda o: script("citations", o.data), takes_rows=False),
    "citations_journals": Step(
        "Citations in many styles", lambda o: script("citations_journals", o.data), takes_rows=False
    ),
    "catalogue_scale": Step("A large catalogue", catalogue_scale),
    "consistency_metrics": Step("Metrics", consistency_metrics, takes_llm=True),
    "retrieval": Step("Retrieval", retrieval),
    "retrieval-xquad": Step(
        "Retrieval in three languages",
        lambda o: script("retrieval", o.data, "--xquad"),
        takes_rows=False,
    ),
    "indexing": Step("Indexing", indexing, takes_rows=False),
    "index_growth": Step("Growth of a build", lambda o: script("index_growth", o.data), takes_rows=False),
    "index_vectors": Step("Embedding and compressed vectors", index_vectors, takes_rows=False),
    "index_search": Step("A large index", index_search),
}


def provenance(name: str, options: Options, model: str | None) -> str:
    step = STEPS[name]
    settings = {
        f"ROWS={options.rows}": step.takes_rows and options.rows,
        "LLM=URL": step.takes_llm and model,
        "VECTORS=no": step.takes_index and not options.vectors,
    }
    command = " ".join([f"ONLY={name}", *(text for text, is_set in settings.items() if is_set)])
    served = f", with {as_text(model)}" if step.takes_llm and model else ""
    return f"Step: `{command}`{served}."


def page_of(name: str) -> Path:
    benchmarks = ROOT / "docs/benchmarks.md"
    return benchmarks if f"<!-- bench:{name} -->" in benchmarks.read_text("utf-8") else ROOT / "docs/figures.md"


def served_model(options: Options) -> str | None:
    return LlmClient(LlmSettings(url=options.llm)).model if options.llm else None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds eval/ and corpora/")
    parser.add_argument("--llm", help="the address of an LLM server, for the LLM columns and the judges")
    parser.add_argument("--only", type=lambda text: text.split(","), help=f"some of: {', '.join(STEPS)}")
    parser.add_argument("--rows", type=int, help="at most this many rows of each set")
    parser.add_argument("--no-vectors", action="store_true", help="word-only indexes, which are quick to build")
    parser.add_argument("--page", type=Path, help="write here, and not to the page in docs/ that has the step")
    parser.add_argument("--work", type=Path, default=ROOT / "indexes/bench", help="where indexes and results are kept")
    arguments = parser.parse_args()
    if unknown := set(arguments.only or ()) - set(STEPS):
        parser.error(f"there is no step {', '.join(sorted(unknown))}; choose among {', '.join(STEPS)}")
    if (needing := NEEDING_AN_LLM.intersection(arguments.only or ())) and not arguments.llm:
        parser.error(f"the step {min(needing)} needs an LLM; add LLM=URL")
    if arguments.rows is not None and arguments.rows < 1:
        parser.error("ROWS must be 1 or more")
    if not (arguments.data / "eval").is_dir():
        parser.error(f"{arguments.data} has no eval/ folder; name the folder of public data")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    options = Options(
        arguments.data.resolve(), arguments.work.resolve(), arguments.rows, arguments.llm, not arguments.no_vectors
    )
    try:
        model = served_model(options)
    except LocalfactError as error:
        sys.exit(str(error))
    failed = []
    for name in arguments.only or [name for name in STEPS if options.llm or name not in NEEDING_AN_LLM]:
        print(f"== {name}", file=sys.stderr, flush=True)
        try:
            body = f"{STEPS[name].run(options)}\n\n{provenance(name, options, model)}"
            print(body, flush=True)
            if STEPS[name].takes_llm:
                served_model(options)  # a server that died on the way leaves figures of nothing but errors
            write_measured(arguments.page or page_of(name), name, STEPS[name].title, body, hardware())
        except (LocalfactError, subprocess.CalledProcessError, OSError, ValueError) as error:
            # The later steps may take hours, so one failure must not cost them.
            print(error, file=sys.stderr)
            failed.append(name)
    if failed:
        sys.exit(f"These steps failed, and their sections are as they were: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
