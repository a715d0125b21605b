"""Prints and writes a study's rows, with each case's geometric means over the scenes."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import results
from results import Row

LABELS = ["device", "scene", "case"]


def mean_rows(rows: Sequence[Row]) -> Iterator[Row]:
    for case in dict.fromkeys(row["case"] for row in rows):
        own = [row for row in rows if row["case"] == case]
        means = {
            column: f"{statistics.geometric_mean(float(row[column]) for row in own):.3f}"
            for column in own[0]
            if column not in LABELS
        }
        yield {**own[0], "scene": "geomean", **means}


def report(name: str, rows: Sequence[Row], folder: Path | None) -> None:
    if len({row["scene"] for row in rows}) > 1:
        rows = [*rows, *mean_rows(rows)]
    columns = list(rows[0])
    shown = [column for column in columns if column != "device"]
    print(rows[0]["device"])
    print(
        results.align([shown, *([row[c] for c in shown] for row in rows)]), end="\n\n", flush=True
    )
    if folder:
        results.write_rows(folder / f"{name}.tsv", columns, rows)
