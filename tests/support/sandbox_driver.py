"""Runs programs in a sandbox for the conformance suite, as the user that the request names."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from localfact.config import SandboxSettings
from localfact.sandbox import Sandbox
from localfact.sandbox.launch import Interpreter

if __name__ == "__main__":
    import encodings.utf_8  # noqa: F401  (this Python's library may be out of the user's reach)

    identity = json.loads(sys.argv[1])
    interpreter = None
    if identity:
        interpreter = Interpreter(identity["python"], guest=Path(identity["guest"]))
        os.setgroups([])
        os.setgid(identity["uid"])
        os.setuid(identity["uid"])
    for line in sys.stdin:
        request = json.loads(line)
        sandbox = Sandbox(SandboxSettings(**request["settings"]), interpreter)
        try:
            reply = asdict(sandbox.run_programs([request["source"]], "result")[0])
        except Exception as error:
            reply = {"refused": str(error)}
        print(json.dumps(reply), flush=True)
