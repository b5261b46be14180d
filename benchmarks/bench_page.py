"""A page of figures: each step owns the tables between its two markers, and all else is left as it is."""

import os
import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path

_OPENING = "# Figures\n\n`make bench` writes the marked sections of this page.\n"
_MEASURED_ON = re.compile(r"<!-- measured on (.+) -->\n<!-- /bench:(.+) -->")


def write_section(page: Path, name: str, title: str, body: str) -> None:
    """A section that the page lacks goes at its end, under `title`."""
    text = page.read_text(encoding="utf-8") if page.exists() else _OPENING
    start, end = f"<!-- bench:{name} -->", f"<!-- /bench:{name} -->"
    marks = [found[0] for found in re.finditer(f"{re.escape(start)}|{re.escape(end)}", text)]
    section = f"{start}\n{body.strip()}\n{end}"
    if not marks:
        text = f"{text.rstrip()}\n\n## {title}\n\n{section}\n"
    elif marks == [start, end] and "<!-- bench:" not in text[text.index(start) + len(start) : text.index(end)]:
        text = text[: text.index(start)] + section + text[text.index(end) + len(end) :]
    else:
        raise ValueError(f"The markers of {name} in {page} are broken; keep one {start} and, after it, one {end}.")
    page.write_text(text, encoding="utf-8")


def write_measured(page: Path, name: str, title: str, body: str, machine: str) -> None:
    """A section notes its machine unseen, and the page's one table of hardware is made from those notes."""
    write_section(page, name, title, f"{body}\n<!-- measured on {machine} -->")
    steps: dict[str, list[str]] = {}
    for used, step in _MEASURED_ON.findall(page.read_text(encoding="utf-8")):
        steps.setdefault(used, []).append(f"`{step}`")
    usual, *others = sorted(steps, key=lambda used: -len(steps[used]))
    rows = [*([used, ", ".join(steps[used])] for used in others), [usual, "all others" if others else "all"]]
    write_section(page, "hardware", "Hardware", table(["Machine", "Steps"], *rows))


def table(*rows: Sequence[object]) -> str:
    header, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    return "\n".join([header, "|" + "---|" * len(rows[0]), *body])


def print_table(*rows: Sequence[object]) -> None:
    print(table(*rows), end="\n\n", flush=True)


def stacked(*tables: str) -> str:
    """Tables with the same columns, as one."""
    return "\n".join([tables[0], *(one.split("\n", 2)[2] for one in tables[1:])])


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else ""


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"^model name\s*: (.+)$", info.read_text() if info.exists() else "", re.MULTILINE)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    torch = sys.modules.get("torch")
    gpu = f", {torch.cuda.get_device_name()}" if torch and torch.cuda.is_available() else ""
    return f"{os.cpu_count()} cores of {found[1] if found else platform.machine()}, {memory:.0f} GiB{gpu}"
