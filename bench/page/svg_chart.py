"""The chart: a line for each chosen row and peer, with Kiln's speeds on a logarithmic axis."""

import math
from dataclasses import dataclass
from html import escape
from typing import Any

from runs import LEAST_TIE, RATIO, Run, format_speed, matches

# In pixels. The chart has a ground of its own, and so reads on a dark page too.
WIDTH, PEER_END, LEFT, RIGHT, TOP, LINE = 880, 400, 412, 812, 62, 19
WIN, LOSS = "#0072b2", "#d55e00"  # they stay apart for colour-blind readers
INK, FAINT, RULE = "#1f2328", "#59636e", "#e1e4e8"


@dataclass
class Line:
    title: str  # empty for a row's later peers
    peer: str
    speeds: list[float]
    mean: float


@dataclass
class Axis:
    least: int
    most: int

    def place(self, speed: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(speed) - self.least) / (self.most - self.least)


def _lines(runs: list[Run], chosen: dict[str, str]) -> list[Line]:
    """`chosen` maps patterns of FILE/KEY to titles; an empty title stands for the row's own."""
    rows = [(run, row) for run in runs for row in run.rows]
    lines = []
    for pattern, title in chosen.items():
        for run, row in (pair for pair in rows if matches(pair[1].path, [pattern])):
            label = (title or f"{row.title}, {run.device}") + " (carried over)" * run.is_carried
            for peer in row.peers:
                speeds = [speed for each in row.speeds(peer).values() for speed in each]
                lines.append(Line(label * (peer == row.peers[0]), peer, speeds, row.mean(peer)))
    return lines


def _text(x: float, y: float, words: str, anchor: str = "start", fill: str = INK) -> str:
    words = escape(words.replace("`", ""), quote=False)
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{fill}">{words}</text>'


def _colour(speed: float) -> str:
    return LOSS if speed < LEAST_TIE else WIN


def _draw_axis(axis: Axis, bottom: int) -> list[str]:
    one = axis.place(1)
    shapes = [f'<path d="M{LEFT} {TOP}H{one:.1f}V{bottom}H{LEFT}z" fill="#fdf1e8"/>']
    for power in range(axis.least, axis.most + 1):
        x = axis.place(2.0**power)
        shapes.append(f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{RULE if power else INK}"/>')
        if power % 2 == 0:
            label = f"{2**power}{RATIO}" if power >= 0 else f"1/{2**-power}"
            shapes.append(_text(x, bottom + 16, label, "middle", FAINT))
    return shapes


def _draw_line(line: Line, axis: Axis, top: int) -> list[str]:
    y, shapes = top + LINE / 2, []
    if line.title:
        shapes.append(f'<path d="M16 {top}H{WIDTH - 16}" stroke="{RULE}"/>')
        shapes.append(_text(16, y + 4, line.title))
    shapes.append(_text(PEER_END, y + 4, line.peer, "end", FAINT))
    shapes += [
        f'<circle cx="{axis.place(each):.1f}" cy="{y}" r="3" fill="{_colour(each)}" opacity=".5"/>'
        for each in line.speeds
    ]
    shapes.append(
        f'<path d="M{axis.place(line.mean):.1f} {y - 7}v14" stroke="{INK}" stroke-width="2.5"/>'
    )
    mean = format_speed(line.mean) + RATIO
    return [*shapes, _text(WIDTH - 16, y + 4, mean, "end", _colour(line.mean))]


def draw_chart(runs: list[Run], notes: dict[str, Any]) -> str:
    lines = _lines(runs, notes["chart"])
    powers = [math.log2(speed) for line in lines for speed in line.speeds]
    axis = Axis(math.floor(min([-1, *powers])), math.ceil(max([1, *powers])))
    bottom = TOP + LINE * len(lines)
    legend = "A dot is a case, orange where Kiln is slower. A bar is the geometric mean."
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
        '<g font-size="16" font-weight="bold">'
        + _text(16, 28, "Kiln's speed over each peer's")
        + "</g>",
        _text(16, 48, legend, fill=FAINT),
        *_draw_axis(axis, bottom),
    ]
    for number, line in enumerate(lines):
        shapes += _draw_line(line, axis, TOP + LINE * number)
    return "\n".join([*shapes, "</svg>\n"])
