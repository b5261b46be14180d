"""The permissions of all that a folder holds."""

OPEN, OWN = {0o755, 0o644}, {0o700, 0o600}


def modes(folder):
    return {path.stat().st_mode & 0o777 for path in [folder, *folder.rglob("*")]}
