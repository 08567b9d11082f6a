"""`plain_aic.py DATA PICTURE`: draws the curve that plain AIC chooses beside the one that aicfit does."""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import aicfit

data = pd.read_csv(sys.argv[1])
x, y = data.columns
grid = np.linspace(data[x].min(), data[x].max(), 400)
choices = {
    "Plain AIC": (aicfit.select(data, textbook=True, criterion="aic"), "#D55E00"),
    "aicfit select": (aicfit.select(data), "#0072B2"),
}
figure = Figure((9, 3.2), layout="constrained")
for axes, (name, (result, colour)) in zip(figure.subplots(1, 2, sharey=True), choices.items(), strict=True):
    axes.plot(grid, result.predict(grid).y, color=colour, linewidth=2)
    axes.plot(data[x], data[y], "o", color="#333333", markersize=4)
    axes.set(title=f"{name}: degree {result.chosen.degree}", xlabel=x, ylim=(-data[y].max(), 1.6 * data[y].max()))
    axes.spines[["top", "right"]].set_visible(False)
figure.axes[0].set_ylabel(y)
figure.savefig(sys.argv[2], dpi=130)
