"""Frames, Arrow, Parquet and JSON give the rows that the same table gives as a clean CSV file."""

import json
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import pairs

import aicfit
from aicfit.read.sources import stream

X, Y = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2.5, 4.0, 6.5, 8.0, 10.5, 11.0]
ROWS = list(zip(X, Y, strict=True))
HOUR, DAY = 3_600e6, 86_400e6


def keys_of(key):
    frame = {"x": X * 2, "y": Y * 2, "key": key}
    return list(aicfit.select(frame, by="key", max_degree=1))


@given(
    notes=st.lists(st.text('{}[],"\\\n é'), min_size=6, max_size=6),
    as_array=st.booleans(),
    indent=st.sampled_from([None, 2]),
    block=st.sampled_from([64, 1 << 22]),
)
def test_json_records_whatever_their_text_holds(write, monkeypatch, notes, as_array, indent, block):
    monkeypatch.setattr(stream, "BLOCK_BYTES", block)
    records = [{"note": note, "x": x, "y": y} for note, (x, y) in zip(notes, ROWS, strict=True)]
    lines = "\n".join(json.dumps(record, indent=indent) for record in records)
    assert pairs(write(json.dumps(records, indent=indent) if as_array else lines, "data.json")) == ROWS


def test_json_from_a_pipe_with_nested_and_absent_keys(cli):
    records = [{"t": x, "probe": {"v": y}} for x, y in ROWS] + [{"t": 7}]
    found = cli("select", "-x", "t", "-y", "probe.v", "--format", "json", stdin=json.dumps(records)).json
    assert (found["n"], found["dropped"]) == (6, 1)


def test_json_that_stops_short_is_refused(write):
    with pytest.raises(aicfit.AicfitError, match="stops short"):
        pairs(write(json.dumps([{"x": x, "y": y} for x, y in ROWS])[:-1], "data.json"))


def test_a_folder_of_parquet_has_its_partition_columns(tmp_path):
    frame = pd.DataFrame({"x": X * 2, "y": Y + [2 * y for y in Y], "site": ["a b"] * 6 + ["c"] * 6})
    frame.to_parquet(tmp_path / "log", partition_cols=["site"])
    groups = aicfit.select(tmp_path / "log", by="site", max_degree=1)
    assert groups["c"].chosen.coefficients == pytest.approx(2 * np.array(groups["a b"].chosen.coefficients))


@pytest.mark.parametrize("index", [pd.Index(X, name="t"), pd.RangeIndex(1, 7, name="t")])
def test_a_named_index_is_the_first_column(tmp_path, index):
    frame = pd.DataFrame({"v": Y}, index=index)
    frame.to_parquet(tmp_path / "data.parquet")
    assert pairs(frame) == pairs(tmp_path / "data.parquet") == ROWS


def test_levels_of_an_index_serve_as_x_and_as_keys():
    frame = pd.DataFrame({"v": Y * 2}, index=pd.MultiIndex.from_product([["a", "b"], X], names=["site", "t"]))
    assert [one.n for one in aicfit.select(frame, "v", x="t", by="site").values()] == [6, 6]


def test_periods_and_old_timestamps_are_dates(tmp_path):
    days = pd.period_range("1970-01-02", periods=6, freq="D")
    pd.DataFrame({"t": days, "v": Y}).to_parquet(tmp_path / "periods.parquet")
    table = pa.table({"t": days.to_timestamp(), "v": Y})
    pq.write_table(table, tmp_path / "int96.parquet", use_deprecated_int96_timestamps=True)
    for data in (pd.DataFrame({"t": days, "v": Y}), tmp_path / "periods.parquet", tmp_path / "int96.parquet"):
        assert pairs(data) == [(x * DAY, y) for x, y in ROWS]


def test_a_lazy_frame():
    assert pairs(pl.LazyFrame({"x": X, "y": Y})) == ROWS


@pytest.mark.parametrize(
    ("x", "unit"),
    [
        (np.array([1, 2, 3, 4, 5, 6], "datetime64[h]"), HOUR),
        ([timedelta(minutes=x) for x in X], 60),
        (pd.to_timedelta(X, "h"), 3_600),
    ],
)
def test_times_of_any_resolution(x, unit):
    assert pairs({"x": x, "y": Y}) == [(x * unit, y) for x, y in ROWS]


