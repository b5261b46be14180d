"""`localfact report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from localfact.cli.output import write_private
from localfact.cli.terminal import err, plain
from localfact.errors import LocalfactError


def report(
    sources: Annotated[list[Path], Argument(metavar="SCORES...", help="Files that `localfact score -o` wrote.")],
    output: Annotated[Path, Option("-o", "--out", metavar="OUT.html", help="Write the page here.")],
) -> None:
    """Draw each metric's histogram in one self-contained HTML page."""
    from localfact.report.scores_page import scores_page

    if output.suffix.lower() not in (".html", ".htm"):
        raise LocalfactError(f"A report like {output.name} is not supported yet; name a file that ends in .html.")
    page = scores_page(sources)
    if output.exists() and any(output.samefile(source) for source in sources):
        raise LocalfactError(f"{output} is an input; name another file with -o.")
    write_private(output, page, "w")
    err.print(f"Wrote {plain(str(output))}")
