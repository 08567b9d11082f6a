"""How often the reader misreads or refuses a known table that is dressed up as instruments and people save them.

Usage: python benchmarks/dressed_tables.py [FILES] [FIRST SEED]
"""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

import aicfit

NAMES = [("time", "signal"), ("Conc (mM)", "Abs 450"), ("x", "y"), ("Dose", "Response/V"), ("T [°C]", "Höhe")]
SEPARATORS = [",", ",", ";", "\t", "\t", "|", " ", "aligned"]
TITLES = ["Run 12 of 2024", "Tank 3, north side", "[Results]", "Exported 2024-03-05 10:15:00", "Range: 0 100 mV"]
SETTINGS = [["Operator", "Kim"], ["Points", "30"], ["Range", "0", "100"], ["Gain", "2", "high"], ["Date", "2024/03/05"]]
NOTES = ["ok", "", "", "rerun", "see page 2", "Total protein", "wet, windy", "n/a"]
REMARKS = ["End of data", "Source: lab book 7, p. 12", "Checked 2024-03-06", "* 3 samples were diluted 1:10"]


class Dressed(NamedTuple):
    content: bytes
    columns: dict[str, str]  # the x and y to ask for
    x: list[float]
    y: list[float]


class Style:
    """How one file writes its cells."""

    def __init__(self, random: Random) -> None:
        self.separator = random.choice(SEPARATORS)
        self.is_blank = self.separator in (" ", "aligned")
        self.decimal = "," if random.random() < (0.5 if self.separator == ";" else 0.12) else "."
        self.has_thousands = random.random() < 0.15
        self.quotes_all = not self.is_blank and random.random() < 0.1
        self.pads = not self.is_blank and random.random() < 0.2

    def number(self, value: float, digits: int) -> str:
        text = f"{value:{',' * self.has_thousands}.{digits}f}"
        return text.translate(str.maketrans(".,", ",.")) if self.decimal == "," else text

    def line(self, cells: list[str], width: int = 0) -> str:
        if self.separator == "aligned":
            return "".join(f"{cell:>16}" for cell in cells).rstrip()
        if self.separator == " ":
            return " ".join(f'"{cell}"' if " " in cell else cell for cell in cells).rstrip()
        cells = cells + [""] * (width - len(cells)) * self.pads
        return self.separator.join(f'"{it}"' if self.quotes_all or self.separator in it else it for it in cells)


def dress(seed: int) -> Dressed:
    random = Random(seed)
    style = Style(random)
    names, rows, x, y = _table(random, style)
    x_name, y_name = random.choice(NAMES)
    x_at, y_at, width = names.index("X"), names.index("Y"), len(names)
    names[x_at], names[y_at] = x_name, y_name
    has_header = random.random() < 0.88
    heading = [style.line(names)] if has_header else []
    if has_header and random.random() < 0.2:
        heading.append(style.line(["[mV]"] * width))
    body = _body(random, style, rows, heading, labelled=names[0] == "sample")
    above = _preamble(random, style, width, has_header)
    below = _footer(random, style, width, has_header)
    ending = random.choice(["\n", "\n", "\r\n", "\r"])
    gap = [""] * (random.random() < 0.1)
    text = ending.join([*above, *heading, *gap, *body, *below]) + ending * random.randint(0, 2)
    encoding = random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
    columns = {"x": x_name, "y": y_name} if has_header else {"x": str(x_at + 1), "y": str(y_at + 1)}
    is_obvious = has_header and "other" not in names and random.random() < 0.5
    return Dressed(text.encode(encoding), {} if is_obvious else columns, x, y)


