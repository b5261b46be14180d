import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_command_line_reference_is_up_to_date():
    reference = runpy.run_path(str(ROOT / "scripts/cli-reference"))["reference"]()
    assert (ROOT / "docs/cli.md").read_text(encoding="utf-8") == reference, "run `make docs`"
