"""Headless Firefox, over its own Marionette protocol: Playwright drives only a Firefox of its own build."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_PATIENCE = 120  # seconds


def eventually(find):
    deadline = time.monotonic() + _PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@contextmanager
def firefox(profile):
    """`profile` is a folder, which also gets the downloads."""
    settings = {
        "marionette.port": 0,
        "network.dns.disabled": True,  # it would call its maker
        "browser.download.folderList": 2,
        "browser.download.dir": str(profile),
        "browser.download.alwaysOpenPanel": False,
    }
    profile.mkdir(exist_ok=True)
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(list(one))[1:-1]});\n" for one in settings.items())
    )
    port = profile / "MarionetteActivePort"
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            number = int(eventually(lambda: port.exists() and port.read_text()))
            with socket.create_connection(("127.0.0.1", number), _PATIENCE) as link, link.makefile("rwb") as stream:
                tab = FirefoxTab(stream, profile)
                yield tab
                tab.send("Marionette:Quit")
            process.wait(_PATIENCE)
        finally:
            process.kill()


class FirefoxTab:
    """Its methods are named as those of Playwright's page."""

    def __init__(self, stream, downloads):
        self._stream, self._downloads = stream, downloads
        self._read()
        self.send("WebDriver:NewSession")
        self.send("WebDriver:SetWindowRect", width=1280, height=980)

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1).strip(b":"), b""))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, answer = self._read()
        assert not error, error
        return answer.get("value")

    def _find(self, selector):
        [name] = self.send("WebDriver:FindElement", using="css selector", value=selector).values()
        return name

    def goto(self, url):
        self.send("WebDriver:Navigate", url=url)

    def reload(self):
        self.send("WebDriver:Refresh")

    def evaluate(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def click(self, selector):
        self.send("WebDriver:ElementClick", id=self._find(selector))

    def set_input_files(self, selector, path):
        self.send("WebDriver:ElementSendKeys", id=self._find(selector), text=str(path))

    def type(self, text):
        keys = [{"type": step, "value": key} for key in text.replace("\n", "\ue006") for step in ("keyDown", "keyUp")]
        self.send("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def download(self, selector):
        """The text of the file that a click saves."""

        def saved():
            files = [path for path in self._downloads.glob("*.jsonl") if path.stat().st_size]
            return not list(self._downloads.glob("*.part")) and files

        self.click(selector)
        [path] = eventually(saved)
        text = path.read_text()
        path.unlink()
        return text
