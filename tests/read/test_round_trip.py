"""A table reads back the same in every supported form."""

import bz2
import csv
import gzip
import io
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import all_rows, dataset_for, pairs

import aicfit
from aicfit.read.layout.dialect import Dialect
from aicfit.read.sources import blocks, stream

NUMBER_FORMS = {
    "plain": lambda v: f"{v:.2f}",
    "exponent": lambda v: f"{v:.9E}",
    "signed": lambda v: f"{v:+.2f}",
    "unicode minus": lambda v: f"{v:.2f}".replace("-", "−"),
    "thousands": lambda v: f"{v:,.2f}",
    "swiss": lambda v: f"{v:,.2f}".replace(",", "'"),
    "decimal comma": lambda v: f"{v:.2f}".replace(".", ","),
    "german": lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,")),
    "french": lambda v: f"{v:,.2f}".translate(str.maketrans(",.", "\u00a0,")),
}
PREAMBLES = [[], [["Tank 3"], []], [["# logger v2"], ["# id: 7"]], [["Operator", "Kim"], ["Gain", "10"], [], []]]
FOOTERS = [
    [],
    [[], ["Exported by LevelLog 2"]],
    [["Total", "99999"]],
    [["", ""], ["", ""]],
    [["Mean", "1"], ["SD", "2"]],
]
cents = st.integers(-(10**8), 10**8).map(lambda value: value / 100)
tables = st.lists(st.tuples(cents, cents), min_size=4, max_size=40, unique_by=lambda row: row[0])


def microseconds(dates):
    return [date.timestamp() * 1e6 for date in dates]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def use_small_blocks(monkeypatch, size):
    monkeypatch.setattr(stream, "BLOCK_BYTES", size)
    monkeypatch.setattr(blocks, "FOOTER_BYTES", 120)


@settings(max_examples=400)
@given(
    table=tables,
    form=st.sampled_from(list(NUMBER_FORMS)),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    preamble=st.sampled_from(PREAMBLES),
    header=st.sampled_from([[["time", "level"]], [["time", "level"], ["s", "mm"]], [["Zeit (s)", "Höhe [µm]"]]]),
    footer=st.sampled_from(FOOTERS),
    trailing=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    block=st.sampled_from([400, 1 << 22]),
)
def test_delimited_text(
    write, monkeypatch, table, form, delimiter, line_end, quoting, preamble, header, footer, trailing, encoding, block
):
    use_small_blocks(monkeypatch, block)
    body = [[*map(NUMBER_FORMS[form], row), *[""] * trailing] for row in table]
    dialect = {"delimiter": delimiter, "lineterminator": line_end}
    content = as_csv(preamble, **dialect) + as_csv([*header, *body, *footer], quoting=quoting, **dialect)
    assert pairs(write(content.encode(encoding))) == table


@given(tables, st.sampled_from(["{:>14} {:>14}", "{} {}", " {}\t {} ", "{:<15}{:<15}"]), st.booleans(), st.booleans())
def test_aligned_text(write, table, line, has_header, comma):
    rows = [("t", "level")] * has_header + [
        [*map(NUMBER_FORMS["decimal comma" if comma else "plain"], it)] for it in table
    ]
    assert pairs(write("".join(line.format(*row) + "\n" for row in rows))) == table


@given(st.lists(st.text(',"\n# a', max_size=8), min_size=40, max_size=40), st.integers(200, 500))
def test_notes_of_any_text_change_nothing_whatever_the_block_size(write, monkeypatch, notes, block):
    use_small_blocks(monkeypatch, block)
    table = [(at + 0.5, at * at % 17 + 0.25) for at in range(40)]
    rows = [(*row, note) for row, note in zip(table, notes, strict=True)]
    path = write(as_csv([("x", "y", "note"), *rows]))
    assert pairs(path) == table
    lines = 2 + np.cumsum([0, *(1 + note.count("\n") for note in notes[:-1])])
    assert list(all_rows(dataset_for(path)).place) == list(lines)


@given(st.text(',"\na', max_size=30))
def test_rows_end_where_the_csv_module_ends_them(content):
    reader = csv.reader(io.StringIO(content + "a"))
    whole_rows = [0, *(reader.line_num for _ in reader)][-2]
    assert Dialect(",").end_of_rows(content.encode()) == len("".join(content.splitlines(keepends=True)[:whole_rows]))


