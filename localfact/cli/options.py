"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ProfileOption = Annotated[str | None, Option("--profile", metavar="P", help="A profile; the default is cpu.")]
ConfigOption = Annotated[
    Path | None, Option("--config", metavar="F", help="Your own models.yaml; the default is $LOCALFACT_CONFIG.")
]

InputArgument = Annotated[
    str | None,
    Argument(
        metavar="INPUT",
        help="JSON Lines, JSON, CSV, TSV, XLSX, Parquet, DOCX, PDF, HTML, text or Markdown; - is standard input.",
    ),
]
MapOption = Annotated[
    list[str] | None, Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column; may be repeated.")
]
LimitOption = Annotated[int | None, Option("--limit", min=1, metavar="N", help="Take the first N records only.")]

IndexOption = Annotated[
    list[Path] | None, Option("--index", metavar="DIR", help="An index to search; may be repeated.")
]
JudgeOption = Annotated[
    str | None,
    Option("--judge", metavar="NAME", help="Who judges prose: nli, llm, cascade or auto (the default with an LLM)."),
]
FailUnderOption = Annotated[
    list[str] | None,
    Option("--fail-under", metavar="claims=X|responses=X", help="Exit with 1 when factuality is below X."),
]

LlmOption = Annotated[str | None, Option("--llm", metavar="URL", help="A local OpenAI-compatible server.")]
LlmModelOption = Annotated[str | None, Option("--llm-model", metavar="NAME", help="Its model, when it serves several.")]
SamplesOption = Annotated[
    int | None, Option("--samples", min=1, metavar="N", help="Draw N samples from the LLM for a record that has none.")
]

NoCacheOption = Annotated[bool, Option("--no-cache", help="Neither read nor write model calls on disk.")]
ReplayOption = Annotated[
    bool, Option("--replay", help="Take the LLM's replies from the cache, with no server; fail if one is missing.")
]

OutputOption = Annotated[Path | None, Option("-o", "--out", metavar="OUT.jsonl", help="Write results here.")]
OverwriteOption = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]
ResumeOption = Annotated[bool, Option("--resume", help="Finish the output file, and retry its errors.")]
JsonOption = Annotated[bool, Option("--json", help="Print results as JSON Lines.")]
