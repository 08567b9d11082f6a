"""Which table of a file is read, and what its cells mean."""

import pytest
from dressed_tables import outcome
from reading import pairs

import aicfit

ROWS = [(at + 1.0, at * at % 7 + 0.25) for at in range(10)]
DAY = 86_400e6


def body(line="{:g},{}"):
    return "".join(line.format(*row, at=at) + "\n" for at, row in enumerate(ROWS, 1))


def test_dressed_tables_are_read_or_refused_and_never_misread(tmp_path):
    outcomes = [outcome(seed, tmp_path) for seed in [*range(400), 8323, 11375, 14458, 16851]]
    assert "misread" not in outcomes
    assert outcomes.count("refused") < 0.05 * len(outcomes)


def test_the_table_with_the_names_is_the_one(write):
    file = write("a,b\n" + body("{1},{0:g}") + "\nt,v\n" + body())
    assert pairs(file, x="t", y="v") == ROWS


def test_each_choice_among_tables_works_as_it_is_given(write):
    file = write("a,b\n" + body("{1},{0:g}") + "\nt,v\n" + body())
    with pytest.raises(aicfit.AicfitError, match=r"skip_rows=0, last_line=11 .* skip_rows=12"):
        pairs(file)
    assert pairs(file, last_line=11) == [(y, x) for x, y in ROWS]
    assert pairs(file, skip_rows=12) == ROWS


def test_labelled_lines_above_a_gap_are_settings_or_data_as_the_user_says(write):
    file = write("Range,0,100\n\n" + body("s{at},{:g},{}"))
    with pytest.raises(aicfit.AicfitError, match="settings or data"):
        pairs(file)
    assert pairs(file, skip_rows=2) == ROWS
    assert pairs(file, header=False) == [(0, 100), *ROWS]


@pytest.mark.parametrize(("label", "is_data"), [("Total protein", True), ("Subtotal", False), ("SUM:", False)])
def test_only_a_whole_label_makes_a_total(write, label, is_data):
    file = write("id,t,v\n" + body("s{at},{:g},{}") + f"{label},11,3\n")
    assert pairs(file) == ROWS + [(11, 3)] * is_data


def test_a_gap_in_aligned_text_shifts_nothing(write):
    lines = body("{:6g}{at:6}{:8}").splitlines()
    lines[4] = lines[4][:6] + " " * 6 + lines[4][12:]
    assert pairs(write("     t     n       v\n" + "\n".join(lines)), x="t", y="v") == ROWS


def test_a_series_along_rows_is_named(write):
    with pytest.raises(aicfit.AicfitError, match="along a row"):
        pairs(write("t,1,2,3,4,5,6\nv,2.5,4,6.5,8,10.5,11\n"))


@pytest.mark.parametrize("cell", ["{}%", "${}", "{} mV", "{}D+00"])
def test_one_unit_on_every_value_is_taken_off(write, cell):
    assert pairs(write("t,v\n" + body("{:g}," + cell))) == ROWS


def test_mixed_units_are_refused(write):
    with pytest.raises(aicfit.AicfitError, match=r"line 12.*one unit"):
        pairs(write("t,v\n" + body("{:g},{} mV") + "11,3 V\n"))


@pytest.mark.parametrize("code", ["-99", "-99.99", "9999"])
def test_a_code_for_missing_is_refused_until_the_user_says_what_it_is(write, code):
    file = write("t,v\n" + body() + f"11,{code}\n")
    with pytest.raises(aicfit.AicfitError, match=r"line 12.*code for a missing value"):
        aicfit.select(file)
    assert (aicfit.select(file, na=code).n, aicfit.select(file, not_na=code).n) == (10, 11)


def test_nines_among_their_like_are_data(write):
    assert aicfit.select(write("t,v\n1,-20\n2,-55\n3,-80\n4,-99\n")).n == 4


@pytest.mark.parametrize(
    ("header", "line", "unit"),
    [("t,v", "{:g}:00:00,{}", 3_600), ("day,clock,v", "1970-01-01,{:02g}:00:00,{}", DAY / 24)],
)
def test_durations_are_seconds_and_a_clock_joins_its_date(write, header, line, unit):
    file = write(f"{header}\n{body(line)}")
    assert pairs(file, x=header.split(",")[0], y="v") == [(x * unit, y) for x, y in ROWS]


def test_a_column_of_compact_dates(write):
    assert pairs(write("t,v\n" + body("197001{:02g},{}"))) == [((x - 1) * DAY, y) for x, y in ROWS]


def test_dotted_dates_can_be_ambiguous_too(write):
    with pytest.raises(aicfit.AicfitError, match="more than one way"):
        pairs(write("t,v\n" + body("21.04.{:02g},{}")))


def test_several_y_give_a_result_each(write):
    file = write("t,a,b\n" + body("{0:g},{1},{at}"))
    both = aicfit.select(file, ["a", "b"], x="t", max_degree=2)
    for name in "ab":
        alone = aicfit.select(file, name, x="t", max_degree=2)
        assert both[name].chosen.coefficients == pytest.approx(alone.chosen.coefficients, abs=1e-12)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("t,clock,half,v\n" + body("2024-01-31,{:02g}:00:00,PM,{}"), "AM and PM"),
        ("0,1\n" + body("{:g}0,10{}"), "pandas' names"),
        ("t;v\n12.2022;1,5\n01.2023;2,5\n02.2023;3,5\n", "look like months"),
        ("t,v\n202211,1\n202212,3\n202301,2\n", "look like months"),
        ("t;v\n1;1.250 €\n2;2.300 €\n3;3.150 €\n", "two ways"),
    ],
)
def test_what_only_looks_like_a_number_is_refused(write, content, message):
    with pytest.raises(aicfit.AicfitError, match=message):
        pairs(write(content), x="1", y="v" if "v" in content else "2")


def test_further_statistics_below_a_mean_and_an_sd(write):
    assert pairs(write("id,t,v\n" + body("s{at},{:g},{}") + "Mean,5,2\nSD,3,1\nLOD,0.3,40\n")) == ROWS


def test_units_must_agree_between_files_and_with_a_model(write):
    volts, millivolts = (write(f"t,v\ns,{unit}\n" + body(), f"{unit}.csv") for unit in ("V", "mV"))
    model = aicfit.select(volts)
    for use in (
        lambda: pairs([volts, millivolts]),
        lambda: model.invert(millivolts),
        lambda: aicfit.check(millivolts, baseline=model),
    ):
        with pytest.raises(aicfit.AicfitError, match="'mV' here, and 'V'"):
            use()
