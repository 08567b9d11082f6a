"""A figure with a panel for each of the first groups."""

import math
from collections.abc import Callable

from matplotlib.axes import Axes
from rich.cells import cell_len, set_cell_size

from aicfit.models.model import Compared, Model, one_group
from aicfit.models.plot_data import PLOTTED_GROUPS
from aicfit.report.plots.figure import Labels, Plot, set_text, set_title, styled


def groups_figure(model: Model[Compared], labels: Labels, draw: Callable[[Axes, Model[Compared]], str]) -> Plot:
    """`draw` is given each group as a model of its own, and returns the name of its choice."""
    subject = model.subject
    count = min(len(subject.keys), PLOTTED_GROUPS)
    across = min(math.ceil(math.sqrt(count)), 4) if count > 3 else count
    down = math.ceil(count / across)
    figure = Plot(max(3.2 * across, 6), 2.5 * down + 1)
    for group, key in enumerate(subject.keys[:count]):
        axes = styled(figure.add_subplot(down, across, group + 1))
        name = key if cell_len(key) < 22 else set_cell_size(key, 18) + "..."
        if model.comparison.fitted[group]:
            set_title(axes, f"{name}: {draw(axes, one_group(model, group))}")
        else:
            axes.set(xticks=[], yticks=[])
            set_title(axes, f"{name}: no fit")
    some = f" (the first {count} of {len(subject.keys):,} groups)" if count < len(subject.keys) else ""
    set_text(figure.suptitle(""), f"By {subject.by}{some}", bold=True)
    set_text(figure.supxlabel(""), labels.x or subject.x)
    set_text(figure.supylabel(""), labels.y or subject.y)
    return figure
