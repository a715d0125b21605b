"""Prints and writes a study's rows, with each case's geometric means over the scenes."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import results
from results import Row

LABELS = ["device", "scene", "case"]


def mean(figures: Sequence[float]) -> float:
    return statistics.geometric_mean(figures) if all(figures) else 0


def mean_rows(rows: Sequence[Row]) -> Iterator[Row]:
    for case in dict.fromkeys(row["case"] for row in rows):
        own = [row for row in rows if row["case"] == case]
        means = {
            column: f"{mean([float(row[column]) for row in own]):.3f}"
            for column in own[0]
            if column not in LABELS
        }
        yield {**own[0], "scene": "geomean", **means}


def with_earlier(rows: Sequence[Row], path: Path) -> list[Row]:
    """Keeps the rows that this run did not time, and the figures that it left at 0."""
    merged = {tuple(row[label] for label in LABELS): row for row in results.read_rows(path)}
    for row in rows:
        key = tuple(row[label] for label in LABELS)
        timed = {column: figure for column, figure in row.items() if figure != "0"}
        merged[key] = {**row, **merged.pop(key, {}), **timed}
    return list(merged.values())


def report(name: str, rows: Sequence[Row], folder: Path | None, in_parts: bool = False) -> None:
    """A study in parts takes several runs to fill its file, and has no means."""
    if len({row["scene"] for row in rows}) > 1 and not in_parts:
        rows = [*rows, *mean_rows(rows)]
    columns = list(rows[0])
    shown = [column for column in columns if column != "device"]
    print(rows[0]["device"])
    print(
        results.align([shown, *([row[c] for c in shown] for row in rows)]), end="\n\n", flush=True
    )
    if folder:
        path = folder / f"{name}.tsv"
        results.write_rows(path, columns, with_earlier(rows, path) if in_parts else rows)
