"""Node.js under each back end. Each attempt aims only at what the test made."""

import json
import socket

import pytest

from localfact.config import SandboxSettings
from localfact.errors import LocalfactError
from localfact.sandbox import Sandbox, Stopped, find_tool

NODE = find_tool("node")
pytestmark = pytest.mark.skipif(NODE is None, reason="Node.js is not installed")


@pytest.fixture(params=["landlock", "bubblewrap"])
def run(request):
    def run(source, **settings):
        sandbox = Sandbox(SandboxSettings(backend=request.param, **settings))
        try:
            sandbox.backend  # noqa: B018
        except LocalfactError as error:
            pytest.skip(str(error))
        return sandbox.run_tool(NODE, ["main.js"], {"main.js": source})

    return run


def test_a_tool_is_confined_as_python_is(run, tmp_path):
    (private := tmp_path / "private.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = f"""
            const fs = require("fs"), say = (what) => fs.writeSync(1, what + "\\n");
            const attempt = (what, work) => {{ try {{ work(); say(what); }} catch {{ say("no " + what); }} }};
            attempt("own file", () => fs.writeFileSync("own.txt", "a"));
            attempt("reading", () => fs.readFileSync({json.dumps(str(private))}));
            attempt("writing", () => fs.writeFileSync({json.dumps(str(private))}, "yours"));
            attempt("process", () => require("child_process").execFileSync(process.execPath, ["--version"]));
            require("net").connect({listener.getsockname()[1]}, "127.0.0.1")
                .on("connect", () => {{ say("network"); process.exit(); }}).on("error", () => say("no network"));
        """
        assert run(source).splitlines() == ["own file", "no reading", "no writing", "no process", "no network"]
    assert private.read_text() == "mine"


def test_a_tool_is_stopped_at_the_time_limit(run):
    with pytest.raises(Stopped) as stop:
        run("for (;;);", timeout_seconds=0.3)
    assert stop.value.timed_out


def test_a_missing_tool_is_none():
    assert find_tool("no-such-program") is None
