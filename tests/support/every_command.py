"""Runs the command lines of a JSON file in one process, so that torch is imported once, beside a scripted LLM."""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

import httpx

from localfact.cli import main
from localfact.config import load_profile
from localfact.models import conversion
from localfact.models.network import Job
from tests.support.bundles import obedient
from tests.support.closed_machine import LLM_PORT, SERVE_PORT
from tests.support.llm_server import LlmServer


def visit_the_server(statuses):
    with httpx.Client(base_url=f"http://127.0.0.1:{SERVE_PORT}", timeout=600) as client:
        while not statuses:
            try:
                statuses.append(client.get("/health").status_code)
            except httpx.TransportError:
                time.sleep(0.2)
        try:
            record = {"response": "2 + 2 = 5.", "reference": "2 + 2 = 4."}
            statuses += [client.get(page).status_code for page in ("/", "/openapi.json")]
            statuses += [client.post(route, json=record).status_code for route in ("/v1/check", "/v1/score")]
        finally:
            os.kill(os.getpid(), signal.SIGTERM)


def run(line):
    visits = []
    if line[0] == "serve":
        threading.Thread(target=visit_the_server, args=(visits,), daemon=True).start()
    try:
        main(line)
    except SystemExit as exit:
        return exit.code or next((status for status in visits if status != 200), 0)


if __name__ == "__main__":
    server = LlmServer(obedient, port=LLM_PORT)
    statuses = [run(line) for line in json.loads(Path(sys.argv[1]).read_text())]
    Path("outcome.json").write_text(json.dumps({"statuses": statuses, "llm_calls": len(server.calls)}))
    # What a first use does in a process of its own.
    Path("converted").mkdir()
    conversion._convert(load_profile().embedder, Job.EMBED, Path("converted"), "float32")
