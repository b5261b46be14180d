"""`localfact serve`."""

import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from localfact.cli.checker_options import CheckerOptions, with_checker_options
from localfact.cli.terminal import err, warn
from localfact.config import load_profile

_FACTOOLS_PORT = 5003


@with_checker_options
def serve(
    *,
    chosen: CheckerOptions,
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="Any but loopback needs a key in $LOCALFACT_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = _FACTOOLS_PORT,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that callers know it by; may be repeated.")
    ] = None,
    max_body: Annotated[int, Option(min=1, metavar="MB", help="Refuse a larger request, with status 413.")] = 2,
    max_queue: Annotated[int, Option(min=1, metavar="N", help="With N records waiting, answer with status 429.")] = 256,
) -> None:
    """Check over HTTP with the models kept loaded, and serve a page to paste an answer into."""
    # FastAPI imports OpenTelemetry, which loads the plug-ins that these name, or crashes for want of them.
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]

    from localfact.server.access import API_KEY_VARIABLE, Access
    from localfact.server.app import create_app
    from localfact.server.batching import Batcher
    from localfact.server.logs import keep_text_out_of_logs
    from localfact.server.running import Port, load_models
    from localfact.server.service import Service

    access = Access.for_address(host, os.environ.get(API_KEY_VARIABLE, "").strip(), allow_host or ())
    with closing(Port(host, port)) as taken:
        settings = load_profile(chosen.profile, chosen.config)
        folders = chosen.index or [Path(folder) for folder in settings.indexes]
        checker = chosen.checker(folders)
        if not folders:
            warn("With no --index, prose is checked only against a `context`, and citations are not looked up.")
        err.print("Loading the models...")
        load_models(settings, folders, warn)
        app = create_app(Service(checker, Batcher(max_queue), max_body * 10**6), access)
        keep_text_out_of_logs()
        taken.serve(app, lambda url: err.print(f"Ready at {url}"))
