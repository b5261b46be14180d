"""A loopback stand-in for vLLM. It replays recorded replies, records new ones, or follows a script."""

import copy
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

RECORDINGS = Path(__file__).parent.parent / "recordings"
MODELS = {"object": "list", "data": [{"id": "test-model", "object": "model", "max_model_len": 4096}]}
DROP = object()  # a script returns this to close the connection with no answer


class Drip:
    """A script returns this to send `start`, and then `drop` again and again until the caller hangs up."""

    def __init__(self, start, drop, pause=0.01):
        self.start, self.drop, self.pause, self.hung_up = start, drop, pause, threading.Event()

    def send(self, file):
        try:
            file.write(self.start)
            while True:
                file.write(self.drop)
                time.sleep(self.pause)
        except OSError:
            self.hung_up.set()


class Call:
    """One chat request as the server saw it."""

    def __init__(self, body, headers):
        self.body = body
        self.headers = headers
        self.prompt = body["response_format"]["json_schema"]["name"]
        self.data = json.loads(body["messages"][-1]["content"])


def completion(value, finish_reason="stop", logprobs=None):
    """A 200 answer that carries `value`: a dict goes as JSON, anything else as it is."""
    content = json.dumps(value) if isinstance(value, dict) else value
    message = {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "message": message, "logprobs": logprobs, "finish_reason": finish_reason}]}


class LlmServer:
    """`script(call)` gives the LLM's reply as a dict, or (status, body), or DROP, or a Drip."""

    def __init__(self, script, models=MODELS, port=0):
        self.calls = []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if isinstance(models, Drip):
                    models.send(self.wfile)
                else:
                    self.answer(*(models if isinstance(models, tuple) else (200, models)))

            def do_POST(self):
                call = Call(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
                owner.calls.append(call)
                outcome = script(call)
                if isinstance(outcome, Drip):
                    outcome.send(self.wfile)
                elif outcome is not DROP:
                    self.answer(*(completion(outcome) if isinstance(outcome, dict) else outcome))

            def answer(self, status, body):
                payload = body.encode() if isinstance(body, str) else json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(payload)))
                self.end_headers()
                self.wfile.write(payload)

            def log_message(self, *args):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class Recording:
    """One test's exchanges with a real server, matched on the prompt's name, the data, the seed and the room."""

    def __init__(self, name):
        self.path = RECORDINGS / f"{name}.jsonl"
        self.exchanges = {}
        self.missed = []

    @staticmethod
    def _request(call):
        return {"prompt": call.prompt, "data": call.data, "seed": call.body["seed"], "room": call.body["max_tokens"]}

    def replay(self):
        lines = self.path.read_text(encoding="utf-8").split("\n") if self.path.exists() else []
        self.exchanges = {json.dumps(line["request"]): line for line in map(json.loads, filter(None, lines))}

        def script(call):
            line = self.exchanges.get(json.dumps(self._request(call)))
            if line is None:
                self.missed.append(self._request(call))
                return 404, {"error": {"message": "not recorded"}}
            return line["status"], line["body"]

        return LlmServer(script)

    def record(self, url):
        def script(call):
            answer = httpx.post(f"{url}/v1/chat/completions", json=call.body, timeout=900, trust_env=False)
            line = {"request": self._request(call), "status": answer.status_code, "body": _slim(answer.json())}
            self.exchanges[json.dumps(line["request"])] = line
            return line["status"], line["body"]

        return LlmServer(script, httpx.get(f"{url}/v1/models", trust_env=False).json())

    def save(self):
        lines = [json.dumps(line, ensure_ascii=False) + "\n" for _, line in sorted(self.exchanges.items())]
        self.path.write_text("".join(lines), encoding="utf-8")


def _slim(body):
    """Keep the alternatives of the first tokens only, where a label stands: the rest is megabytes."""
    body = copy.deepcopy(body)
    for choice in body.get("choices", []):
        for position, step in enumerate((choice.get("logprobs") or {}).get("content") or []):
            step["top_logprobs"] = step["top_logprobs"] if position < 8 else []
            for token in [step, *step["top_logprobs"]]:
                token.pop("bytes", None)
    return body
