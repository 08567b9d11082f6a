"""`peers.py NAME ARGUMENT...`: each job as it is done without aicfit. A peer imports only what it needs."""

import sys

import numpy as np


def lowest_aic(rss, n):
    return 1 + int(np.argmin(n * np.log(rss) + 2 * np.arange(len(rss))))


def fit_loop(x, y):
    fits = (np.polynomial.Polynomial.fit(x, y, degree, full=True) for degree in range(1, 11))
    return lowest_aic([fit[1][0].sum() for fit in fits], len(x))


def nested_qr(design, y):
    last = np.linalg.qr(np.column_stack([design, y]), mode="r")[2:, -1]
    return lowest_aic((last**2)[::-1].cumsum()[::-1], len(y))


def one_qr(x, y):
    return nested_qr(np.polynomial.legendre.legvander(np.interp(x, (x.min(), x.max()), (-1, 1)), 10), y)


def by_group(frame):
    return {key: one_qr(rows.x.to_numpy(), rows.y.to_numpy()) for key, rows in frame.groupby("unit") if len(rows) > 12}


def ols(frame, degree):
    import statsmodels.api as sm

    return sm.OLS(frame.y, np.vander((frame.x - 20) / 20, degree + 1)).fit()


def f_tests(frame):
    line = ols(frame, 1)
    return min(ols(frame, degree).compare_f_test(line)[1] for degree in range(2, 11))


def intervals(fit, x):
    return fit.get_prediction(np.vander((x - 20) / 20, len(fit.params))).summary_frame()


def read(path):
    import pandas as pd

    return pd.read_csv(path)


def pandas_loop(path):
    frame = read(path)
    print(fit_loop(frame.x, frame.y))


def polars_qr(path):
    import polars as pl

    print(one_qr(*(column.to_numpy() for column in pl.read_csv(path))))


def polars_json_qr(path):
    import polars as pl

    print(one_qr(*(column.to_numpy() for column in pl.read_ndjson(path))))


def polars_read(path):
    """Fits nothing: the floor for any script."""
    import polars as pl

    print(len(pl.read_csv(path)))


def curve_fit_loop(path):
    from scipy.optimize import curve_fit

    def four_parameters(x, low, high, ec50, hill):
        return low + (high - low) / (1 + (ec50 / x) ** hill)

    for unit, rows in read(path).groupby("unit"):
        x, y = rows.x.to_numpy(), rows.y.to_numpy()
        print(unit, *curve_fit(four_parameters, x, y, [y.min(), y.max(), 1, 1])[0])


def polars_nested_qr(path):
    import polars as pl

    table = pl.read_csv(path).to_numpy()
    print(nested_qr(np.column_stack([np.ones(len(table)), table[:, :-1]]), table[:, -1]))


def pandas_groupby(path):
    print(by_group(read(path)))


def statsmodels_f_tests(path):
    print(f_tests(read(path)))


def statsmodels_predict(training, path):
    frame = read(path)
    frame.join(intervals(ols(read(training), 3), frame.x)).to_csv(sys.stdout, index=False)


def numpy_roots(training, path):
    """Gives no intervals."""
    known, frame = read(training), read(path)
    curve = np.polyfit(known.x, known.y, 3)
    roots = (np.roots([*curve[:-1], curve[-1] - y]) for y in frame.y)
    frame.assign(x=[min(each, key=lambda root: abs(root - 20)).real for each in roots]).to_csv(sys.stdout, index=False)


def pandas_matplotlib(path, picture):
    from matplotlib.figure import Figure

    frame, figure = read(path), Figure((9, 7))
    curve = np.polynomial.Polynomial.fit(frame.x, frame.y, fit_loop(frame.x, frame.y))
    top, bottom = figure.subplots(2)
    top.plot(frame.x, frame.y, ".", *curve.linspace())
    bottom.plot(frame.x, frame.y - curve(frame.x), ".")
    figure.savefig(picture, dpi=130)


def numpy_degree_loop(trials):
    random, x = np.random.default_rng(1), np.linspace(0, 10, 100)
    design = np.polynomial.legendre.legvander(x / 5 - 1, 7)
    samples = (np.polyval([1, -10, -5, 4], x) + random.normal(0, 10, 100) for _ in range(int(trials)))
    print(np.bincount([nested_qr(design, y) for y in samples]))


def numpy_risk_loop(trials):
    random, losses = np.random.default_rng(1), np.zeros(20)
    for _ in range(int(trials)):
        x = np.insert(random.normal(size=(100, 20)), 0, 1, axis=1)
        y = x[:, :4].sum(1) + random.normal(size=100)
        losses += [np.linalg.lstsq(x[:, :size], y)[1][0] for size in range(2, 22)]
    print(losses)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
