"""Whatever it is given, the library raises only its own error, and speaks of keywords."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import ROOT

import aicfit
from aicfit.api import keywords
from aicfit.options import Options

ODD_VALUES = [
    1.0,
    1.5,
    -1,
    0,
    10**21,
    10**400,
    np.nan,
    np.inf,
    "",
    "text",
    [],
    [1, [2]],
    (1, 2),
    {},
    pd.NA,
    object(),
    True,
]


def raises_only_its_own(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except aicfit.AicfitError as error:
        assert "--" not in str(error).replace("--save", "")


def keywords_of(kind):
    return sorted(set(kind.__annotations__) - {"scheduler"})


@pytest.mark.parametrize("value", ODD_VALUES, ids=lambda value: type(value).__name__)
def test_any_value_of_any_keyword(curve, value):
    result = aicfit.select(curve)
    for name in [*keywords_of(keywords.SelectKeywords), "y", "by"]:
        raises_only_its_own(aicfit.select, curve, **{name: value})
    for name in [*keywords_of(keywords.CheckKeywords), "baseline"]:
        raises_only_its_own(aicfit.check, curve, **{"min_rows": 1, name: value})
    for name in keywords_of(keywords.VariablesKeywords):
        raises_only_its_own(aicfit.variables, curve, **{name: value})
    for ask, kind in ((aicfit.predict, keywords.PredictKeywords), (aicfit.invert, keywords.InvertKeywords)):
        raises_only_its_own(ask, result, value)
        raises_only_its_own(ask, value, 1)
        for name in keywords_of(kind):
            raises_only_its_own(ask, result, curve[:2], **{name: value})
    for name in ("n", "coefficients", "noise", "seed"):
        raises_only_its_own(aicfit.simulate.degree, trials=2, **{name: value})
        raises_only_its_own(aicfit.simulate.risk, trials=2, **{name: value})
    for function in (aicfit.select, aicfit.variables):
        raises_only_its_own(function, value, value)


def test_a_whole_number_may_be_a_float(curve):
    assert aicfit.check(curve, at_most=2.0).checks == aicfit.check(curve, at_most=2).checks


def test_a_regression_needs_a_table_to_predict(curve):
    with pytest.raises(aicfit.AicfitError, match="needs a table"):
        aicfit.predict(aicfit.variables(curve), 1)


def test_a_missing_value_of_pandas_has_no_answer(curve):
    assert list(aicfit.select(curve).predict([pd.NA, 2]).y.isna()) == [True, False]


def test_unusual_columns_are_read():
    y = [3.0, 5, 7, 9]
    for table in (
        pl.DataFrame({"x": pl.Series(list("1234"), dtype=pl.Categorical), "y": y}),
        pl.DataFrame({"x": [1, 2, 3, 4], "y": y, "id": pl.Series([1, 2, 3, 2**100], dtype=pl.Int128)}),
        pa.table({"x": pa.chunked_array([[], [1, 2], [], [3, 4]], pa.int8()), "y": y}),
        pa.table({"x": pa.chunked_array([[], list("1234")], pa.string()), "y": y}),
    ):
        assert aicfit.select(table).chosen.coefficients == pytest.approx([1, 2])


@settings(max_examples=200)
@given(st.integers(5, 900), st.integers(0, 255))
def test_a_damaged_parquet_footer(curve, write, from_end, byte):
    content = bytearray(pa.BufferReader(curve.assign(g="a").to_parquet()).read())
    content[-from_end] = content[-3 * from_end] = byte
    raises_only_its_own(aicfit.select, write(bytes(content), "data.parquet"), by="g")


def test_hints_name_keywords_and_the_repr_has_the_notices(curve):
    with pytest.raises(aicfit.AicfitError, match="for example: x='a', y='y'"):
        aicfit.select(curve.rename(columns={"x": "a"}))
    assert "note: Left out 1 row outside x_range=." in repr(aicfit.select(curve, x_range=(curve.x.min() + 1e-9, 10)))


def test_every_option_is_a_keyword():
    kinds = [kind for name, kind in vars(keywords).items() if name.endswith("Keywords")]
    assert {name for kind in kinds for name in kind.__annotations__} - {"x", "y", "sigma", "weights"} == set(
        Options._fields
    )


def test_a_type_checker_catches_wrong_keywords(tmp_path):
    lines = [
        "import aicfit",
        "degree: int | None = aicfit.select('a.csv', max_degree=3).chosen.degree",
        "errors: dict[str, str] = aicfit.select('a.csv', by='g').errors",
        "aicfit.select('a.csv', max_degre=3)",
        "aicfit.check('a.csv', criterion='bicc')",
        "aicfit.select('a.csv').predict(1, levl=0.9)",
        "aicfit.variables('a.csv', search='every')",
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(tmp_path / "user.py")]
    report = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    assert {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line} == {4, 5, 6, 7}
