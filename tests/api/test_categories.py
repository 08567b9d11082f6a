import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.anova import anova_lm

import aicfit
from aicfit.fold import batching
from aicfit.read.sources import frames

FORMULA = "y ~ dose + site + wet"


@pytest.fixture
def frame(random):
    n = 120
    site, wet = random.integers(0, 4, n), random.random(n) < 0.4
    frame = pd.DataFrame({"dose": random.uniform(1, 9, n), "idle": random.normal(size=n)})
    frame = frame.assign(site=np.array(["west", "None", "east", "Na"])[site], wet=wet)
    return frame.assign(y=frame.dose + 2 * site - 3 * wet + random.normal(size=n))


def fitted(frame, **options):
    return aicfit.variables(frame, keep=["dose", "site", "wet"], omit="idle", **options)


def test_coefficients_and_tests_agree_with_statsmodels(frame):
    result, expected = fitted(frame), smf.ols("y ~ dose + C(site, Treatment('east')) + wet", frame).fit()
    names = [it.name for it in result.chosen.parameters]
    assert names == ["intercept", "dose", "site[Na]", "site[None]", "site[west]", "wet[true]"]
    assert result.chosen.coefficients == pytest.approx(list(expected.params.iloc[[0, 5, 1, 2, 3, 4]]))
    assert result.chosen.std_errors == pytest.approx(list(expected.bse.iloc[[0, 5, 1, 2, 3, 4]]))
    assert list(eval(result.chosen.equation, dict(frame))) == pytest.approx(list(expected.fittedvalues), abs=1e-3)
    table = anova_lm(smf.ols(FORMULA, frame).fit(), typ=2)
    for step in result.details().tests:
        assert (step.df, step.statistic, step.p) == pytest.approx(tuple(table.loc[step.term, ["df", "F", "PR(>F)"]]))


def test_nested_tests_use_the_degrees_of_freedom_of_the_term(frame):
    [step] = aicfit.variables(frame, x=["dose", "site"], search="nested").details().tests
    f, p, df = smf.ols("y ~ dose + site", frame).fit().compare_f_test(smf.ols("y ~ dose", frame).fit())
    assert (step.term, step.statistic, step.p, step.df) == ("site", pytest.approx(f), pytest.approx(p), df)


@settings(max_examples=25)
@given(seed=st.integers(0, 99), cells=st.integers(12, 400), is_sorted=st.booleans())
def test_row_order_and_block_size_do_not_matter(monkeypatch, frame, seed, cells, is_sorted):
    frame = frame.assign(y=frame.y + 9, lot=np.arange(len(frame)) % 2)
    expected = aicfit.variables(frame, by="lot").to_frame()
    with monkeypatch.context() as patch:
        patch.setattr(frames, "PIECE_CELLS", cells)
        patch.setattr(batching, "_rows_worth_summarising", lambda groups, width: 1)
        shuffled = frame.sample(frac=1, random_state=seed)
        found = aicfit.variables(shuffled.sort_values("site") if is_sorted else shuffled, by="lot").to_frame()
    pd.testing.assert_frame_equal(found.sort_values("group", ignore_index=True)[expected.columns], expected)


@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl", "xlsx", "polars", "categorical"])
def test_every_source_gives_the_same_model(frame, tmp_path, form):
    path = tmp_path / f"data.{form}"
    writers = {
        "csv": lambda: frame.to_csv(path, index=False),
        "parquet": lambda: frame.to_parquet(path),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True, double_precision=15),
        "xlsx": lambda: frame.to_excel(path, index=False),
        "polars": lambda: pl.from_pandas(frame),
        "categorical": lambda: frame.astype({"site": pd.CategoricalDtype(["east", "Na", "None", "west", "unused"])}),
    }
    data = writers[form]()
    found, expected = aicfit.variables(path if data is None else data).chosen, aicfit.variables(frame).chosen
    assert [it.name for it in found.parameters] == [it.name for it in expected.parameters]
    assert found.coefficients == pytest.approx(expected.coefficients)


def test_a_level_that_only_another_worker_meets(frame, tmp_path):
    for site, rows in frame.groupby("site"):
        rows.to_csv(tmp_path / f"{site}.csv", index=False)
    found = aicfit.variables(sorted(tmp_path.glob("*.csv"), reverse=True), scheduler="local").chosen
    assert found.coefficients == pytest.approx(aicfit.variables(frame).chosen.coefficients)


