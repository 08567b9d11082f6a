"""`datasets.py KIND ROWS FILE`: synthetic input for the benchmarks."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.signal import lfilter


def curve(rows: int) -> pl.DataFrame:
    """A saturating response with heavy-tailed noise, at skewed x: no polynomial is exactly right."""
    random = np.random.default_rng(rows)
    x = 1 + random.gamma(4, 5, rows)
    return pl.DataFrame({"x": x, "y": 50 * np.tanh(x / 60) + random.standard_t(5, rows)})


def series(rows: int) -> pl.DataFrame:
    """A slow bend, under noise with rho 0.8."""
    x = np.arange(rows) / rows
    noise = lfilter([1], [1, -0.8], np.random.default_rng(rows).normal(size=rows))
    return pl.DataFrame({"x": np.arange(rows), "y": 5 * x**2 + noise})


def plates(rows: int) -> pl.DataFrame:
    """Dose responses of 20 wells each."""
    random, unit = np.random.default_rng(rows), np.arange(rows) // 20
    x = np.resize(np.geomspace(0.01, 100, 10), rows)
    ec50, hill = random.lognormal(0, 0.7, rows)[unit], random.uniform(0.8, 2, rows)[unit]
    return pl.DataFrame({"unit": unit, "x": x, "y": 5 + 90 / (1 + (ec50 / x) ** hill) + random.normal(0, 2, rows)})


def regression(rows: int, predictors: int, slopes: list[float]) -> pl.DataFrame:
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, predictors)) + 0.5 * random.normal(size=(rows, 1))
    y = x[:, : len(slopes)] @ slopes + random.normal(size=rows)
    return pl.DataFrame({**{f"x{at}": column for at, column in enumerate(x.T)}, "y": y})


def frame_of(kind: str, rows: int) -> pl.DataFrame:
    random, base = np.random.default_rng(1), curve(rows)
    seconds = pl.Series(np.datetime64("2020-01-13", "ms") + 1000 * np.arange(rows))

    def keyed(codes: np.ndarray) -> pl.DataFrame:
        return base.with_columns(unit="u" + pl.Series(codes).cast(pl.String))

    def as_levels(at: int) -> pl.Expr:
        return pl.format("level {}", pl.col(f"x{at}").round().clip(-2, 2).cast(int)).alias(f"x{at}")

    def gaps(name: str) -> pl.Expr:
        return pl.when(pl.Series(random.random(rows) > 0.01)).then(name)

    makers = {
        "weights": lambda: base.with_columns(w=random.uniform(1, 4, rows).round(1)),
        "missing": lambda: base.select(gaps("x"), gaps("y")),
        "timestamps": lambda: base.with_columns(x=seconds),
        "aligned": lambda: base.select(pl.concat_str(pl.all().round(6).cast(str).str.pad_start(12)).alias("x y")),
        "quoted": lambda: base.with_columns(note=pl.lit('seen, "fine"')),
        "wide": lambda: base.with_columns(**{f"u{at}": pl.col("x").round(1) + at for at in range(50)}),
        "line-breaks": lambda: base.with_columns(note=pl.lit("seen,\nand fine")),
        "ragged": lambda: base.with_columns(note=pl.when(pl.Series(random.random(rows) < 0.1)).then(pl.lit("wet"))),
        "packed-times": lambda: base.with_columns(x=seconds.dt.strftime("%Y%m%d_%H%M%S")),
        "us-times": lambda: base.with_columns(x=seconds.dt.strftime("%m/%d/%Y %I:%M:%S %p")),
        "series": lambda: series(rows),
        "plates": lambda: plates(rows),
        "unknowns": lambda: base.select("y"),
        "groups": lambda: keyed(random.permutation(rows) // 100),
        "3-groups": lambda: keyed(random.integers(3, size=rows)),
        "uneven-groups": lambda: keyed((random.random(rows) ** 2 * (rows // 100)).astype(int)),
        "12-predictors": lambda: regression(rows, 12, [1, 0.5, 0.2]),
        "categories": lambda: regression(rows, 20, [1, 0.5, 0.2]).with_columns(map(as_levels, range(15, 20))),
        "200-predictors": lambda: regression(rows, 200, [1, 0.5, 0.2]),
        "20-predictors": lambda: regression(rows, 20, [1, 0.5, 0.2]),
        "40-predictors": lambda: regression(rows, 40, [1, 0.5, 0.2]),
        "40-noise": lambda: regression(rows, 40, [0]),
        "40-weak": lambda: regression(rows, 40, [0.05] * 40),
    }
    return makers.get(kind, lambda: base)()


def write(kind: str, rows: int, path: Path) -> None:
    frame = frame_of(kind, rows)
    if kind == "parquet":
        frame.write_parquet(path)
    elif kind == "json":
        frame.write_ndjson(path)
    elif kind == "ragged":
        path.write_text(frame.write_csv(float_precision=6).replace(",\n", "\n"))
    elif kind == "1000-files":
        path.mkdir()
        for at, part in enumerate(frame.iter_slices(rows // 1000)):
            part.write_csv(path / f"{at}.csv", float_precision=6)
    else:
        german = {"separator": ";", "decimal_comma": True} if kind == "decimal-commas" else {}
        frame.write_csv(path, float_precision=6, datetime_format="%Y-%m-%dT%H:%M:%S", **german)


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
