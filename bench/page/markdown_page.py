"""The results page: a section for each kind of run, and in it a line for each row."""

import statistics
from typing import Any

from runs import LEAST_TIE, RATIO, Row, Run, format_speed, matches

MOST_WHOLE = 3  # a row with more cases is summarised
HEADER = ["what", "Kiln", "beside", "loses"]
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Causes:
    """Numbers the known causes of losses as they are cited, so that no stale one is listed."""

    def __init__(self, known: list[dict[str, Any]]) -> None:
        self.known = known
        self.cited: list[str] = []

    def cite(self, loss: str) -> str:
        """`loss` is FILE/KEY/KERNEL."""
        text = next((cause["text"] for cause in self.known if matches(loss, cause["losses"])), None)
        if text is None:
            return ""
        if text not in self.cited:
            self.cited.append(text)
        return str(self.cited.index(text) + 1).translate(SUPERSCRIPTS)


def _number(value: float) -> str:
    return f"{value:.3g}" if value < 999.5 else f"{float(f'{value:.3g}'):,.0f}"


def _whole(row: Row, causes: Causes) -> list[list[str]]:
    """A line for each case, with the figures themselves."""
    lines: list[list[str]] = []
    # A lone case is named only if that gives its size.
    is_named = len(row.cases) > 1 or any(map(str.isdigit, row.cases[0].name))
    for case in row.cases:
        title = f"…{case.name}" if lines else f"{row.title}: {case.name}"
        own = f"{case.own}{RATIO}" if row.unit == RATIO else f"{_number(case.own)} {row.unit}"
        peers = [f"{peer} {_number(figure)}" for peer, figure in case.peers.items()]
        loss = ""
        if case.speeds and case.speed < LEAST_TIE:
            loss = format_speed(case.speed) + causes.cite(f"{row.path}/{case.name}")
        lines.append([title if is_named else row.title, own, ", ".join(peers or case.speeds), loss])
    return lines


def _range(row: Row) -> list[str]:
    values = [case.own for case in row.cases]
    ends = dict.fromkeys([_number(min(values)), _number(max(values))])
    return [row.title, f"{' to '.join(ends)} {row.unit}", "", ""]


def _summary(row: Row, causes: Causes) -> list[str]:
    means, worst = row.means(), min(min(each) for each in row.speeds().values())
    spread = f"{format_speed(statistics.median(means))}, {format_speed(worst)}"
    peers = row.peers
    if len(peers) > 1:
        peers = [f"{peer} {format_speed(row.mean(peer))}{RATIO}" for peer in peers]
    losses = [
        f"{kernel} {format_speed(speed)}" + causes.cite(f"{row.path}/{kernel}")
        for kernel, speed in row.losses().items()
    ]
    own = f"**{format_speed(row.mean())}{RATIO}** ({spread})"
    return [f"{row.title} ({len(means)})", own, ", ".join(peers), ", ".join(losses)]


def _lines(row: Row, causes: Causes) -> list[list[str]]:
    if len(row.cases) <= MOST_WHOLE:
        lines = _whole(row, causes)
    else:
        lines = [_summary(row, causes) if row.peers else _range(row)]
    if row.misses:
        lines[0][0] = "†" + lines[0][0]
    if row.misses and not row.losses():  # nothing else would say what the mark is for
        lines[0][3] = row.misses[0] + causes.cite(f"{row.path}/")
    return lines


def _table(lines: list[list[str]]) -> str:
    """Without the columns at its end that no line uses."""
    width = 1 + max(column for cells in lines for column, cell in enumerate(cells) if cell)
    escaped = [[cell.replace("|", r"\|") for cell in cells] for cells in lines]
    header, *body = (" | ".join(cells[:width]).rstrip(" |") for cells in [HEADER, *escaped])
    return "\n".join([header, "|".join(["---"] * width), *body])


def _origin(run: Run) -> str:
    source = f"`{run.command}`" if run.command else "a run that no make target repeats"
    words = f"Carried over from {source}" if run.is_carried else source[0].upper() + source[1:]
    words += f", on {run.machine}." if run.machine else "."
    return words + (f" Missing: {', '.join(run.missing)}." if run.missing else "")


def _section(runs: list[Run], minor: list[str], causes: Causes) -> list[str]:
    """Runs of one command on one machine share a table, and a method is given once."""
    tables: dict[str, list[Run]] = {}
    for run in runs:
        tables.setdefault(_origin(run), []).append(run)
    blocks, told = [], {""}
    for origin, alike in tables.items():
        rows = [row for run in alike for row in run.rows]
        shown = [row for row in rows if row.losses() or row.misses or not matches(row.path, minor)]
        if not shown:
            continue
        methods = [text for text in dict.fromkeys(run.method for run in alike) if text not in told]
        told.update(methods)
        blocks.append(" ".join([origin, *methods]))
        blocks.append(_table([line for row in shown for line in _lines(row, causes)]))
    return blocks


def write_page(runs: list[Run], notes: dict[str, Any]) -> str:
    causes = Causes(notes["causes"])
    blocks = [notes["opening"].strip()]
    for section in dict.fromkeys(notes["sections"] + [run.section for run in runs]):
        own_runs = sorted((r for r in runs if r.section == section), key=lambda r: r.is_carried)
        body = _section(own_runs, notes["minor"], causes)
        blocks += [f"## {section}", *body] if body else []
    cited = "\n".join(f"{number}. {text}" for number, text in enumerate(causes.cited, 1))
    blocks += ["## Why Kiln loses", cited, notes["closing"].strip()]
    return "\n\n".join(block for block in blocks if block) + "\n"
