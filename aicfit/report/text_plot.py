"""The plot of `select`, drawn with characters."""

import shutil
from typing import TextIO

import numpy as np
import plotext

from aicfit.errors import printable
from aicfit.records import Model
from aicfit.report.scene import scene_of
from aicfit.report.terminal import wants_colour
from aicfit.stats.linear import Numbers
from aicfit.stats.sample import DRAWN_GROUPS


def draw_in_terminal(model: Model, out: TextIO) -> None:
    width = min(shutil.get_terminal_size().columns, 120) if out.isatty() else 80

    def panel(title: str, x_label: str, height: int, *series: tuple[Numbers, Numbers, str, str]) -> None:
        figure = plotext.figure
        figure.clear()
        plotext.terminal.limit(False, False)
        figure.plot_size(width, height).theme("colorless").title(printable(title)[: width - 12])
        figure.label(printable(x_label)[: width - 12])
        for x, y, marker, colour in series:
            figure.draw(figure.signal(x.tolist(), y.tolist(), marker=plotext.marker(marker, plotext.pixel(colour))))
        if x_label == "degree":
            figure.ruler("x").ticks(series[0][0].tolist())
        text = figure.build().string(colorless=not wants_colour(out))
        out.write("\n" + "".join(line.rstrip() + "\n" for line in text.splitlines()))

    for entry in np.flatnonzero(model.fits.degree[:DRAWN_GROUPS] >= 0).tolist():
        scene = scene_of(model.only(entry))
        x, grid = (np.log10(values) if scene.log_x else values for values in (scene.x, scene.grid))
        x_label = (
            f"log10 of {model.x}" if scene.log_x else f"days since {model.x_origin}" if model.x_origin else model.x
        )
        curve, margin = scene.curves[model.fits.degree[entry]], np.ptp(scene.y) / 5
        seen = (curve >= scene.y.min() - margin) & (curve <= scene.y.max() + margin)
        title = f"{model.keys[entry] if model.by else model.y}: {scene.title}"
        panel(title, x_label, 20, (grid[seen], curve[seen], "braille", "cyan"), (x, scene.y, "•", "default"))
        if not model.by:
            scored = np.isfinite(scene.deltas)
            deltas = scene.degrees[scored], np.minimum(scene.deltas[scored], 20), "•", "default"
            panel(f"{scene.criterion} above the best (cut off at 20)", "degree", 10, deltas)
            panel(
                scene.residual_label,
                x_label,
                10,
                (grid, 0 * grid, "braille", "cyan"),
                (x, scene.residuals, "•", "default"),
            )
