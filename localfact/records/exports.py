"""Where other tools' exports keep a record's fields. A new export is one entry here."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Export:
    """A `--map` that needs no asking. Lists are separated by spaces, and the first path that holds something counts."""

    marks: str  # columns that each of its rows has
    paths: Mapping[str, str] = field(default_factory=dict)  # by field
    failure: str = ""  # paths to why a request got no reply
    unless: str = ""  # columns that show a row to be something else
    is_json: bool = False  # it writes a prompt or a reply as JSON text
    separator: str | None = None  # between the passages of a context


EXPORTS = {
    "OpenAI's batch results": Export(
        "custom_id response",
        {"id": "custom_id", "response": "response.body", "model": "response.body.model"},
        failure="error.message response.body.error.message",
    ),
    "Anthropic's batch results": Export(
        "custom_id result",
        {"id": "custom_id", "response": "result.message", "model": "result.message.model"},
        failure="result.error.error.message result.error.message result.type",
    ),
    "Bedrock's batch results": Export(
        "recordId modelInput",
        {"id": "recordId", "response": "modelOutput", "prompt": "modelInput", "model": "modelOutput.model"},
        failure="error.errorMessage",
    ),
    "promptfoo": Export(
        "provider prompt success",
        {
            "response": "response.output",
            "prompt": "vars.query testCase.vars.query prompt.raw",
            "context": "vars.context vars.contexts testCase.vars.context testCase.vars.contexts",
            "model": "provider.label provider.id",
        },
        failure="response.error error",
    ),
    "Phoenix's spans": Export(
        "attributes.output.value",
        {
            "id": "context.span_id",
            "response": "attributes.output.value",
            "prompt": "attributes.input.value",
            "model": "attributes.llm.model_name",
        },
        is_json=True,
    ),
    "LangSmith's runs": Export("inputs outputs", {"response": "outputs", "prompt": "inputs"}, "error", is_json=True),
    "DeepEval's data sets": Export("actual_output retrieval_context", separator="|"),
    # Langfuse, and other tracing tools. With an `instruction` it is a training set, whose answers may well be JSON.
    "Traces": Export("input output", unless="instruction", is_json=True),
}
