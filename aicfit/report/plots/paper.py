"""A figure to publish: the data with their error bars, the chosen curve and its band, and a strip of residuals."""

from matplotlib.axes import Axes

from aicfit.models.comparison import CurveComparison
from aicfit.models.model import Model
from aicfit.models.plot_data import plot_data
from aicfit.report.plots.figure import BLUE, Labels, Plot, set_text, styled
from aicfit.report.plots.fit import draw_fit, draw_group
from aicfit.report.plots.groups import groups_figure
from aicfit.report.plots.points import draw_points

PRINT_DPI = 300


def paper_figure(model: Model[CurveComparison], labels: Labels) -> Plot:
    figure = groups_figure(model, labels, draw_group) if model.subject.by else _single_figure(model, labels)
    figure.saved_dpi = PRINT_DPI
    return figure


def _single_figure(model: Model[CurveComparison], labels: Labels) -> Plot:
    data, figure = plot_data(model), Plot(5, 4.2)
    panels: list[Axes] = list(figure.subplots(2, sharex=True, height_ratios=(4, 1), squeeze=False).flat)
    fit, strip = map(styled, panels)
    draw_fit(fit, model, data._replace(outliers=()), with_readings=False)
    strip.axhline(0, color=BLUE, linewidth=1)
    draw_points(strip, data, data.residuals)
    reach = 1.25 * float(abs(data.residuals).max(initial=0)) or 1
    strip.set_ylim(-reach, reach)
    set_text(fit.yaxis.label, labels.y or model.subject.y)
    strip.set_ylabel(data.residual_name.replace(" residual", "\nresidual"), fontsize=9)
    set_text(strip.xaxis.label, labels.x or data.x_name)
    figure.align_ylabels()
    return figure