def _table(random: Random, style: Style) -> tuple[list[str], list[list[str]], list[float], list[float]]:
    """Its names, its cells, and the x and y of the rows that have both."""
    names = ["X", "Y"]
    if random.random() < 0.4:
        names.insert(random.randint(0, 2), "other")
    names = ["sample"] * (random.random() < 0.3) + names + ["note"] * (random.random() < 0.25)
    x_digits, y_digits = random.choice([0, 1, 2]), random.choice([0, 1, 2, 2, 3, 4, 5])
    scale, gap_share = random.choice([0.5, 7, 60, 3000]), random.choice([0, 0, 0.1])
    gap = random.choice(["NA", "-", "NaN"] + [""] * 3 * (style.separator != " "))
    rows, x, y = [], [], []
    for at in range(random.choice([6, 9, 14, 30, 60, 320])):
        own_x = round(1.37 * at + 1, x_digits)
        own_y = round(scale * (random.uniform(-0.2, 1) + at / 10), y_digits)
        # Whole thousands such as 1.314, with no smaller value beside them, are the same text as decimals.
        own_y = 950 if at == 0 and style.has_thousands and not y_digits else own_y
        is_gap = at > 2 and random.random() < gap_share and len(x) > 4
        cells = {
            "sample": random.choice(["s", "std ", "A-"]) + str(at),
            "X": style.number(own_x, x_digits),
            "Y": gap if is_gap else style.number(own_y, y_digits),
            "other": style.number(random.uniform(0, 90), 1),
            "note": random.choice(NOTES),
        }
        rows.append([cells[name] for name in names])
        if not is_gap:
            x.append(own_x)
            y.append(own_y)
    return names, rows, x, y


def _body(random: Random, style: Style, rows: list[list[str]], heading: list[str], labelled: bool) -> list[str]:
    lines = [style.line(row) for row in rows]
    total = style.line([random.choice(["Total", "SUM", "Subtotal"]), *rows[1][1:]])
    extras = [[""], ["# pump 2 restarted"], [f"# {lines[0]}"], heading, [total] * labelled]
    for extra in extras:
        if random.random() < 0.12:
            at = random.randint(3, len(lines) - 2)
            lines[at:at] = extra
    if labelled and random.random() < 0.3:
        lines += [""] * random.randint(0, 1) + [style.line([random.choice(["Mean", "Grand total"]), *rows[2][1:]])]
    return lines


def _other_table(random: Random, style: Style, width: int) -> list[str]:
    names = ["Peak", "RT", "Area", "Height"][: random.randint(2, 4)]
    rows = [[style.number(random.uniform(1, 99), 2) for _ in names] for _ in range(random.randint(1, 2))]
    return [style.line(cells, width) for cells in [names, *rows]]


def _preamble(random: Random, style: Style, width: int, has_header: bool) -> list[str]:
    lines = [random.choice(["", "# "]) + title for title in random.sample(TITLES, random.choice([0, 0, 1, 2]))]
    if random.random() < 0.3:
        lines += [style.line(cells, width) for cells in random.sample(SETTINGS, random.randint(1, 4))]
    if has_header and random.random() < 0.15:
        lines += ["", *_other_table(random, style, width), ""]
    return lines + [""] * bool(lines and (not has_header or random.random() < 0.6))


def _footer(random: Random, style: Style, width: int, has_header: bool) -> list[str]:
    lines = []
    if has_header and random.random() < 0.15:
        lines += ["", *_other_table(random, style, width)]
    if random.random() < 0.25:
        lines += ["", *random.sample(REMARKS, random.randint(1, 2))]
    return lines + [style.line([""] * width)] * random.choice([0, 0, 0, 3])


def outcome(seed: int, folder: Path) -> str:
    """It is read rightly if the rows and their straight line are those of the table."""
    dressed, path = dress(seed), folder / f"{seed}.txt"
    path.write_bytes(dressed.content)
    try:
        result = aicfit.select(path, **dressed.columns, max_degree=1, textbook=True)
    except aicfit.AicfitError:
        return "refused"
    finally:
        path.unlink()
    line = np.polynomial.polynomial.polyfit(dressed.x, dressed.y, 1)
    is_same = result.n == len(dressed.x) and np.allclose(result.chosen.coefficients, line, rtol=1e-7, atol=1e-9)
    return "read" if is_same else "misread"


def main(files: int = 20_000, first: int = 0) -> None:
    seeds = range(first, first + files)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(outcome, seeds, [Path(folder)] * files, chunksize=100))
    counts = Counter(outcomes)
    print(f"{files:,} files: {counts['misread']} misread, {counts['refused'] / files:.1%} refused")
    if misread := [seed for seed, found in zip(seeds, outcomes, strict=True) if found == "misread"]:
        sys.exit(f"Misread seeds: {misread[:50]}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