def test_the_reference_is_the_first_level_of_a_categorical_or_by_number(frame):
    ordered = frame.assign(site=pd.Categorical(frame.site, ["west", "east", "None", "Na"]))
    assert fitted(ordered).to_dict()["categories"]["site"] == ["west", "east", "None", "Na"]
    numbered = frame.assign(site=frame.site.map({"west": 10, "east": 2, "None": 1.5, "Na": 100}))
    result = fitted(numbered, category="site")
    assert result.to_dict()["categories"]["site"] == ["1.5", "2", "10", "100"]
    assert list(eval(result.chosen.equation, dict(numbered))) == pytest.approx(
        list(result.predict(numbered).y), abs=1e-3
    )


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (lambda n: [f"id{i}" for i in range(n)], "an identifier"),
        (lambda n: [f"lot{i // 2}" for i in range(n)], "over 50 levels"),
        (lambda n: ["redo" if i % 9 == 0 else "" for i in range(n)], "text that is mostly blank"),
        (lambda n: [f"lot{i // 8}" if i < n - 1 else "" for i in range(n)], "over 50 levels"),
    ],
)
def test_a_column_that_is_no_category_is_named_and_costs_no_rows(frame, tmp_path, cells, reason):
    frame = pd.concat([frame] * 4)
    frame.assign(note=cells(len(frame))).to_csv(tmp_path / "data.csv", index=False)
    result = aicfit.variables(tmp_path / "data.csv")
    assert (result.n, result.x) == (len(frame), ("dose", "idle", "site", "wet"))
    assert f"'note' ({reason})" in result.notices[0].message


def test_an_identifier_in_a_short_table(frame):
    result = aicfit.variables(frame[:30].assign(name=[f"car {i}" for i in range(30)]))
    assert "name" not in result.x and "'name' (an identifier)" in result.notices[0].message


def test_dropped_rows_are_counted_by_column(frame):
    frame.loc[:6, "site"], frame.loc[5:7, "dose"] = None, np.nan
    assert aicfit.variables(frame).notices[0].message == "Dropped 8 rows with no value for 'site' (7) or 'dose' (3)."


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keep": "dose", "omit": "dose"}, "both kept and omitted"),
        ({"omit": "y"}, "no predictor"),
        ({"keep": "y"}, "chosen twice"),
        ({"keep": "dosis"}, "no column 'dosis'"),
        ({"x": "dose", "category": "idle"}, "cannot be a category"),
        ({"keep": "idle", "category": "idle"}, "over 50 levels"),
        ({"search": "nested", "top": 3}, "lists all"),
    ],
)
def test_options_that_cannot_apply_are_refused(frame, options, words):
    with pytest.raises(aicfit.AicfitError, match=words):
        aicfit.variables(frame, **options)


def test_the_hint_of_log_y_gives_the_gain_that_it_brings(frame):
    grown = frame.assign(y=np.exp(frame.y / 3))
    plain, logged = aicfit.variables(grown), aicfit.variables(grown, log_y=True)
    assert plain.to_dict()["better_scale"]["gain"] == pytest.approx(plain.candidates[0].aic - logged.candidates[0].aic)
    assert "log_y=True" in repr(plain) and "Try another" not in repr(logged)
    assert "Try another" not in repr(aicfit.variables(frame.assign(y=frame.y + 5)))


@pytest.mark.parametrize("options", [{}, {"log_y": True}, {"weights": "w"}])
def test_a_saved_model_predicts_as_statsmodels_does(frame, tmp_path, options):
    frame = frame.assign(y=frame.y + 9, w=1 + frame.idle**2)
    result = aicfit.variables(frame, x=["ln(dose)", "site", "wet"], **options)
    result.save(tmp_path / "model.json")
    new = frame[:9].drop(columns=["y", "idle"])
    new.to_csv(tmp_path / "new.csv", index=False)
    found = aicfit.predict(tmp_path / "model.json", tmp_path / "new.csv", level=0.9)
    formula = f"{'np.log(y)' if 'log_y' in options else 'y'} ~ np.log(dose) + site + wet"
    weights = frame.w if "weights" in options else np.ones(len(frame))
    expected = smf.wls(formula, frame, weights=weights).fit().get_prediction(new, weights=weights[:9])
    expected = expected.summary_frame(alpha=0.1).drop(columns="mean_se").to_numpy()
    assert found[["y", "conf_low", "conf_high", "pred_low", "pred_high"]].to_numpy() == pytest.approx(
        np.exp(expected) if "log_y" in options else expected
    )
    assert aicfit.load(tmp_path / "model.json").to_text() == result.to_text()


