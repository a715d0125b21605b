#!/usr/bin/env python3
"""Rewrites the tables and the chart of docs/performance.md from bench/results.

A table stands between `<!-- NAME -->` and `<!-- end -->`. It shows the GPU that was timed last.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

import chart
import results
import scenes
from results import RESULTS, Cell, Row
from run import SCENE_SETS

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
MAIN = SCENE_SETS["main"]

RAYS, POINTS = scenes.BOUNCE_COUNT, scenes.POINT_COUNT
# Each workload's target over the fastest peer, and the least bytes that it moves: how often the
# mesh, how often the tree, and those of its queries and answers.
WORKLOADS = {
    "build-fast": (2, 1, 1, 0),
    "build-wide": (2, 1, 1, 0),
    "build-sah": (4, 1, 1, 0),
    "refit": (2, 1, 1, 0),
    "scan": (2, 0, 0, RAYS * (24 + 4)),
    "bounce": (2.5, 0, 0, RAYS * (24 + 4)),
    "shadow": (2.5, 0, 0, RAYS * (24 + 1)),
    "far": (8, 0, 0, POINTS * (12 + 4)),
    "near": (4, 0, 0, POINTS * (12 + 4)),
    "sdf": (10, 0, 0, POINTS * (12 + 4)),
    "knn8": (4, 0, 0, POINTS * (12 + 8 * 8)),
    "selfpairs": (2, 0, 1, 0),
    "job-rays": (2.5, 1, 1, RAYS * (24 + 4)),
    "job-points": (6, 1, 1, POINTS * (12 + 4)),
}

Lines = Iterable[Sequence[str]]
Item = TypeVar("Item")


class NotTimedError(Exception):
    """The results have no row for a table."""


def unique(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))


def markdown(caption: str, header: Sequence[str], lines: Lines) -> str:
    """The first column names the rows; a row with nothing else is left out."""
    rows = [header, ["---", *["--:"] * (len(header) - 1)], *(row for row in lines if any(row[1:]))]
    return f"{caption}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def figure(value: float) -> str:
    """Three digits."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def speed(ratio: float, least: float = 1) -> str:
    text = f"{figure(ratio)}x" if ratio >= 0.995 else f"{ratio:.2f}x"
    return text if ratio >= least else f"**{text}**"


def entry(ms: float, peer_ms: float | None = None) -> str:
    return figure(ms) + (f" ({speed(peer_ms / ms)})" if peer_ms else "") if ms else ""


def read(name: str) -> list[Row]:
    return results.read_rows(RESULTS / f"{name}.tsv")


def latest(name: str, wanted: Callable[[Row], bool] = bool) -> tuple[str, list[Row]]:
    """The device that has a file's last wanted row, and its wanted rows."""
    rows = [row for row in read(name) if wanted(row)]
    if not rows:
        raise NotTimedError
    device = rows[-1]["device"]
    return results.short_name(device).upper(), [row for row in rows if row["device"] == device]


def gpu_cells(names: Sequence[str], headline: bool = True) -> tuple[str, list[Cell]]:
    device, rows = latest(
        "gpu", lambda row: row["scene"] in names and (row["workload"] in WORKLOADS) == headline
    )
    order = list(WORKLOADS) if headline else unique(row["workload"] for row in rows)
    rows.sort(key=lambda row: order.index(row["workload"]))
    return device, results.with_gpu_peers([Cell.parse(row) for row in rows])


def ratios(cells: Sequence[Cell], workload: str) -> list[float]:
    return [cell.ratio for cell in cells if cell.workload == workload and cell.ratio]


def cell_table(caption: str, cells: Sequence[Cell], names: Sequence[str]) -> str:
    entries = {(cell.workload, cell.scene): entry(cell.ms, cell.peer_ms) for cell in cells}
    lines = []
    for workload in unique(cell.workload for cell in cells):
        own = ratios(cells, workload)
        mean = speed(geometric_mean(own)) if own else ""
        lines.append([f"`{workload}`", *(entries.get((workload, s), "") for s in names), mean])
    return markdown(caption, ["workload", *names, "mean"], lines)


def scene_set(name: str, headline: bool = True) -> str:
    device, cells = gpu_cells(SCENE_SETS[name], headline)
    return cell_table(f"Milliseconds on an {device}:", cells, SCENE_SETS[name])


def changed() -> str:
    device, cells = gpu_cells(SCENE_SETS["changed"])
    plain = results.times_of(RESULTS / "gpu.tsv")
    shares = {
        (cell.workload, cell.scene): f"{cell.ms / plain[key]:.2f}"
        for cell in cells
        if (key := (cell.device, cell.workload, scenes.split_name(cell.scene)[0])) in plain
    }
    return markdown(
        f"The time over that of the unchanged scene, on an {device}:",
        ["workload", *SCENE_SETS["changed"]],
        ([f"`{w}`", *(shares.get((w, s), "") for s in SCENE_SETS["changed"])] for w in WORKLOADS),
    )


def floors(cells: Sequence[Cell]) -> dict[Cell, float]:
    """In milliseconds, for the cells whose GPU and scene have been measured."""
    machines = {results.short_name(row["device"]): row for row in read("machine-cuda")}
    sizes = {row["scene"]: row for row in read("memory-cuda") if is_default(row)}

    def floor_ms(cell: Cell) -> float:
        machine = machines[cell.device]
        _, meshes, trees, batch = WORKLOADS[cell.workload]
        faces, vertices, tree = (float(sizes[cell.scene][k]) for k in ("faces", "vertices", "tree"))
        moved = meshes * 12 * (faces + vertices) + trees * tree * faces + batch
        return max(1e-3 * float(machine["launch_us"]), 1e-6 * moved / float(machine["memory"]))

    return {c: floor_ms(c) for c in cells if c.device in machines and c.scene in sizes}


