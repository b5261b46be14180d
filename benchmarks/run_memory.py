"""Peak memory of `localfact check` as its input grows, on sums, which need no model.

Usage: python benchmarks/run_memory.py [--rows 1000,100000] [--forms jsonl,json,csv,parquet,xlsx]
"""

import argparse
import csv
import json
import sys
import tempfile
from pathlib import Path

import openpyxl
import pyarrow
from bench_page import print_table
from index_measure import measured
from pyarrow import parquet

MOST_GROWTH = 1.25


def write(path, count):
    rows = [{"answer": f"{n} + 7 = {n + 7}", "category": "math", "note": f"row {n} " * 40} for n in range(count)]
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif path.suffix == ".json":
        path.write_text(json.dumps({"data": rows}))
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(table)
    elif path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    else:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
        book.save(path)


def checked(source, count, option):
    out = source.with_name("out.jsonl")
    cost = measured(sys.executable, "-c", "from localfact.cli import main; main()", "check", source, "-o", out, option)
    with out.open() as lines:
        if sum('"verdict":"supported"' in line for line in lines) != count:
            sys.exit(f"{source.name} did not give {count} supported results.")
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="1000,100000", type=lambda text: list(map(int, text.split(","))))
    parser.add_argument("--forms", default="json", type=lambda text: text.split(","))
    options = parser.parse_args()
    table, growths = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for form in options.forms:
            source, peaks = Path(scratch, f"in.{form}"), []
            for count in options.rows:
                write(source, count)
                run, resumed = checked(source, count, "--overwrite"), checked(source, count, "--resume")
                peaks.append(max(run.megabytes, resumed.megabytes))
                sizes = (count, source.stat().st_size / 1e6, run.megabytes, run.cpu, resumed.megabytes, resumed.cpu)
                table.append([form, *(f"{size:,.0f}" for size in sizes)])
            growths.append(peaks[-1] / peaks[0])
    print_table(["Form", "Rows", "Input, MB", "Peak memory, MB", "CPU, s", "With --resume: MB", "CPU, s"], *table)
    print("`--resume` reads the finished results back, and has no row to check.")
    if max(growths) > MOST_GROWTH:
        sys.exit(f"Memory grew {max(growths):.2f} times, and the bar is {MOST_GROWTH}.")


if __name__ == "__main__":
    main()
