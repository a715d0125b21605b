"""Draws the workloads' speeds over their peers, on a logarithmic axis, as SVG."""

import math
from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import NamedTuple

WIDTH, LEFT, TOP, PITCH = 640, 100, 52, 22
TICKS = [0.5, 1, 2, 4, 8, 16, 32, 64]
OCTAVE = 68
STYLE = (
    "text{font:12px sans-serif;fill:#222}line{stroke:#ddd}circle{fill:#222;fill-opacity:.6}"
    ".met{fill:#8fbce6}.short{fill:#f2b880}.mark{stroke:#222;stroke-width:2}"
)


class Bar(NamedTuple):
    name: str
    ratios: Sequence[float]
    target: float


def place(ratio: float) -> int:
    return round(LEFT + OCTAVE * math.log2(2 * min(max(ratio, 0.45), TICKS[-1])))


def text(x: int, y: int, words: str, anchor: str = "end") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def shapes(bar: Bar, y: int) -> Iterator[str]:
    mean = geometric_mean(bar.ratios)
    left, right = sorted([place(1), place(mean)])
    kind, mark = "met" if mean >= bar.target else "short", place(bar.target)
    yield text(LEFT - 16, y + 4, bar.name)
    yield f'<rect class="{kind}" x="{left}" y="{y - 7}" width="{right - left}" height="14"/>'
    yield f'<line class="mark" x1="{mark}" x2="{mark}" y1="{y - 9}" y2="{y + 9}"/>'
    yield "".join(f'<circle cx="{place(ratio)}" cy="{y}" r="2.5"/>' for ratio in bar.ratios)
    yield text(WIDTH - 12, y + 4, f"{mean:.2f}x")


def draw(title: str, bars: Sequence[Bar]) -> str:
    bottom = TOP + PITCH * len(bars)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 16}">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
        text(12, 18, title, "start"),
        text(
            12, 34, "Bar: geometric mean, orange if short. Stroke: target. Dot: a scene.", "start"
        ),
    ]
    for tick in TICKS:
        lines.append(
            f'<line x1="{place(tick)}" x2="{place(tick)}" y1="{TOP - 11}" y2="{bottom - 8}"/>'
        )
        lines.append(text(place(tick), bottom + 6, f"{tick}x", "middle"))
    for index, bar in enumerate(bars):
        lines += shapes(bar, TOP + PITCH * index)
    return "\n".join([*lines, "</svg>\n"])
