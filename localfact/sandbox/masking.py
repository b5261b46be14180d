"""What the code says of its own process differs from run to run, and must not reach a result."""

import os
import re
import sysconfig
import tempfile

FOLDER_PREFIX = "localfact-sandbox-"
_LIBRARIES = (sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"))
_ADDRESS = re.compile(r"(?<= at 0x)(?:[0-9a-f]{9,16}\b|[0-9a-f]*…)")


def masked(text: str) -> str:
    """Without the addresses of objects, the name of the working folder, and the place of this Python."""
    folder = re.escape(f"{os.path.realpath(tempfile.gettempdir())}/{FOLDER_PREFIX}")
    text = re.sub(folder + r"\w{0,8}", "<sandbox>", _ADDRESS.sub("…", text))
    for library in _LIBRARIES:
        text = text.replace(f"({library}/", "(<python>/")  # as an ImportError names a module's file
    return text
