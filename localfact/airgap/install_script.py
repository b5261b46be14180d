"""Verifies this bundle, checks the machine and installs localfact: python3 install.py TARGET"""

# This file is a bundle's install.py. Even an old Python can read it, and so say that it is too old.
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.stderr.write("This Python is older than 3.11; run install.py with the one that manifest.json names.\n")
        sys.exit(2)
    sys.dont_write_bytecode = True  # which would be extra files in the bundle
    # The bundle comes last, so that a stray file in it cannot stand in for a standard module.
    bundle = __file__.rpartition("/")[0]
    if not sys.flags.safe_path:
        del sys.path[0]
    sys.path.append(bundle)
    __import__("installer.install").install.main(bundle)
