"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ProfileOption = Annotated[str | None, typer.Option("--profile", metavar="P", help="A profile; the default is cpu.")]
ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="F", help="Your own models.yaml.")]
