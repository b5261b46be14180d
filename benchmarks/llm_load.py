"""What localfact asks of an LLM server, measured on a loopback stand-in.

Usage: python benchmarks/llm_load.py DATA/eval [--only prompts,busy,slow,yes] [--rows N]
"""

import argparse
import json
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from os.path import commonprefix
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bench_page import print_table, share

from localfact import FactChecker
from localfact.config import LlmSettings
from localfact.types import Role

DELAY, SLOW, RECORDS = 1.0, 60.0, 500
PROMPT_ROWS = 100
Rows = list[dict[str, Any]]
Figure = tuple[str, str]


class Call(NamedTuple):
    prompt: str
    start: float
    end: float


@contextmanager
def checker_on(reply: Callable[[Any, Any], Any], *, examined: bool = False) -> Iterator[tuple[FactChecker, list[Call]]]:
    """`reply` gets a request's data and schema."""
    calls: list[Call] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.answer({"data": [{"id": "stand-in", "max_model_len": 16384}]})

        def do_POST(self) -> None:
            start, body = time.monotonic(), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            texts = [message["content"] for message in body["messages"]]
            content = json.dumps(reply(json.loads(texts[-1]), body["response_format"]["json_schema"]["schema"]))
            calls.append(Call("".join(texts), start, time.monotonic()))
            self.answer({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})

        def answer(self, body: object) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server, TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"extends": "cpu", "llm": {"roles": {} if examined else dict.fromkeys(Role, True)}}
        (config := Path(folder, "models.yaml")).write_text(json.dumps({"profiles": {"own": own}}))
        yield FactChecker(config=config, llm=f"http://127.0.0.1:{server.server_port}", cache=examined), calls
        server.shutdown()


def approve(data: Any, schema: Any) -> Any:
    if "properties" in schema:
        return {name: approve(data, field) for name, field in schema["properties"].items()}
    if "items" in schema:
        return (
            [1]
            if schema["items"]["type"] == "integer"
            else [approve(data, schema["items"])] * schema.get("minItems", 0)
        )
    return schema.get("enum", ["Yes."])[0]


def flagging(one_in: int) -> Callable[[Any, Any], Any]:
    def reply(data: Any, schema: Any) -> Any:
        if "verdict" in data:
            return {"reason": "The evidence says otherwise.", "correction": f"In fact {data['claim']}"}
        is_flagged = "claim" in data and zlib.crc32(data["claim"].encode()) % one_in == 0
        return {"verdict": "refuted", "evidence": [1], "derivations": []} if is_flagged else approve(data, schema)

    return reply


def prompts(rows: Rows) -> Iterator[Figure]:
    size = sum(len(row["context"]) + len(row["response"]) for row in rows)
    for name, one_in in (("one claim in five", 5), ("every claim", 1)):
        with checker_on(flagging(one_in)) as (checker, calls):
            list(checker.check_many(rows))
        texts = ["", *sorted(call.prompt for call in calls)]
        new = sum(len(text) - len(commonprefix([before, text])) for before, text in pairwise(texts))  # noqa: RUF071
        yield (
            f"Prompt text that is no repeated prefix: {len(rows)} rows of `grounded-ragtruth`, {name} corrected",
            f"{new / size:.2f} times the context and response, in {len(calls) / len(rows):.1f} calls a row",
        )


def busy(rows: Rows, slow: float = DELAY) -> Iterator[Figure]:
    delays, reply = iter([DELAY] * 5 + [slow]), flagging(5)

    def delayed(data: Any, schema: Any) -> Any:
        time.sleep(next(delays, DELAY))
        return reply(data, schema)

    with checker_on(delayed) as (checker, calls):
        list(checker.check_many(rows))
    first, last = min(call.start for call in calls), max(call.end for call in calls if call.end - call.start < SLOW)
    in_flight = sum(min(call.end, last) - call.start for call in calls) / (last - first) / LlmSettings().concurrency
    if slow == DELAY:
        what = f"Share of `llm.concurrency` in flight, over {len(rows)} short records at {DELAY:g} s a request"
        yield what, f"{in_flight:.1%}, for {last - first:.0f} s"
    else:
        yield f"The same, when one request takes {slow:g} s", f"{in_flight:.1%}; all others end in {last - first:.0f} s"


def yes(rows: Rows) -> Iterator[Figure]:
    wrong = [row for row in rows if not row["gold"]["factual"]]
    with checker_on(approve, examined=True) as (approving, _):
        for name, checker in (("no LLM", FactChecker()), ("an LLM that approves of everything", approving)):
            passed = sum(result.verdict == "supported" for result in checker.check_many(wrong))
            yield f"Wrong answers of `grounded-contrast` that pass, with {name}", share(passed, len(wrong))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="prompts,busy,slow,yes")
    parser.add_argument("--rows", type=int)
    options = parser.parse_args()

    def read(name: str) -> Rows:
        with (options.data / f"{name}.jsonl").open(encoding="utf-8") as file:
            return [json.loads(line) for line in file][: options.rows]

    short = [*read("grounded-contrast"), *read("grounded-infotabs-en"), *read("grounded-summedits")][:RECORDS]
    steps = {
        "prompts": lambda: prompts(read("grounded-ragtruth")[:PROMPT_ROWS]),
        "busy": lambda: busy(short),
        "slow": lambda: busy(short, SLOW),
        "yes": lambda: yes(read("grounded-contrast")),
    }
    print_table(["Figure", "Value"], *(figure for name in options.only.split(",") for figure in steps[name]()))


if __name__ == "__main__":
    main()
