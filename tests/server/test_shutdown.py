import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx

# The real server, with no model loaded and little patience. Its one check never ends.
STUCK = """
import threading
from localfact import FactChecker
from localfact.server import access, app, batching, running, service

class Stuck(FactChecker):
    def check_many(self, rows):
        print("checking", flush=True)
        threading.Event().wait()

running._SECONDS_TO_FINISH = 0.2
served = app.create_app(service.Service(Stuck(), batching.Batcher(8), 1000), access.Access())
running.Port("127.0.0.1", 0).serve(served, lambda url: print(url, flush=True))
"""


def test_a_check_that_never_ends_does_not_keep_the_server_from_stopping():
    with subprocess.Popen([sys.executable, "-c", STUCK], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = f"{server.stdout.readline().strip()}/v1/check"
            with ThreadPoolExecutor() as pool:
                reply = pool.submit(httpx.post, url, json={"response": "Hello."}, timeout=60, trust_env=False)
                assert server.stdout.readline() == "checking\n"
                server.send_signal(signal.SIGTERM)
            assert (reply.result().status_code, server.wait(60)) == (503, 0)
            assert "was stopped" in reply.result().json()["detail"]
        finally:
            server.kill()
