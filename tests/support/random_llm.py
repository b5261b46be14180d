"""An LLM that fills any schema, and never the same way twice."""

import itertools


class RandomLlm:
    def __init__(self):
        self._counter = itertools.count(1)

    def __call__(self, call):
        number = next(self._counter)
        if call.prompt == "math_program":
            return {"program": f"def solution():\n    return {number}"}
        return _fill(call.body["response_format"]["json_schema"]["schema"], number)


def _fill(schema, number):
    if "enum" in schema:
        return schema["enum"][number % len(schema["enum"])]
    if "properties" in schema:
        return {name: _fill(field, number) for name, field in schema["properties"].items()}
    if "items" in schema:
        return [_fill(schema["items"], number)] * schema.get("minItems", 0)
    return f"Whim {number}." if schema["type"] == "string" else schema.get("minimum", 1)