def test_the_average_predicts_the_weighted_mean_of_the_models(frame):
    result = aicfit.variables(frame[:30], top=16)
    each = [smf.ols(" + ".join(["y ~ 1", *it.terms]), frame[:30]).fit().predict(frame[30:]) for it in result.candidates]
    expected = np.array([it.weight for it in result.candidates]) @ np.array(each)
    assert list(result.predict(frame[30:], average=True).y) == pytest.approx(list(expected))


def test_a_level_never_seen_has_no_answer_and_exits_1(frame, tmp_path, cli):
    fitted(frame).save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("wet,site,dose\nTRUE,east,2\ntrue,mars,2\nFalse,,2\nFalse,west,20\n")
    outcome = cli("predict", tmp_path / "model.json", tmp_path / "new.csv", "--format", "json")
    rows = outcome.json["predictions"]
    assert [(row["y"] is None, row["extrapolated"]) for row in rows] == [(0, 0), (1, 0), (1, 0), (0, 1)]
    assert outcome.code == 1 and "'mars' in 'site'" in outcome.err


def test_groups_are_fitted_as_if_alone(frame, tmp_path):
    frame = frame.assign(lot=np.where(frame.site == "west", "b", "a"))
    frame.loc[:1, "lot"] = "tiny"
    groups = aicfit.variables(frame, by="lot", average=True)
    groups.save(tmp_path / "model.json")
    assert aicfit.load(tmp_path / "model.json").to_text("csv") == groups.to_text("csv")
    assert list(groups.errors) == ["tiny"] and "site" not in groups["b"].importance
    for key in "ab":
        rows = frame[frame.lot == key]
        alone = aicfit.variables(rows.drop(columns="lot"))
        assert groups[key].chosen.coefficients == pytest.approx(alone.chosen.coefficients)
        assert list(groups.predict(rows).y) == pytest.approx(list(alone.predict(rows).y))
        assert list(groups[key].predict(rows).y) == pytest.approx(list(alone.predict(rows).y))


def test_every_format_says_what_the_weights_are_over(random):
    result = aicfit.variables(random.normal(size=(200, 22)), random.normal(size=200), average=True)
    assert result.to_dict()["weights_over"] == result.to_frame().weights_over[0] == "listed models"
    for form in ("table", "markdown", "html"):
        assert "over the 10 models listed" in " ".join(result.to_text(form).split())


def test_plots_show_the_terms_and_the_rows(frame):
    result, text = aicfit.variables(frame.rename(columns={"wet": "$w_"})), io.StringIO()
    models, fit, _ = result.plot().axes
    assert [label.get_text() for label in models.get_xticklabels()] == ["dose", "idle", "site", "$w_"]
    assert np.asarray(fit.collections[0].get_offsets()[:, 1]) == pytest.approx(frame.y.to_numpy())
    assert result.plot().rendered("png")
    result.plot_text(text)
    assert "fitted y" in text.getvalue()


@pytest.mark.parametrize("use", [lambda it: aicfit.invert(it, 1), aicfit.export, aicfit.extrema])
def test_what_needs_a_curve_says_so(frame, use):
    with pytest.raises(aicfit.AicfitError, match="model from variables"):
        use(fitted(frame))


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet of text", "parquet of numbers", "R", "rooms"])
def test_numbers_that_are_labels_are_a_category(frame, write, tmp_path, form):
    numbers, path = frame.site.map({"west": 1, "east": 2, "None": 3, "Na": 4}), tmp_path / "data.parquet"
    makers = {
        "pandas": lambda: frame.assign(site=numbers.astype("category")),
        "polars": lambda: pl.from_pandas(frame.assign(site=numbers.astype(str))).cast({"site": pl.Categorical}),
        "parquet of text": lambda: frame.assign(site=numbers.astype(str).astype("category")).to_parquet(path),
        "parquet of numbers": lambda: frame.assign(site=numbers.astype("category")).to_parquet(path),
        "R": lambda: write(frame.assign(site=numbers.astype(str)).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)),
        "rooms": lambda: write(frame.assign(site=numbers.astype(str) + "A")),
    }
    data = makers[form]()
    assert fitted(path if data is None else data).chosen.rmse == pytest.approx(fitted(frame).chosen.rmse)


