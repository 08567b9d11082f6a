"""What is read as data, what is skipped, and what is refused with its place and its fix."""

import re

import pandas as pd
import pytest
from reading import pairs

import aicfit
from aicfit.read.sources import blocks, stream

DAY = 86_400e6
ROWS = [(at + 0.5, at * at % 7 + 0.25) for at in range(12)]


def body(line="{},{}", rows=ROWS):
    return "".join(line.format(*row, at=at) + "\n" for at, row in enumerate(rows, 1))


READABLE = {
    "no header": (body(), "column 1"),
    "sep line": ("sep=;\nt;v\n" + body("{};{}"), "t"),
    "commented header": ("# t v\n" + body("{} {}"), "t"),
    "names with spaces": ("Time (s)   Water level\n" + body("{:8}   {:8}"), "Time (s)"),
    "bracketed units": ("t,v\n[s],[mm]\n\n" + body(), "t"),
    "group names above": ("Inputs,\nt,v\n" + body(), "t"),
    "long preamble": ("".join(f"setting {at},{at}\n" for at in range(500)) + "\nt,v\n" + body(), "t"),
    "pandas index": (",t,v\n" + body("{at},{},{}"), "t"),
    "R row names": ('"t" "v"\n' + body('"{at}" {} {}'), "t"),
    "named y first": ("y,X \n" + body("{1},{0}"), "X"),
    "markdown": ("| t | v |\n|---|---|\n" + body("| {} | {} |"), "t"),
    "space before quotes": ("t, note, v\n" + body('{}, "a, b", "{}"'), "t"),
    "inch signs": ("t,pipe,v\n" + body('{},5" wide,{}'), "t"),
    "notes on some rows": ("t,v,note\n" + body(rows=ROWS[:6]) + body("{},{},wet, windy", ROWS[6:]), "t"),
    "numbered labels": ("id,t,v\n" + body("#{at},{},{}"), "t"),
    "junk in an unused column": ("x,y,z\n" + body("{},{},{at}", ROWS[:11]) + body("{},{},oops", ROWS[11:]), "x"),
    "comments and blanks": ("t,v\n" + body(rows=ROWS[:3]) + '# 1,"2\n,\n  \n' + body(rows=ROWS[3:]), "t"),
    "labelled total": ("site,t,v\n" + body("a,{},{}") + "Total,72,30\n", "t"),
    "summary rows": ("id,t,v\n" + body("s{at},{},{}") + "Min,0,0\nMean,6,2\n%RSD,54,54\nChecked,,\n", "t"),
    "total above empty rows": ("id,t,v\n" + body("s{at},{},{}") + "Total,72,30\n" + ",,\n" * 400_000, "t"),
    "category named total": ("kind,t,v\n" + body("Free,{},{}", ROWS[:6]) + body("Total,{},{}", ROWS[6:]), "t"),
    "a word beside the last row": ("t,v,n\n" + body("{},{},", ROWS[:11]) + body("{},{},mean", ROWS[11:]), "t"),
    "settings that look like data": ("Range,0,100\n\nid,t,v\n" + body("a,{},{}"), "t"),
    "rule under the header": ("y   x\n-------\n" + body("{1}   {0}"), "x"),
    "unknown units": ("conc,abs\nmM,mAU\n" + body(), "conc"),
    "printed frame": ("      t     v\n" + body("{at:<2} {:5} {:5}"), "t"),
    "aligned names with spaces": (
        "id      t    v\n" + body("std {at}   {}  {}", ROWS[:8]) + body("blank   {}  {}", ROWS[8:]),
        "t",
    ),
    "inline comments": ("t,v\n" + body("{},{} # checked", ROWS[:2]) + body(rows=ROWS[2:]), "t"),
    "source and date below": ("t,v\n" + body() + "Source: lab, 2019\n\n2024-01-05\n", "t"),
    "long remark below": ("t,v\n" + body() + "12 " * 9000 + "counts\n", "t"),
    "total in any language": ("id,t,v\n" + body("s{at},{},{}") + "Yhteensä,72,26\n", "t"),
    "total above footnotes": ("id,t,v\n" + body("s{at},{},{}") + "Total,1,1\n\n" + "Note,,\n" * 12, "t"),
    "a name like a mean": ("id,t,v\n" + body("s{at},{},{}").replace("s9", "Average"), "t"),
    "numbered labels and a footer": ("id,t,v\n" + body("#{at},{},{}") + "\nEnd\n", "t"),
    "rows commented out": ("id,t,v\n" + body("s{at},{},{}") + body("#s{at},{},99") * 2, "t"),
    "names like units": ("Operator,Kim\nTime/s,Current/A\n" + body(), "Time/s"),
    "setting just above the header": ("Range,400,700\nid,t,v\n" + body("a,{},{}"), "t"),
    "statistics set apart": ("id,t,v\n" + body("s{at},{},{}") + "\nMin,0,0\nMax,9,4\n", "t"),
    "settings below": ("t,v\n" + body() + "\n[Info]\nPoints,12\n", "t"),
}


