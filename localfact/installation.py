"""The folder that a bundle was installed into, when localfact runs from one: its profile, models and indexes."""

import sys
from pathlib import Path

from pydantic import BaseModel, ValidationError

from localfact.errors import SetupError, refuse_newer

_RECORD_FORMAT = 1


class _Record(BaseModel):
    """What airgap/installer/record.py writes."""

    format: int
    models: dict[str, str]
    indexes: dict[str, str | None]


def folder() -> Path | None:
    environment = Path(sys.prefix)
    return environment.parent if (environment / "localfact-installation").is_file() else None


def config() -> Path | None:
    return home / "models.yaml" if (home := folder()) else None


def model(key: str) -> Path | None:
    return home / name if (home := folder()) and (name := _read(home).models.get(key)) else None


def indexes() -> list[str]:
    return [str(home / "indexes" / name) for name in _read(home).indexes] if (home := folder()) else []


def _read(home: Path) -> _Record:
    path = home / "installation.json"
    try:
        record = _Record.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        raise SetupError(f"Cannot read {path}; check its permissions, or install the bundle again.") from None
    refuse_newer(path, record.model_dump(), _RECORD_FORMAT)
    return record
