"""The figures of `simulate degree` and `simulate risk`."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from aicfit.records import DegreeStudy, RiskStudy
from aicfit.report.canvas import BLUE, GREEN, GREY, INK, ORANGE, RED, house_style
from aicfit.report.document import CRITERION_NAMES
from aicfit.report.studies import share_of


def degree_figure(study: DegreeStudy) -> Figure:
    across, true = min(len(study.runs), 3), study.true_degree
    down = math.ceil(len(study.runs) / across)
    with house_style():
        figure = Figure((max(4 * across, 7), 3.7 * down + 0.4))
        for at, run in enumerate(study.runs):
            axes = figure.add_subplot(down, across, at + 1)
            axes.axvspan(true - 0.5, true + 0.5, color=GREY, alpha=0.15, linewidth=0)
            for offset, key, colour in zip((-0.27, 0, 0.27), CRITERION_NAMES, (BLUE, GREEN, ORANGE), strict=True):
                label = f"{CRITERION_NAMES[key]}: {share_of(run, key, range(true, true + 1)):.1%}"
                axes.bar(np.add(run.degrees, offset), run.picked[key], 0.27, color=colour, label=label)
            axes.set(title=f"n = {run.n:,}", xlabel="degree picked", xticks=run.degrees, ylim=(0, 1.02))
            axes.set_ylabel("" if at % across else f"share of {run.trials:,} trials")
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.legend(title=f"picks degree {true}", loc="best")
        figure.suptitle(f"How often each criterion picks each degree (the truth is {true})", fontweight="bold")
    return figure


def risk_figure(study: RiskStudy) -> Figure:
    m, risk, exact, _, likelihood, _, aic, _ = np.array(study.models).T
    with house_style():
        figure = Figure((12.5, 4.6))
        panels = figure.subplots(1, 3, sharey=True)
        for axes in panels:
            axes.plot(m, exact, color=INK, linewidth=2, zorder=3, label="risk (closed form)")
            axes.set_xlabel("predictors in the model, m")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        panels[0].plot(m, risk, "o", color=GREEN, zorder=4, label="risk (Monte Carlo)")
        panels[0].axhline(study.entropy, color=GREY, linestyle="--", label="entropy of the noise")
        panels[0].fill_between(m, study.entropy, exact, color=GREEN, alpha=0.15, linewidth=0, label="KL divergence")
        panels[0].set(title="The risk: the expected loss on new data", ylabel="nats a row")
        estimates = zip(
            panels[1:], study.first_trials, (likelihood, aic), ("−ln L/n", "AIC/2n"), (RED, BLUE), strict=True
        )
        for axes, trials, mean, name, colour in estimates:
            axes.plot(m, trials.T, color=colour, alpha=0.12, linewidth=0.7)[0].set_label(f"{len(trials)} single trials")
            axes.plot(m, mean, color=colour, linewidth=2.5, zorder=4, label=f"mean of {name}")
            axes.set_title(f"{name} is off by {mean[-1] - exact[-1]:+.3f} at m = {m[-1]:.0f}".replace("-", "−"))
        for axes in panels:
            axes.legend(loc="upper right")
        figure.suptitle(f"What AIC estimates (n = {study.n:,}, {study.trials:,} trials)", fontweight="bold")
    return figure
