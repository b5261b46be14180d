import pytest

from benchmarks.bench_page import write_measured, write_section


def test_a_step_rewrites_its_own_section_and_nothing_else(tmp_path):
    page = tmp_path / "figures.md"
    write_section(page, "math", "Math", "old")
    write_section(page, "code", "Code", "kept")
    edited = page.read_text().replace("## Code", "Some prose.\n\n## Programs")
    page.write_text(edited)
    write_section(page, "math", "Math", r"new \1")
    assert page.read_text() == edited.replace("\nold\n", "\nnew \\1\n") != edited


def test_each_machine_is_named_once_with_its_steps(tmp_path):
    page = tmp_path / "figures.md"
    for step, machine in (("math", "old"), ("code", "old"), ("speed", "old"), ("math", "new")):
        write_measured(page, step, step, "figures", machine)
    assert "|---|---|\n| new | `math` |\n| old | all others |\n<!--" in page.read_text()


def test_a_lost_marker_costs_no_prose(tmp_path):
    page = tmp_path / "figures.md"
    page.write_text("<!-- bench:math -->\nold\n\nProse.\n")
    with pytest.raises(ValueError, match="markers of math"):
        write_section(page, "math", "Math", "new")
    assert "Prose." in page.read_text()
