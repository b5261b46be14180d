"""Small wheels and bundles, and an LLM that does whatever a schema asks."""

import json
import zipfile
from dataclasses import replace

from localfact.airgap.installer.manifest import MANIFEST, describe, entries
from tests.support.llm_server import completion


def wheel(folder, name, version="1.0", *, tag="py3-none-any", fields=(), files=None):
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"{name.replace('-', '_')}-{version}"
    about = ["Metadata-Version: 2.4", f"Name: {name}", f"Version: {version}", *fields]
    with zipfile.ZipFile(path := folder / f"{stem}-{tag}.whl", "w") as archive:
        for member, content in (files or {}).items():
            archive.writestr(member, content)
        archive.writestr(f"{stem}.dist-info/METADATA", "\n".join(about) + "\n")
        archive.writestr(f"{stem}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return path


def seal(bundle, manifest, **changes):
    """Write a manifest that is true to the folder as it is now, but for `changes`."""
    files = {name: describe(bundle / name) for name, _ in entries(bundle) if name != MANIFEST}
    (bundle / MANIFEST).write_text(replace(manifest, **{"files": files, **changes}).as_json())


def obedient(call):
    value = _least(call.body["response_format"]["json_schema"]["schema"])
    tokens = [{"token": json.dumps(value), "logprob": -0.1, "top_logprobs": []}]
    return completion(value, logprobs={"content": tokens} if call.body.get("logprobs") else None)


def _least(schema):
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if "properties" in schema:
        return {name: _least(field) for name, field in schema["properties"].items()}
    if schema.get("type") == "array":
        return [_least(schema["items"])] * schema.get("minItems", 0)
    return {"string": "Yes.", "integer": 1, "number": 1, "boolean": True}.get(schema.get("type"))
