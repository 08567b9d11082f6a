"""What the reader does for a whole block at once equals what the standard library does for each cell."""

import csv
import io
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import pairs

import aicfit
from aicfit.read.sources.ragged import Mender

FORMATS = [
    *("%Y%m%d_%H%M%S", "%Y%m%d%H%M", "%d.%m.%Y %H.%M.%S", "%H:%M:%S.%f %d %b %Y", "%m/%d/%y %I:%M:%S %p"),
    *("%Y-%j %Hh%M", "%Y年%m月%d日%H時%M分", "%Y-%m-%dT%H%M%S+0530", "%I%p %d/%m/%Y", "%H%M"),
]
TIMES = st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1))


@settings(max_examples=200)
@given(times=st.lists(TIMES, min_size=3, max_size=6), form=st.sampled_from(FORMATS), is_padded=st.booleans())
def test_times_in_any_format_equal_strptime(write, times, form, is_padded):
    cells = [time.strftime(form if is_padded else form.replace("%H", "%-H").replace("%I", "%-I")) for time in times]
    given_form = form.replace("+0530", "%z")
    if form == "%H%M":  # out of order, they might seem to pass midnight
        cells.sort(key=lambda cell: datetime.strptime(cell, form))
    parsed = [datetime.strptime(cell, given_form) for cell in cells]
    expected = [it.replace(tzinfo=None) - (it.utcoffset() or timedelta()) - datetime(1970, 1, 1) for it in parsed]
    path = write({"y": range(len(cells)), "t": cells})
    found = [x for x, _ in pairs(path, x="t", y="y", date_format=given_form)]
    assert found == [it / timedelta(microseconds=1) for it in expected]


@pytest.mark.parametrize("clock", ["25:00", "10:61", "24:30", "10:00:75", "13:00 PM"])
def test_a_time_that_no_clock_shows_is_refused_with_its_line(write, clock):
    with pytest.raises(aicfit.AicfitError, match="line 4"):
        pairs(write(f"t,y\n13.01.2020 10:00,1\n14.01.2020 9:00,2\n15.01.2020 {clock},3\n16.01.2020 24:00,3\n"))


NOTES = st.lists(st.sampled_from(["", "", " ", "ok", "a,b", "two\nlines", 'a "b"', "7", "# c"]), max_size=4)


@settings(max_examples=300)
@given(notes=st.lists(NOTES, min_size=1, max_size=6), names=st.integers(0, 2), end=st.sampled_from(["\n", "\r\n"]))
def test_evening_ragged_rows_at_once_equals_mending_each(monkeypatch, write, notes, names, end):
    text = io.StringIO()
    whole = [[at, 2 * at, *["ok"] * names] for at in range(9)]
    rows = [*whole, *([at, at / 2, *some] for at, some in enumerate(notes)), *whole]
    csv.writer(text, lineterminator=end).writerows([["x", "y", "note", "more"][: 2 + names], *rows])
    path = write(text.getvalue())

    def outcome():
        try:
            return pairs(path)
        except aicfit.AicfitError as error:
            return str(error)

    at_once = outcome()
    with monkeypatch.context() as patch:
        patch.setattr(Mender, "evened", lambda *arguments, **keywords: None)
        assert at_once == outcome()
    assert isinstance(at_once, str) or at_once == [(row[0], row[1]) for row in rows]
