"""Expected failures. Each message is one sentence that names the cause and the fix."""

from pydantic import ValidationError


class LocalfactError(Exception):
    """A failure that the user can mend; the command line prints it without a traceback."""


class SetupError(LocalfactError):
    """A missing model or the like: it would fail every record alike, so it ends the run."""


class ModelNotServed(SetupError):
    """The LLM server answers, but does not have the model that was asked for."""


class NewerFormat(SetupError):
    """A file that a later release wrote."""


def refuse_newer(what: object, content: object, newest: int) -> None:
    """`content` is a parsed file, which gives its version under `format`."""
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > newest:
        raise NewerFormat(f"{what} has format {version}, newer than this release reads; upgrade localfact.")


def first_line(error: Exception) -> str:
    """A library's error, short enough to quote inside a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def describe_invalid(error: ValidationError) -> str:
    """Say on one line what pydantic refused."""
    problems = []
    for problem in error.errors(include_url=False):
        place = ".".join(map(str, problem["loc"]))
        message = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
        message = message.removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
