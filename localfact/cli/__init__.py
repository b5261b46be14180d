"""The command line: parse, call the library, print."""

import gc
import io
import sys

import typer

from localfact.cli import bundle, cache, check, demo, doctor, index, llm, models, report, score, serve
from localfact.cli.eval import evaluate
from localfact.cli.terminal import err, plain
from localfact.errors import LocalfactError

BAD_USAGE = 2

app = typer.Typer(
    help="Find the wrong statements in an LLM's answer and show the evidence, entirely offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(check.check)
app.command()(score.score)
app.command()(report.report)
app.command("eval")(evaluate)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.add_typer(index.app, name="index")
app.add_typer(models.app, name="models")
app.add_typer(llm.app, name="llm")
app.add_typer(bundle.app, name="bundle")
app.add_typer(cache.app, name="cache")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # at the usual 700, collections cost a second while the models' libraries load
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an ASCII terminal must not end the run
    try:
        app(arguments, prog_name="localfact")
    except LocalfactError as error:
        err.print(plain(str(error)))
        raise SystemExit(BAD_USAGE) from None
