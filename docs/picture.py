#!/usr/bin/env python3
"""Makes the README's picture from a real run of `watch` on the tutorial's problem.

    python3 docs/picture.py target/release/cargo-arena > docs/watch.svg
"""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

COLOURS: dict[str, str] = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "34": "#79c0ff", "36": "#76e3ea"}
PLAIN: str = "#d1d7e0"
FONT: str = 'font-family="monospace" font-size="14"'
LINE_HEIGHT: int = 19
CHARACTER_WIDTH: float = 8.5
MARGIN: int = 16


def tutorial_file(name: str) -> str:
    tutorial = Path(__file__).with_name("tutorial.md").read_text(encoding="utf-8")
    return tutorial.split(f" file={name}\n")[1].split("```")[0]


def read_one_run(output: IO[str]) -> list[str]:
    lines: list[str] = []
    for line in output:
        lines.append(line.rstrip("\n"))
        if "Waiting for a save" in line:
            return lines
    sys.exit("`watch` ended early:\n" + "\n".join(lines))


def record(tool: Path, folder: Path) -> list[str]:
    """Returns what `watch` prints for a solution with a bug, and then for the save that fixes it."""
    new = [str(tool), "new", "gifts", "--from", "-", "--derive-cpp"]
    subprocess.run(new, input=tutorial_file("statement.txt"), text=True, cwd=folder, check=True, stdout=sys.stderr)
    project = folder / "gifts"
    subprocess.run(["cargo", "add", "--package", "gifts", "proconio@0.5"], cwd=project, check=True)
    (project / "solution/brute.py").write_text(tutorial_file("solution/brute.py"))
    source = project / "solution/src/main.rs"
    source.write_text(tutorial_file("solution/src/main.rs").replace(" as i32", ""))
    in_colour = {**os.environ, "CLICOLOR_FORCE": "1", "NO_COLOR": ""}
    with subprocess.Popen(
        [tool, "watch"], cwd=project, env=in_colour, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watch:
        try:
            assert watch.stdout is not None
            lines = read_one_run(watch.stdout)
            source.write_text(source.read_text().replace("< budget", "<= budget"))
            return ["$ cargo arena watch", *lines, *read_one_run(watch.stdout)]
        finally:
            watch.terminate()


def as_spans(line: str) -> str:
    """Turns a line's ANSI colours into SVG's."""
    spans, colour, weight = "", PLAIN, "normal"
    for code, text in re.findall(r"\x1b\[(\d*)m|([^\x1b]+)", line):
        if text:
            spans += f'<tspan fill="{colour}" font-weight="{weight}">{html.escape(text)}</tspan>'
        elif code == "1":
            weight = "bold"
        elif code in COLOURS:
            colour = COLOURS[code]
        else:
            colour, weight = PLAIN, "normal"
    return spans


def as_svg(lines: list[str]) -> str:
    columns = max(len(re.sub(r"\x1b\[\d*m", "", line)) for line in lines)
    width, height = round(columns * CHARACTER_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {FONT}>',
        f'<rect width="{width}" height="{height}" rx="8" fill="#151b23"/>',
    ]
    for number, line in enumerate(lines, start=1):
        top = MARGIN + number * LINE_HEIGHT - 5
        rows.append(f'<text x="{MARGIN}" y="{top}" xml:space="preserve">{as_spans(line)}</text>')
    return "\n".join([*rows, "</svg>"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        print(as_svg(record(Path(sys.argv[1]).resolve(), Path(folder))))


if __name__ == "__main__":
    main()