@pytest.mark.parametrize("form", READABLE)
def test_readable(write, form):
    content, x = READABLE[form]
    result = aicfit.select(write(content))
    assert (result.x, result.dropped) == (x, 0)
    assert pairs(write(content)) == ROWS


REFUSED = {
    "typo in the first row": ("t,v\n1O,2\n" + body(), "line 2, column 't'.*'1O'"),
    "word in the first row": ("t,v\nten,2\n\n" + body(), "line 2, column 't'"),
    "typo with no header": ("ten,2\n" + body(), "line 1.*--header"),
    "typo in the last row": ("t,v\n" + body() + "13,x4\n", "line 14, column 'v'"),
    "cut-off last row": ("t,v\n" + body() + "13", "line 14.*1 cell"),
    "text among the rows": ("t,v\n" + body() + "pump off\n" + body(), "line 14"),
    "short row": ("x,y,z\n" + body("{},{},1") + "1,2\n" + body("{},{},1"), "line 14.*2 cells"),
    "long row": ("t,v,note\n" + body("{},{},ok") + "1,2,5,ok\n" + body("{},{},ok"), "line 14.*4 cells"),
    "split decimals": ("x,y\n" + body().replace(".", ","), "2 names.*semicolons"),
    "infinity": ("t,v\n" + body() + "3,-inf\n" + body(), "line 14, column 'v'"),
    "spreadsheet error": ("t,v\n" + body() + "#DIV/0!,3\n" + body(), "line 14, column 't'.*--na"),
    "line counted past quotes": ('t,v,n\r\n1,2,"a\r\nb"\r\n\r\n# c\r\n1,x,\r\n' + body("{},{},"), "line 6,"),
    "unclosed quote": ("t,v,n\n" + body("{},{},") + '1,2,"oh\n' + body("{},{},"), "line 14.*quote"),
    "two unclosed quotes": ("t,v,n\n" + (body("{},{},") + '1,2,"oh\n') * 2 + body("{},{},"), "line 14.*quote"),
    "reads both ways": ("t;v\n" + body("{at};1,23{at}", ROWS[:9]), "column 'v'.*--decimal"),
    "lost decimal mark": ("t;v\n" + body("{at},5;45.793.05{at}", ROWS[:9]), "--decimal"),
    "point among commas": ("t;v\n" + body("{};{}").replace(".", ",") + "9;2.125\n", "line 14.*decimal mark"),
    "day or month first": ("t,v\n" + body("01/{at:02}/2024,{1}"), "--date-format %d/%m/%Y or"),
    "impossible date": ("t,v\n" + body("2024-02-{at:02},{1}") + "2024-02-30,1\n", "line 14, column 't'"),
    "some zones": ("t,v\n" + body("2024-02-{at:02} 10:00,{1}") + "2024-02-20 10:00+01:00,1\n", "line 14"),
    "three columns": ("a,b,c d\n" + body("{at},{},{}"), "3 'c d'.*aicfit select .* -x a -y b"),
    "shared name": ("x,y,y\n" + body("{at},{},{}"), "Columns 2 and 3"),
    "one column": ("t,v\n" + body("{},{} ells"), "text such as '0.25 ells'"),
    "faulty row after a gap": ("t,v\n" + body() + "\n13,<0.1\n", "line 15, column 'v'"),
    "pasted with tabs": ("t,v\n" + body() + "13\t2.5\n", "line 14"),
    "one name too few": ("t;v\n" + body("{at};{};{}"), "2 names"),
    "split thousands": ("x,y,note\n1,950,\n2,980,\n3,1,020,\n4,1,100,\n", "line 4.*4 cells"),
    "ditto marks": ("t,v,n\n" + body("{},{},a") + '1,2,"\n3,4,"\n', "line 14.*quote"),
    "lists beside three decimals": ("x,y,wells\n" + body('{at},2.1{at:02},"1,2"'), "--decimal"),
    "unknown dates": ("t,v\n" + body("01/{at}/2024 {at} PM,{1}"), "--date-format"),
    "not text": (b"\x1f\x8b\x08\0\0\0\0\0\x02\xff\xab\xe0\x02\0", "not text"),
    "letter for a digit after a gap": ("t,v\n" + body() + "\nO.5,1\n", "line 15, column 't'"),
    "all on one line": ("1," * 200_000, "100,000 columns"),
    "empty": ("", "no data"),
    "header only": ("x,y\n", "no data"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_refused(cli, write, form):
    content, message = REFUSED[form]
    code, out, err = cli("select", write(content))
    assert (code, out) == (2, "")
    assert re.search("data.csv.*" + message, err, re.DOTALL), err


@pytest.mark.parametrize(
    ("content", "options", "first_row"),
    [
        ("t;v\n" + body("{at};1,2{at:02}"), {"decimal": ","}, (1, 1.201)),
        ("t;v\n" + body("{at};1,2{at:02}"), {"decimal": "."}, (1, 1201)),
        ("t;v\n" + body("{at},5;1.2{at:02}"), {}, (1.5, 1201)),
        ("t;v\n" + body("{at};1.2{at:02}"), {}, (1, 1.201)),
        ('t,v\n1,"1,020"\n2,950.5\n3,"1,100"\n', {}, (1, 1020)),
        ("t;v\n1;-999,90\n" + body("{};{}").replace(".", ","), {"na": "-999,9"}, ROWS[0]),
        ("conc,450\n" + body(), {"header": True}, ROWS[0]),
        ("9,9\n" + body(), {"skip_rows": 1}, ROWS[0]),
        (body("{}:{}"), {"delimiter": ":"}, ROWS[0]),
        ("t,v\n1,-9999.0\n2,n.d.\n" + body(), {"na": [-9999, "n.d."]}, ROWS[0]),
        ("t,v\n20240202,1\n" + body("202401{at:02},{1}"), {"date_format": "%Y%m%d"}, (19_755 * DAY, 1)),
        ("t,v\n01/02/2024 12:00,1\n" + body("01/{at:02}/2024,{1}"), {"date_format": "%d/%m/%Y"}, (19_754.5 * DAY, 1)),
    ],
)
def test_options_and_evidence_settle_what_is_open(write, content, options, first_row):
    assert pairs(write(content), **options)[0] == first_row


def test_the_whole_first_block_settles_conventions(write):
    content = "day;v\n" + "01/02/2024;1,234\n" * 900 + "13/02/2024;1,5\n"
    rows = pairs(write(content))
    assert (rows[0], rows[-1]) == ((19_754 * DAY, 1.234), (19_766 * DAY, 1.5))


def test_missing_values_are_dropped_and_counted(write):
    markers = ["", "NA", "n/a", "NaN", "null", "?", "-", "***", "#N/A", " NA "]
    path = write("t,v\n" + "".join(f"{marker},1\n2,{marker}\n" for marker in markers) + body())
    result = aicfit.select(path)
    assert (result.n, result.dropped, result.notices[0].code) == (12, 20, "dropped_rows")
    with pytest.raises(aicfit.AicfitError, match="line 2, column 't'"):
        aicfit.select(path, missing="error")


def test_skipped_lines_are_reported(write):
    notices = aicfit.select(write("Tank 3\n\nt,v\ns,mm\n" + body() + "\nEnd of log\n")).notices
    assert [it.message.split(": ")[1] for it in notices if it.code == "skipped_lines"] == [
        "skipped lines 1 and 4 above the data.",
        "skipped line 18 below the data.",
    ]


@pytest.mark.parametrize("bad", ["1,2..5", "1,2,3", "1,inf"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_bad_row_in_a_late_block_has_its_line(write, monkeypatch, bad, end):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 70_001)
    monkeypatch.setattr(blocks, "FOOTER_BYTES", 1_000)
    content = f"t,v\n{body() * 2000}{bad}\n{body() * 2000}".replace("\n", end)
    with pytest.raises(aicfit.AicfitError, match="line 24002"):
        aicfit.select(write(content))


def test_limits(write, monkeypatch):
    with pytest.raises(aicfit.AicfitError, match=r"line 14: .* 16 MB"):
        aicfit.select(write("x,y\n" + body() + "1" * 17_000_000))
    with pytest.raises(aicfit.AicfitError, match="limit is 1,000"):
        aicfit.variables(write({f"c{at}": [1, 2, 3] for at in range(1002)}), "c0")
    with pytest.raises(aicfit.AicfitError, match="limit is 40"):
        aicfit.variables(write({f"c{at}": [1, 2, 3] for at in range(42)}), "c0", search="all")
    monkeypatch.setattr("aicfit.read.census.MAX_GROUPS", 11)
    with pytest.raises(aicfit.AicfitError, match="more than 11 groups"):
        aicfit.select(write("x,y,g\n" + body("{},{},{at}")), by="g")


def test_a_decimal_comma_is_not_taken_for_a_note(write):
    with pytest.raises(aicfit.AicfitError, match=r"line 4.*'5,8' may be two cells"):
        pairs(write("x,y,note\n1,2.1\n2,4.3\n3,5,8\n4,8.2\n5,9.9\n6,12.1\n"))


def test_a_whole_number_among_three_decimals_has_only_lost_its_zeros(write):
    rows = [(1, 1.125), (2, 12.251), (3, 50.375), (4, 75.125), (5, 100)]
    assert pairs(write("x,y\n" + body(rows=rows))) == rows
    for thousands in ([950, 1.125, 2.251, 3.375], [100, "1.200", 50.375, 75.125]):
        with pytest.raises(aicfit.AicfitError, match="two ways"):
            pairs(write("x,y\n" + body(rows=list(enumerate(thousands)))))


@pytest.mark.parametrize(
    ("cells", "date_format", "unit"),
    [("1/11 1/12 1/1 1/2", "%d/%m", "year"), ("22:00 23:00 00:00 01:00", "%H:%M", "day")],
)
def test_times_that_turn_over_without_saying_so_are_refused(write, cells, date_format, unit):
    times = cells.split()
    with pytest.raises(aicfit.AicfitError, match=f"into the next {unit}"):
        pairs(write("t,v\n" + body("{},{at}", zip(times))), date_format=date_format)
    twice_in_order = (times[2:] + times[:2]) * 2
    assert len(pairs(write("t,v\n" + body("{},{at}", zip(twice_in_order))), date_format=date_format)) == 8


def test_shorthands_of_a_date_format_are_spelled_out_and_unknown_codes_refused(write):
    path = write("t,v\n" + body("2024-01-{at:02} 10:30:00,{}"))
    assert pairs(path, date_format="%F %T") == pairs(path, date_format="%Y-%-m-%e %R:%S") == pairs(path)
    with pytest.raises(aicfit.AicfitError, match="has %Q"):
        pairs(path, date_format="%Q")


@pytest.mark.parametrize(
    ("line", "last"), [("1:{at:02}:00 AM,{}", "15:00:00 AM"), ("1/{at}/2024,{}", "1/13/2024 24:00:30")]
)
def test_an_hour_that_no_clock_shows_is_refused(write, line, last):
    with pytest.raises(aicfit.AicfitError, match="line 14"):
        pairs(write("t,v\n" + body(line) + f"{last},1\n"))


def test_a_line_break_in_a_name_skips_nothing(write):
    result = aicfit.select(write('t,"level\nof water"\n' + body()))
    assert (result.n, [it for it in result.notices if it.code == "skipped_lines"]) == (len(ROWS), [])


STAMPS = pd.date_range("2024-03-27 08:00", periods=12, freq="12h")
STAMPED = pd.DataFrame({"time": STAMPS, "v": [y for _, y in ROWS]})
STAMPED_TEXTS = {
    "printed": STAMPED.to_string(index=False),
    "printed with its index": STAMPED.to_string(),
    "printed with dates as its index": STAMPED.set_index(STAMPS)[["v"]].to_string(),
    "spaces": STAMPED.to_csv(index=False).replace(",", " "),
    "unnamed index": STAMPED.set_index(STAMPS)[["v"]].to_csv(),
    "packed to the second": STAMPED.to_csv(index=False, date_format="%Y%m%d%H%M%S"),
    "packed to the minute": STAMPED.to_csv(index=False, date_format="%Y%m%d%H%M"),
}


@pytest.mark.parametrize("form", STAMPED_TEXTS)
def test_a_time_stamp_stays_whole(write, form):
    assert pairs(write(STAMPED_TEXTS[form] + "\n")) == pairs(STAMPED)


@pytest.mark.parametrize("separator", ",;\t")
def test_the_parts_of_an_unknown_stamp_are_not_taken_for_columns(write, separator):
    date_format = "%a %b %d %H:%M:%S %Y"
    path = write(STAMPED.to_csv(index=False, sep=separator, date_format=date_format))
    with pytest.raises(aicfit.AicfitError, match="date_format"):
        pairs(path)
    assert pairs(path, date_format=date_format) == pairs(STAMPED)


def test_one_column_with_decimal_commas_is_not_two(write):
    with pytest.raises(aicfit.AicfitError, match="decimal commas"):
        pairs(write("Wert\n5,01\n6,99\n9,03\n11\n13,2\n"))