def test_quotes_around_every_cell_make_no_category(frame, write):
    path = write(frame.assign(dose=frame.dose.round().astype(int)).to_csv(index=False, quoting=csv.QUOTE_ALL))
    assert list(aicfit.variables(path).to_dict()["categories"]) == ["site", "wet"]


def test_numbers_with_many_placeholders_are_no_category(frame, write):
    path = write(frame.assign(dose=frame.dose.round().astype(object).where(frame.index % 3 == 0, "not weighed")))
    with pytest.raises(aicfit.AicfitError, match="na='not weighed'"):
        aicfit.variables(path)


@pytest.mark.parametrize(
    "text", ["site,wet\nNA,true\nmars,false\neast,false\n", "wet;site\ntrue;NA\nfalse;mars\nfalse;east"]
)
def test_a_table_of_words_alone_can_be_predicted(frame, write, text):
    frame = frame.replace({"site": {"Na": "NA"}})
    found = aicfit.variables(frame, x=["site", "wet"], not_na="NA").predict(write(text))
    expected = (
        smf.ols("y ~ site + wet", frame).fit().predict(pd.DataFrame({"site": ["NA", "east"], "wet": [True, False]}))
    )
    assert list(found.y) == pytest.approx([expected[0], np.nan, expected[1]], nan_ok=True)


def test_notices_name_what_a_column_costs_and_what_it_depends_on(frame):
    frame = frame.assign(idle=frame.idle.where(frame.site.isin(["west"]) | (frame.index < 3)), twice=2 * frame.dose)
    frame.loc[frame.site == "Na", "idle"] = np.nan
    frame.loc[frame.index[frame.site == "west"][:2], "site"] = "West"
    text = " ".join(notice.message for notice in aicfit.variables(frame).notices)
    for words in ("omit='idle'", "No complete row has", "'West' and 'west'", "'twice' can be worked out from 'dose',"):
        assert words in text


def test_stepwise_with_every_term_kept(frame):
    assert fitted(frame, search="stepwise").chosen.coefficients == pytest.approx(fitted(frame).chosen.coefficients)


def test_a_predictor_named_intercept_keeps_its_own_coefficient(frame):
    renamed = aicfit.variables(frame.rename(columns={"dose": "intercept"})).averaged
    plain = aicfit.variables(frame).averaged
    assert renamed["intercept"] == plain["intercept"]
    assert renamed["intercept (column)"].estimate == plain["dose"].estimate


def test_the_equation_holds_for_a_column_named_like_a_function(frame):
    frame = frame.rename(columns={"idle": "log"})
    result = aicfit.variables(frame, y="y", x=["ln(dose)", "log"], keep="log")
    values = eval(result.chosen.equation, {"x": frame, "log": np.log})
    assert list(values) == pytest.approx(list(result.predict(frame).y), abs=1e-3)


def test_a_matrix_predicts_after_an_expression_of_its_columns(frame):
    matrix = frame[["dose", "idle"]].to_numpy()
    result = aicfit.variables(matrix, frame.y.to_numpy(), keep="ln(x1)")
    expected = eval(result.chosen.equation, {"x1": frame.dose, "x2": frame.idle, "log": np.log})
    assert list(result.predict(matrix).y) == pytest.approx(list(expected), abs=1e-3)


def test_details_say_which_way_each_test_goes(frame):
    assert "dropping" in repr(aicfit.variables(frame).details())
    assert "adding" in repr(aicfit.variables(frame, search="nested").details())


def test_a_first_nested_term_that_the_rows_cannot_carry_is_named():
    frame = pd.DataFrame({"site": list("abcdefab"), "dose": range(8), "y": [1, 5, 2, 7, 3, 9, 2, 4.0]})
    with pytest.raises(aicfit.AicfitError, match="too few for 'site'"):
        aicfit.variables(frame, search="nested")
