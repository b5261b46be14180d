"""`localfact cache`."""

import typer

from localfact.cli.terminal import err, plain
from localfact.errors import LocalfactError
from localfact.models import cache

app = typer.Typer(help="Manage the model calls that are kept on disk.", no_args_is_help=True)


@app.command()
def clear() -> None:
    """Delete every kept model call."""
    path = cache.calls_file()
    try:
        size = cache.clear(path)
    except OSError as error:
        raise LocalfactError(f"Cannot delete {path} ({error.strerror}); check its permissions.") from None
    err.print(plain(f"Cleared {path} ({size / 1e6:.1f} MB)."))