def targets() -> str:
    device, cells = gpu_cells(MAIN)
    least = floors(cells)
    lines = []
    for workload, (target, *_) in WORKLOADS.items():
        if own := ratios(cells, workload):
            above = [cell.ms / ms for cell, ms in least.items() if cell.workload == workload]
            span = f"{min(above):.0f} to {max(above):.0f}" if above else ""
            speeds = speed(geometric_mean(own), target), speed(min(own)), speed(max(own))
            lines.append([f"`{workload}`", f"{target}x", *speeds, span])
    header = ["workload", "target", "mean", "worst scene", "best scene", "times its floor"]
    return markdown(f"On an {device}:", header, lines)


def is_default(row: Row) -> bool:
    return row["case"] == "medium" and row["scene"] != "geomean"


def study(name: str, caption: str, label: str, columns: dict[str, str], rows: list[Row]) -> str:
    lines = ([row[label], *(entry(float(row[column])) for column in columns)] for row in rows)
    return markdown(caption, [name, *columns.values()], lines)


def machine() -> str:
    device, rows = latest("machine-cuda")
    columns = {column: column.replace("_", " ") for column in list(rows[0])[3:]}
    columns["launch_us"] = "launch and wait, µs"
    return study("GPU", "Rates are in GB/s:", "device", columns, [{**rows[-1], "device": device}])


def memory(name: str) -> str:
    _, rows = latest(name, is_default)
    columns = {"tree": "tree", "distances": "for distances", "signs": "for signs", "peak": "peak"}
    shown = ([row["scene"], *(f"{float(row[column]):.1f}" for column in columns)] for row in rows)
    return markdown("Bytes a triangle in the default tree:", ["scene", *columns.values()], shown)


def count_of(row: Row) -> str:
    count = row["case"].partition("/")[2]
    return f"{int(count):,}" if count else "whole mesh"


def sizes_table(
    caption: str,
    rows: Sequence[Row],
    places: dict[str, Callable[[Row], str]],
    size_of: Callable[[Row], str],
) -> str:
    found = {(row["case"].partition("/")[0], size_of(row)): row for row in rows}
    sizes = sorted(unique(map(size_of, rows)), key=lambda size: (len(size), size))
    lines = (
        [
            f"`{feature}`, {place}",
            *(show(found[feature, s]) if (feature, s) in found else "" for s in sizes),
        ]
        for feature in unique(feature for feature, _ in found)
        for place, show in places.items()
    )
    return markdown(caption, ["feature", *sizes], lines)


def beside_peer(place: str) -> Callable[[Row], str]:
    return lambda row: entry(float(row[f"{place}_ms"]), float(row[f"peer_{place}_ms"]))


MEMORIES = {place: beside_peer(place) for place in ("device", "host")}


def batches() -> str:
    device, rows = latest("sizes-cuda", lambda r: r["scene"] == "terrain-1M" and "/" in r["case"])
    return sizes_table(f"Milliseconds by queries, on an {device}:", rows, MEMORIES, count_of)


def meshes() -> str:
    device, rows = latest("sizes-cuda", lambda row: count_of(row) in ("whole mesh", "1,000,000"))
    caption = f"Milliseconds by triangles, on an {device}:"
    return sizes_table(caption, rows, MEMORIES, lambda row: row["scene"].removeprefix("terrain-"))


def features() -> str:
    device, rows = latest("features-cuda")
    names = {"numpy": "NumPy", "torch": "PyTorch", "cupy": "CuPy", "command": "command line"}
    columns = {column: names[column] for column in list(rows[0])[3:]}
    shown = [{**row, "case": f"`{row['case']}`"} for row in rows]
    return study("feature/queries", f"Milliseconds on an {device}:", "case", columns, shown)


def cpu(name: str) -> str:
    rows = read(name)
    named = (
        {**row, "workload": "`, `".join(filter(None, [row["workload"], row.get("peer")]))}
        for row in rows
    )
    cells = [Cell.parse({**row, "device": "cpu"}) for row in named]
    return cell_table("Milliseconds:", cells, unique(cell.scene for cell in cells))


TABLES: dict[str, Callable[[], str]] = {
    "targets": targets,
    "main": lambda: scene_set("main"),
    "second": lambda: scene_set("second"),
    "changed": changed,
    "more": lambda: scene_set("main", headline=False),
    "machine": machine,
    "memory": lambda: memory("memory-cuda"),
    "memory-cpu": lambda: memory("memory-cpu"),
    "batches": batches,
    "meshes": meshes,
    "features": features,
    "cpu": lambda: cpu("cpu"),
    "python-cpu": lambda: cpu("python-cpu"),
}


def main() -> None:
    def rewrite(match: re.Match[str]) -> str:
        try:
            table = TABLES[match[1]]()
        except NotTimedError:
            table = "This has not been timed."
        return f"<!-- {match[1]} -->\n{table}\n\n<!-- end -->"

    text = PAGE.read_text()
    PAGE.write_text(re.sub(r"<!-- ([\w-]+) -->.*?<!-- end -->", rewrite, text, flags=re.DOTALL))
    device, cells = gpu_cells(MAIN)
    bars = [chart.Bar(name, ratios(cells, name), goal) for name, (goal, *_) in WORKLOADS.items()]
    bars = [bar for bar in bars if bar.ratios]
    title = f"Speed over the fastest peer on an {device}"
    PAGE.with_suffix(".svg").write_text(chart.draw(title, bars))


if __name__ == "__main__":
    main()
