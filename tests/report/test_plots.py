import io
import logging
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pandas as pd
import pytest
from reference import SAMPLES, wls

import aicfit


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_the_format_follows_the_name(cli, tmp_path, suffix, magic):
    assert cli("select", SAMPLES / "cubic.csv", "--plot", path := tmp_path / f"plot.{suffix}").code == 0
    assert path.read_bytes().startswith(magic)


def test_the_panels_show_the_fit(curve):
    fit, criterion, residuals = aicfit.select(curve, max_degree=3).plot().axes
    expected = [wls(curve.x, curve.y, degree) for degree in (1, 2, 3)]
    x, y = fit.lines[0].get_data()
    assert y == pytest.approx(np.polyval(expected[1].params[::-1], x))
    assert criterion.lines[0].get_ydata() == pytest.approx([it.aic - expected[1].aic for it in expected])
    assert np.asarray(residuals.collections[0].get_offsets()[:, 1]) == pytest.approx(expected[1].resid)


def test_axes_suit_the_x_values(random):
    x = np.repeat(10.0 ** np.arange(5), 4)
    assert aicfit.select(x, x + random.normal(size=20)).plot().axes[0].get_xscale() == "log"
    axes = aicfit.select(pd.date_range("2024-03-01", periods=20), random.normal(size=20)).plot().axes[0]
    assert "Mar" in [label.get_text() for label in axes.get_xticklabels()]


def test_at_most_24_groups_are_drawn(random):
    keys = np.append("lone", np.arange(30).repeat(5))
    figure = aicfit.select(random.normal(size=151), random.normal(size=151), by=keys, max_degree=1).plot()
    assert [axes.get_title("left") for axes in figure.axes] == [
        "lone: no fit",
        *(f"{key}: degree 1" for key in range(23)),
    ]


def test_a_terminal_plot_leaves_machine_output_clean(cli):
    outcome = cli("select", SAMPLES / "cubic.csv", "--plot", "-", "--format", "json")
    assert outcome.json["chosen"]["degree"] == 3
    assert outcome.err.count("•") > 100


def test_the_simulation_plots_show_their_numbers():
    risk, degree = aicfit.simulate.risk(trials=50, seed=1), aicfit.simulate.degree(trials=50, seed=1)
    assert list(risk.plot().axes[2].lines[-1].get_ydata()) == [row.mean_aic for row in risk.models]
    assert tuple(bar.get_height() for bar in degree.plot().axes[0].containers[2]) == degree.runs[0].picked["bic"]


def test_dollar_signs_are_drawn_and_start_no_mathematics(curve):
    def width_of_label(name):
        figure = aicfit.select(curve.rename(columns={"x": name}), x=name, y="y").plot()
        figure.draw_without_rendering()
        return figure.axes[0].xaxis.label.get_window_extent().width

    assert width_of_label("$a$") == pytest.approx(width_of_label("a$$"), abs=1)
    assert width_of_label("$\\nosuchcommand$") > width_of_label("$a$")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["plain", "温度", "\U000f0000"])
def test_plots_print_nothing_whatever_the_fonts(curve, caplog, tmp_path, name):
    with caplog.at_level(logging.WARNING):
        aicfit.select(curve.assign(**{name: name}), by=name).plot(tmp_path / "plot.png")
    assert not [record.message for record in caplog.records if "font cache" not in record.message]


@pytest.mark.parametrize("days", [["9999-12-0", "123456"], ["0001-01-0", "123456"]])
def test_dates_at_the_ends_of_the_calendar_are_drawn(cli, write, tmp_path, days):
    path = write({"day": [days[0] + day for day in days[1]], "y": [1, 3, 2, 5, 4, 6]})
    assert cli("select", path, "--plot", tmp_path / "plot.png").code == 0


def test_every_group_has_its_points_whatever_comes_first(random):
    keys = np.append("", np.arange(30).repeat(5))
    groups = aicfit.select(x := random.normal(size=151), random.normal(size=151), by=keys, max_degree=1)
    assert list(groups["29"].plot().axes[0].collections[0].get_offsets()[:, 0]) == list(x[-5:])
    groups.plot_text(out := io.StringIO())
    assert out.getvalue().count("Degree 1") == 24


def test_a_notebook_is_given_a_picture(curve):
    assert aicfit.select(curve).plot()._repr_png_().startswith(b"\x89PNG")


def test_the_callers_settings_are_never_touched(curve, tmp_path):
    before, result = dict(matplotlib.rcParams.copy()), aicfit.select(curve)
    with ThreadPoolExecutor(1) as pool:
        drawing = pool.submit(result.plot, tmp_path / "plot.png")
        while not drawing.done():
            assert matplotlib.rcParams["axes.spines.top"] == before["axes.spines.top"]
    assert drawing.result()


def test_a_figure_for_a_paper_has_error_bars_and_editable_text(curve, tmp_path):
    figure = aicfit.select(curve, sigma="w").plot(tmp_path / "fit.svg", style="paper", x_label="Dose $ (mg)")
    bars = next(it for it in figure.axes[0].collections if hasattr(it, "get_segments"))
    assert sorted(np.ptp(bar[:, 1]) / 2 for bar in bars.get_segments()) == pytest.approx(sorted(curve.w))
    assert ">Dose $ (mg)</text>" in (tmp_path / "fit.svg").read_text()


def test_a_plot_hides_no_row_and_no_part_of_the_curve():
    x = np.repeat(10.0 ** np.arange(5), 2)
    result = aicfit.select(x, x + np.tile([-3, 3], 5), degree=1)
    axes = result.plot().axes[0]
    assert axes.get_yscale() == "linear" and axes.get_ylim()[0] < -2 and "best" not in axes.get_title("left")
