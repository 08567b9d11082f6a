"""What all figures share: their look, users' text as plain text, and rendering.

matplotlib's settings belong to the caller. Only the two that keep text editable are changed, while a file is written.
"""

import io
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from aicfit.wording import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, GREY, INK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#9A9A9A", "#222222"
DPI = 130
LONGEST_LABEL = 70
_RENDERING = Lock()

# matplotlib's own font has no East Asian characters, so the others stand in where the machine has them.
_FONTS = (
    *("DejaVu Sans", "Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Meiryo", "IPAexGothic"),
    *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Droid Sans Fallback"),
)


class Labels(NamedTuple):
    """Of the axes, in place of the columns' names."""

    x: str | None = None
    y: str | None = None


class Plot(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def __init__(self, width: float, height: float, is_fitted: bool = True) -> None:
        """Fitting the margins to the labels takes as long as drawing does."""
        super().__init__((width, height), layout="constrained" if is_fitted else None)
        self.saved_dpi = DPI

    def rendered(self, file_format: str) -> bytes:
        content = io.BytesIO()
        with _RENDERING, rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
            quickly: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if file_format == "png" else {}
            self.savefig(content, format=file_format, dpi=self.saved_dpi, **quickly)
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        return self.rendered("png")


def styled(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.ticklabel_format(scilimits=(-4, 6))
    return axes


def set_title(axes: Axes, title: str, bold: bool = False) -> None:
    set_text(axes.set_title("", loc="left", fontsize=11), title, bold)


def set_text(label: Text, text: str, bold: bool = False) -> None:
    """Shows users' text as it is. A character that no installed font has is drawn as a box."""
    text = printable(text)
    if len(text) > LONGEST_LABEL:
        text = text[: LONGEST_LABEL - 3] + "..."
    fonts = {char: _font_with(char) for char in text}
    families = [font for font in _FONTS if font == _FONTS[0] or font in fonts.values()]
    label.set(
        text="".join(char if fonts[char] else "□" for char in text),
        fontfamily=families,
        fontweight="bold" if bold and len(families) == 1 else "normal",  # a font that stands in may have no bold
        parse_math=False,
        usetex=False,
    )


@cache
def _font_with(char: str) -> str | None:
    if char.isascii():
        return _FONTS[0]
    installed = {entry.name: entry.fname for entry in font_manager.fontManager.ttflist if _is_regular(entry)}
    having = (
        font
        for font in _FONTS
        if font in installed and font_manager.get_font(installed[font]).get_char_index(ord(char))
    )
    return next(having, None)


def _is_regular(entry: font_manager.FontEntry) -> bool:
    return entry.weight in (400, "normal") and entry.style == "normal"
