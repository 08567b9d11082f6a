from collections import Counter

import numpy as np
import pandas as pd
import pytest
from reference import wls
from scipy import stats

import aicfit


def flips_at(p, **options):
    """Whether the check passes with alpha just below p, and fails with alpha just above it."""
    return [aicfit.check(alpha=p * factor, **options).passed for factor in (0.999, 1.001)] == [True, False]


def test_at_most_is_the_f_test_against_each_higher_degree(curve):
    fits = [wls(curve.x, curve.y + 0.01 * curve.x**3, degree) for degree in (2, 3, 4, 5)]
    p = min(fit.compare_f_test(fits[0])[1] for fit in fits[1:])
    data = curve.assign(y=curve.y + 0.01 * curve.x**3)
    assert flips_at(3 * p, data=data, at_most=2, max_degree=5)
    assert flips_at(6 * p, data=pd.concat([data.assign(g="a"), data.assign(g="b")]), by="g", at_most=2, max_degree=5)
    assert [aicfit.check(data, at_least=3, max_degree=5, alpha=3 * p * it).passed for it in (0.999, 1.001)] == [
        False,
        True,
    ]


def test_known_noise_uses_chi_squared(curve):
    gain = wls(curve.x, curve.y, 2).ssr - wls(curve.x, curve.y, 3).ssr
    assert flips_at(stats.chi2.sf(gain / 0.25, 1), data=curve, sigma=0.5, at_most=2, max_degree=3)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("new_rows", [1, 2, 20])
def test_baseline_is_chows_test(curve, new_rows, intercept):
    old, new, p = curve[:40], curve[40 : 40 + new_rows].assign(y=lambda rows: rows.y + 0.5), 2 + intercept
    options = {"weights": "w", "intercept": intercept}

    def rss(rows):
        return wls(rows.x, rows.y, 2, rows.w, intercept).ssr

    separate, added = (rss(old) + rss(new), p) if new_rows > p else (rss(old), new_rows)
    df = 40 + new_rows - p - added
    f = (rss(pd.concat([old, new])) - separate) / added / (separate / df)
    baseline = aicfit.select(old, min_degree=2, max_degree=2, textbook=True, **options)
    found = aicfit.check(new, baseline=baseline, max_degree=2, **options).checks[0]
    assert found.p == pytest.approx(stats.f.sf(f, added, df))


@pytest.mark.parametrize("n", [4, 10, 60])
def test_false_alarms_are_at_most_alpha(random, n):
    """Groups share alpha, so each of these is tested at alpha / 25 = 0.02."""
    runs, groups, alpha = 400, 25, 0.5
    x, keys = np.tile(np.arange(n), groups), np.arange(groups).repeat(n)
    alarms = Counter()
    for _ in range(runs):
        baseline = aicfit.select(x, 2 * x + random.normal(size=len(x)), by=keys)
        result = aicfit.check(x, 2 * x + random.normal(size=len(x)), by=keys, at_most=1, baseline=baseline, alpha=alpha)
        alarms.update(check.name for check in result.checks if not check.passed)
    expected = runs * alpha
    for name in ("at-most", "baseline"):
        assert expected / 4 < alarms[name] < expected + 3 * np.sqrt(expected)


def test_the_heading_names_the_weights_and_the_origin(curve):
    text = aicfit.check(curve, weights="w", intercept=False, min_rows=1).to_text()
    assert text.startswith("y against x: 60 rows, weights w, through the origin")


def test_tolerance_is_the_largest_gap_between_the_curves(curve):
    grid = np.linspace(curve.x.min(), curve.x.max(), 999)
    gap = abs(
        np.polyval(np.polyfit(curve.x, curve.y, 2), grid) - np.polyval(np.polyfit(curve.x, curve.y, 1), grid)
    ).max()
    assert [aicfit.check(curve, at_most=1, tolerance=gap * it).passed for it in (0.999, 1.001)] == [False, True]
    moved, baseline = curve.assign(y=curve.y + 3), aicfit.select(curve)
    assert [aicfit.check(moved, baseline=baseline, tolerance=it).passed for it in (2.99, 3.01)] == [False, True]


def test_exact_fits_get_sound_verdicts():
    x = np.arange(30) / 10
    assert [bool(aicfit.check(x, x**2, degree=degree)) for degree in (1, 2, 3)] == [False, True, False]
    assert aicfit.check(x, x**2, at_most=5, max_rmse=0, min_r2=1)
    baseline = aicfit.select(x, x**2)
    assert aicfit.check(x + 7, (x + 7) ** 2, baseline=baseline)
    assert not aicfit.check(x, x**2 + 1e-6, baseline=baseline)


def test_limits_apply_to_the_asserted_degree_and_name_it(curve):
    line, parabola = (wls(curve.x, curve.y, degree) for degree in (1, 2))
    rmse, r_squared = np.sqrt((line.scale + parabola.scale) / 2), (line.rsquared + parabola.rsquared) / 2
    assert aicfit.check(curve, max_rmse=rmse, min_r2=r_squared)
    checks = aicfit.check(curve, at_most=1, tolerance=99, max_rmse=rmse, min_r2=r_squared).checks
    assert [check.passed for check in checks] == [True, False, False]
    assert f"asserted degree 1; found {line.scale**0.5:.6g}" in checks[1].message


def test_a_dead_sensor_does_not_pass_on_r_squared():
    with pytest.raises(aicfit.AicfitError, match="constant"):
        aicfit.check(range(9), [5] * 9, min_r2=0.9)


def test_row_limits_need_no_fit():
    checks = aicfit.check([1, 2, np.nan], [1, 2, 3], min_rows=3, max_dropped=1).checks
    assert [(check.name, check.passed) for check in checks] == [("min-rows", False), ("max-dropped", True)]


def test_each_group_meets_its_own_baseline(curve):
    old = pd.concat([curve.assign(unit="a"), curve.assign(unit="b", y=-curve.y), curve.assign(unit="gone")])
    new = pd.concat([curve.assign(unit="b"), curve.assign(unit="new"), curve.assign(unit="a")])
    result = aicfit.check(new, baseline=aicfit.select(old, by="unit"))
    failed = [(check.name, check.group) for check in result.checks if not check.passed]
    assert failed == [("baseline", "b"), ("baseline", "new"), ("baseline-groups", "gone")]
    assert aicfit.check(new[new.unit == "a"], baseline=aicfit.select(old, by="unit"), allow_missing_groups=True)


def test_a_baseline_keeps_its_origin(random):
    days, y = pd.date_range("2024-01-01", periods=60), np.arange(60) + random.normal(size=60)
    baseline = aicfit.select(days[:30], y[:30], max_degree=1)
    assert aicfit.check(days[30:], y[30:], baseline=baseline)
    assert not aicfit.check(days[30:], y[:30], baseline=baseline)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to check"),
        ({"at_most": 2}, "cannot be tested.*3 distinct"),
        ({"at_most": 1, "max_degree": 1}, "max_degree=2"),
        ({"at_least": 0}, "cannot fail"),
        ({"at_most": 1, "alpha": 0}, "alpha="),
        ({"max_rmse": np.nan}, "max_rmse="),
        ({"baseline": True, "weights": "1/x"}, "noise model"),
        ({"baseline": True, "intercept": False}, "intercept"),
    ],
)
def test_what_cannot_be_tested_never_passes(random, options, message):
    x, y = [1, 2, 3] * 5, random.normal(size=15)
    with pytest.raises(aicfit.AicfitError, match=message):
        aicfit.check(x, y, **options | ({"baseline": aicfit.select(x, y)} if "baseline" in options else {}))