def test_datetimes_among_dates_keep_their_times():
    x = [date(1970, 1, 2), datetime(1970, 1, 2, 6), date(1970, 1, 3)]
    assert [x for x, _ in pairs({"x": x, "y": Y[:3]})] == [DAY, DAY + 6 * HOUR, 2 * DAY]


@pytest.mark.parametrize("role", ["sigma", "weights"])
def test_dates_are_never_numbers(role):
    with pytest.raises(aicfit.AicfitError, match="holds dates"):
        aicfit.select(X, Y, **{role: pd.date_range("2024-01-01", periods=6)})


def test_a_mask_in_two_dimensions_is_honoured(random):
    predictors = np.ma.masked_array(random.normal(size=(30, 2)))
    predictors[3, 1] = np.ma.masked
    assert aicfit.variables(predictors, random.normal(size=30)).n == 29


@pytest.mark.parametrize(
    "key",
    [
        ["a"] * 6 + [None] * 6,
        pd.Categorical(["a"] * 6 + [None] * 6),
        pa.array(["a"] * 6 + [None] * 6).dictionary_encode(),
        np.array(["a"] * 6 + [np.nan] * 6, object),
    ],
)
def test_a_missing_key_is_missing_in_every_type(key):
    assert keys_of(key) == ["a"]


@pytest.mark.parametrize(
    ("key", "spelled"),
    [
        ([True] * 6 + [False] * 6, ["true", "false"]),
        ([1.0] * 6 + [2.5] * 6, ["1", "2.5"]),
        (pd.cut([1] * 6 + [3] * 6, [0, 2, 4]), ["(0, 2]", "(2, 4]"]),
        (pd.to_datetime(["2024-01-01"] * 6 + ["2024-01-02"] * 6), ["2024-01-01", "2024-01-02"]),
    ],
)
def test_a_key_is_spelled_alike_from_a_frame_and_its_file(write, key, spelled):
    file = write({"x": X * 2, "y": Y * 2, "key": key})
    assert keys_of(key) == list(aicfit.select(file, by="key", max_degree=1)) == spelled


def test_a_model_without_a_zone_refuses_rows_with_one():
    times = pd.date_range("2024-01-01", periods=6)
    with pytest.raises(aicfit.AicfitError, match="offset"):
        aicfit.select({"t": times, "v": Y}).predict({"t": times.tz_localize("Asia/Tokyo")})


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_json_takes_the_options_that_can_apply_and_refuses_the_others(write):
    path = write(json_lines({"x": x, "y": y} for x, y in ROWS), "data.jsonl")
    assert pairs(path, last_line=5) == ROWS[:5]
    with pytest.raises(aicfit.AicfitError, match="does not apply to JSON"):
        pairs(path, skip_rows=2)


def test_nan_is_missing_among_the_text_of_json(write):
    notes = ["NaN, said Kim", float("nan")] * len(ROWS)
    path = write(json_lines({"x": x, "y": y, "note": notes.pop()} for x, y in ROWS), "data.jsonl")
    assert pairs(path) == ROWS


@pytest.mark.parametrize("row", [3, 150_000])
def test_a_fault_in_json_has_its_row(write, row):
    records = [{"x": at, "y": "high" if at == row else at / 7} for at in range(1, 160_000)]
    with pytest.raises(aicfit.AicfitError, match=f"row {row}: "):
        pairs(write(json_lines(records), "data.jsonl"))


def test_json_with_something_else_among_its_records_is_refused(write):
    with pytest.raises(aicfit.AicfitError, match="not a list of records"):
        pairs(write(json.dumps([*({"x": x, "y": y} for x, y in ROWS), None]), "data.json"))


def test_the_default_json_of_pandas_is_named(write):
    with pytest.raises(aicfit.AicfitError, match='orient="records"'):
        pairs(write(pd.DataFrame(ROWS, columns=["x", "y"]).to_json(), "data.json"))