@given(
    st.lists(st.integers(0, 10**8), min_size=5, max_size=20, unique=True),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]),
    st.sampled_from([" %H:%M:%S", "T%H:%M:%S.%f", " %I:%M:%S %p", "T%H:%M:%S+05:30", " %H:%M:%SZ"]),
)
def test_dates(write, seconds, day, clock):
    start, seconds = datetime(2021, 3, 28), [0, *(second + 1 for second in seconds)]
    dates = [f"{start + timedelta(seconds=second):{day}{clock}}" for second in seconds]
    result = aicfit.select(path := write({"level": np.arange(len(dates)) % 3, "when": dates}))
    x = np.array(pairs(path))[:, 0]
    assert list((x - x[0]) / 1e6) == seconds
    assert result.x_origin == ("2021-03-27T18:30:00" if "+" in clock else "2021-03-28T00:00:00")


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("T (°C)", "µm"), "cp1252"),
        (("température", "durée"), "cp1252"),
        (("時間", "値"), "cp932"),
        (("Größe", "Länge"), "cp1252"),
        (("±Ω→≤", "t"), "utf-8"),
        (("Δt", "σ"), "utf-16-le"),
    ],
)
def test_encodings(write, curve, names, encoding):
    result = aicfit.select(write(curve[["x", "y"]].to_csv(index=False, header=names).encode(encoding)))
    assert (result.x, result.y, result.n) == (*names, 60)


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("zst", lambda data: pa.compress(data, "zstd", True))],
)
def test_compression(write, curve, suffix, pack):
    packed = pack(curve.to_csv(index=False).encode())
    assert pairs(write(packed, f"data.csv.{suffix}")) == list(zip(curve.x, curve.y, strict=True))
    with pytest.raises(aicfit.AicfitError, match="whole"):
        aicfit.select(write(packed[:-20], f"cut.csv.{suffix}"))


def test_workbook(tmp_path, curve):
    curve = curve.round(3).assign(day=pd.date_range("2024-01-01", periods=60, freq="12h"))
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Run 7"]}).to_excel(book, sheet_name="Notes", index=False)
        curve.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        curve.assign(y=[1, 2, "oops", *range(57)]).to_excel(book, sheet_name="Bad", index=False, startrow=2)
    assert pairs(path) == list(zip(curve.x, curve.y, strict=True))
    assert pairs(path, decimal=",") == pairs(path)
    assert pairs(path, x="day", sheet=2) == list(zip(microseconds(curve.day), curve.y, strict=True))
    with pytest.raises(aicfit.AicfitError, match=r"'Bad'.*line 6, column 'y'"):
        aicfit.select(path, sheet="bad")


def test_parquet(tmp_path, curve):
    curve = curve.assign(
        day=pd.date_range("2024-01-01", periods=60, tz="Asia/Tokyo"), count=pd.array([None, *range(59)])
    )
    curve.to_parquet(path := tmp_path / "data.parquet", row_group_size=7)
    assert pairs(path) == list(zip(curve.x, curve.y, strict=True))
    assert pairs(path, x="day", y="count") == list(zip(microseconds(curve.day)[1:], range(59), strict=True))


def test_a_byte_that_is_not_in_the_encoding_is_refused_with_its_line(write, monkeypatch):
    use_small_blocks(monkeypatch, 400)
    path = write(("x,y,note\n" + "1,2,ok\n" * 300 + "2,3,café\n").encode("cp1252"))
    with pytest.raises(aicfit.AicfitError, match=r"line 302: .*encoding="):
        pairs(path)
    assert len(pairs(path, encoding="cp1252")) == 301


def test_rows_know_their_lines_past_comments_gaps_and_inch_signs(write):
    path = write('Title\n\nx,y,note\n1,2,a\n\n# c\n2,3,5" pipe\n3,,b\n,,\n4,5,"two\nlines"\n5,7,c\n')
    assert list(all_rows(dataset_for(path)).place) == [4, 7, 10, 12]


def test_a_long_cell_leaves_the_callers_csv_limit_alone(write):
    assert len(pairs(write("x,y,note\n1,2," + "a" * 200_000 + "\n2,3,b\n3,5,c\n"))) == 3
    assert csv.field_size_limit() == 131_072


def test_a_pattern_stands_for_its_files_in_order(write, tmp_path):
    write("x,y\n3,4\n", "b.csv")
    write("x,y\n1,2\n", "a.csv")
    assert pairs(tmp_path / "*.csv") == [(1, 2), (3, 4)]
