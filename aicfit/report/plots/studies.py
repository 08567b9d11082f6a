"""The figures of `simulate degree` and `simulate risk`."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from aicfit.models.criteria import CRITERIA
from aicfit.models.simulation import DegreeStudy, RiskStudy
from aicfit.numerics.arrays import Floats
from aicfit.report.plots.figure import BLUE, GREEN, GREY, INK, ORANGE, RED, Plot, set_title, styled


def degree_figure(study: DegreeStudy) -> Plot:
    true = study.true_degree
    across = min(len(study.runs), 3)
    down = math.ceil(len(study.runs) / across)
    figure = Plot(max(4 * across, 7), 3.7 * down + 0.4)
    for at, run in enumerate(study.runs):
        axes = styled(figure.add_subplot(down, across, at + 1))
        axes.axvspan(true - 0.5, true + 0.5, color=GREY, alpha=0.15, linewidth=0)
        for offset, key, colour in zip((-0.27, 0, 0.27), CRITERIA, (BLUE, GREEN, ORANGE), strict=True):
            label = f"{CRITERIA[key]}: {run.share(key, range(true, true + 1)):.1%}"
            axes.bar(np.add(run.degrees, offset), run.picked[key], 0.27, color=colour, label=label)
        set_title(axes, f"n = {run.n:,}")
        axes.set(xlabel="degree picked", xticks=run.degrees, ylim=(0, 1.02))
        axes.set_ylabel("" if at % across else f"share of {run.trials:,} trials")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(title=f"picks degree {true}", loc="best", frameon=False)
    figure.suptitle(f"How often each criterion picks each degree (the truth is {true})", fontweight="bold")
    return figure


def risk_figure(study: RiskStudy) -> Plot:
    m = _figures(study, "m")
    exact = _figures(study, "risk_exact")
    figure = Plot(12.5, 4.6)
    risk, likelihood, aic = panels = [styled(axes) for axes in figure.subplots(1, 3, sharey=True)]
    for axes in panels:
        axes.plot(m, exact, color=INK, linewidth=2, zorder=3, label="risk (closed form)")
        axes.set_xlabel("predictors in the model, m")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    risk.plot(m, _figures(study, "risk"), "o", color=GREEN, zorder=4, label="risk (Monte Carlo)")
    risk.axhline(study.entropy, color=GREY, linestyle="--", label="entropy of the noise")
    risk.fill_between(m, study.entropy, exact, color=GREEN, alpha=0.15, linewidth=0, label="KL divergence")
    risk.set_ylabel("nats a row")
    set_title(risk, "The risk: the expected loss on new data")
    _draw_estimate(likelihood, study, "neg_log_likelihood", "−ln L/n", RED)
    _draw_estimate(aic, study, "aic", "AIC/2n", BLUE)
    for axes in panels:
        axes.legend(loc="upper right", frameon=False)
    figure.suptitle(f"What AIC estimates (n = {study.n:,}, {study.trials:,} trials)", fontweight="bold")
    return figure


def _draw_estimate(axes: Axes, study: RiskStudy, key: str, name: str, colour: str) -> None:
    m = _figures(study, "m")
    mean = _figures(study, f"mean_{key}")
    trials = getattr(study.first_trials, key)
    axes.plot(m, trials.T, color=colour, alpha=0.12, linewidth=0.7)[0].set_label(f"{len(trials)} single trials")
    axes.plot(m, mean, color=colour, linewidth=2.5, zorder=4, label=f"mean of {name}")
    bias = mean[-1] - study.models[-1].risk_exact
    set_title(axes, f"{name} is off by {bias:+.3f} at m = {m[-1]}".replace("-", "−"))


def _figures(study: RiskStudy, key: str) -> Floats:
    return np.array([getattr(row, key) for row in study.models])
