"""Writes a figure in the format that its file's name asks for."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from aicfit.api.dataset import Path
from aicfit.data.outputs import write_whole
from aicfit.errors import AicfitError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_format(path: Path) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise AicfitError("A plot is PNG, SVG or PDF.", "End the name in .png, .svg or .pdf.", os.fspath(path))
    return suffix[1:]


def saved(figure: "Figure", path: Path | None, inputs: Iterable[str] = ()) -> "Figure":
    from aicfit.report.canvas import rendered

    if path is not None:
        write_whole(path, rendered(figure, plot_format(path)), inputs)
    return figure
