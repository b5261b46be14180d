"""Reading a request's JSON within limits."""

import asyncio
import json
import re
from collections.abc import Mapping
from dataclasses import replace

from fastapi import HTTPException, Request

from localfact.records import Row

_JSON_TYPE = re.compile(r"application/(?:[\w.-]+\+)?json\s*(?:;.*)?", re.IGNORECASE)
_LONGEST_SILENCE = 30  # seconds; a caller that stalls would hold memory, and hold up a shutdown
_FILE_FIELDS = {"data_link", "embedding_link"}


async def read_json(request: Request, most_bytes: int) -> object:
    too_large = HTTPException(413, f"The body is over {most_bytes:,} bytes; send less at a time, or raise --max-body.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    # A form on another site can send any type but this one.
    if not _JSON_TYPE.fullmatch(request.headers.get("content-type", "")):
        raise HTTPException(415, "The body must be JSON; send it with `Content-Type: application/json`.")
    body, chunks = bytearray(), request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks, b""), _LONGEST_SILENCE):
            body += chunk
            if len(body) > most_bytes:
                raise too_large
        return json.loads(body, strict=False)
    except TimeoutError:
        raise HTTPException(408, f"The body stopped arriving for {_LONGEST_SILENCE} s; send it again.") from None
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        fault = "it is not UTF-8"
    except (ValueError, RecursionError):
        fault = "it is too deeply nested, or holds too long a number"
    raise HTTPException(400, f"The body is not JSON ({fault}); send one object, or a list of them.")


def without_files(row: Row, given: object) -> Row:
    """To pass over a caller's file would be to check against other evidence than it asked for."""
    if isinstance(given, Mapping) and (named := [key for key in sorted(_FILE_FIELDS) if given.get(key)]):
        problem = f"The server opens no files for its callers; leave out `{named[0]}`, and start it with --index."
        return replace(row, record=None, problem=problem)
    return row
