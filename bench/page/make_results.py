"""Makes results.md and results.svg from the benchmarks' runs."""

import argparse
import sys
import tomllib
from pathlib import Path

from markdown_page import write_page
from runs import read_run
from svg_chart import draw_chart


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="the folder with the JSON files and notes.toml")
    parser.add_argument("docs", type=Path, help="the folder to write to")
    options = parser.parse_args()
    folder: Path = options.runs
    try:
        notes = tomllib.loads((folder / "notes.toml").read_text(encoding="utf-8-sig"))
        paths = sorted(folder.glob("*.json"), key=lambda path: path.stem)
        runs = [read_run(path) for path in paths]
        made = {"results.md": write_page(runs, notes), "results.svg": draw_chart(runs, notes)}
        for name, text in made.items():
            (options.docs / name).write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"make_results: {error}")


if __name__ == "__main__":
    main()
