"""Compares timed cells with the peers, and writes the result files."""

import csv
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

RECORDED_GPU_PEERS = Path(__file__).parent / "peers" / "gpu.tsv"
RESULTS = Path(__file__).parent / "results"
CELL_COLUMNS = ["device", "workload", "scene", "ms"]

Row = dict[str, str]


@dataclass(frozen=True)
class Cell:
    device: str
    workload: str
    scene: str
    ms: float
    peer_ms: float | None

    @classmethod
    def parse(cls, row: Row) -> "Cell":
        peer_ms = float(row["peer_ms"]) if row.get("peer_ms") else None
        return cls(row["device"], row["workload"], row["scene"], float(row["ms"]), peer_ms)

    @property
    def ratio(self) -> float | None:
        """Above 1, Boxwood is faster."""
        return self.peer_ms / self.ms if self.peer_ms else None

    def row(self) -> Row:
        return {
            "device": self.device,
            "workload": self.workload,
            "scene": self.scene,
            "ms": f"{self.ms:.4f}",
            "peer_ms": f"{self.peer_ms:.4f}" if self.peer_ms else "",
            "ratio": f"{self.ratio:.2f}" if self.ratio else "",
        }


def parse_rows(lines: Iterable[str]) -> Iterable[Row]:
    return csv.DictReader(lines, delimiter="\t")


def read_rows(path: Path) -> list[Row]:
    return list(parse_rows(path.read_text().splitlines())) if path.exists() else []


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    lines = [columns, *([row[column] for column in columns] for row in rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(line) + "\n" for line in lines))


def key(row: Row) -> tuple[str, str, str]:
    return row["device"], row["workload"], row["scene"]


def short_name(device: str) -> str:
    """As in the peers' record, if the GPU is there."""
    models = {row["device"] for row in read_rows(RECORDED_GPU_PEERS)}
    words = device.lower().split()
    return next((word for word in words if word in models), "-".join(words))


def times_of(path: Path) -> dict[tuple[str, str, str], float]:
    return {key(row): float(row["ms"]) for row in read_rows(path)}


def with_gpu_peers(cells: Sequence[Cell], folder: Path = RESULTS) -> list[Cell]:
    """Takes the faster of the recorded peers and Warp, from this run or else from its last."""
    recorded, warp = times_of(RECORDED_GPU_PEERS), times_of(folder / "warp.tsv")

    def complete(cell: Cell) -> Cell:
        times = recorded.get(key(cell.row())), cell.peer_ms or warp.get(key(cell.row()))
        return replace(cell, peer_ms=min(filter(None, times), default=None))

    return [complete(cell) for cell in cells]


def add_cells(path: Path, cells: Iterable[Cell]) -> None:
    """Keeps the rows that this run did not time, such as those of other devices, before its own."""
    fresh = {key(row): row for row in map(Cell.row, cells)}
    kept = [row for row in read_rows(path) if key(row) not in fresh]
    write_rows(path, CELL_COLUMNS, [*kept, *fresh.values()])


def write_gpu(folder: Path, cells: Sequence[Cell]) -> None:
    """A peer's time must be this run's own."""
    add_cells(folder / "gpu.tsv", cells)
    if warp := [replace(cell, ms=cell.peer_ms) for cell in cells if cell.peer_ms]:
        add_cells(folder / "warp.tsv", warp)


def write_cpu(folder: Path, cells: Sequence[Cell]) -> None:
    """Keeps nothing, as CPU times compare only within one run."""
    columns = ["workload", "scene", "ms", "peer_ms", "ratio"]
    write_rows(folder / "cpu.tsv", columns, map(Cell.row, cells))


def align(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)


def table(cells: Sequence[Cell]) -> str:
    """One line a workload: each scene's time and ratio, then the ratios' geometric mean."""

    def entry(cell: Cell) -> str:
        return f"{cell.ms:.3f}" + (f" {cell.ratio:5.2f}x" if cell.ratio else "")

    scenes = list(dict.fromkeys(cell.scene for cell in cells))
    lines = [[cells[0].device, *scenes, "geomean"]]
    for workload in dict.fromkeys(cell.workload for cell in cells):
        own = {cell.scene: cell for cell in cells if cell.workload == workload}
        ratios = [cell.ratio for cell in own.values() if cell.ratio]
        mean = f"{statistics.geometric_mean(ratios):.2f}x" if ratios else "no peer"
        lines.append([workload, *(entry(own[s]) if s in own else "FAILED" for s in scenes), mean])
    return align(lines)
