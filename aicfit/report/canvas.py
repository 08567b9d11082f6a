"""What all figures share: their look, users' text as plain text, and rendering."""

import io
import warnings
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure

from aicfit.errors import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, GREY, INK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#9A9A9A", "#222222"

# matplotlib's own font has no East Asian characters, so these stand in where the machine has them.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Meiryo", "IPAexGothic"),
    *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Droid Sans Fallback"),
)


def house_style() -> AbstractContextManager[None]:
    installed = set(font_manager.get_font_names())
    settings = {
        "font.family": ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in installed)],
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 11,
        "axes.formatter.limits": (-4, 6),
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
    }
    return matplotlib.style.context(["default", settings])


def plain(text: str) -> dict[str, Any]:
    """Arguments for a label that shows users' text as it is."""
    text = printable(text)
    return {"text": text if len(text) <= 70 else text[:67] + "...", "parse_math": False}


def rendered(figure: Figure, file_format: str) -> bytes:
    content = io.BytesIO()
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows a box in its place
        figure.savefig(content, format=file_format, dpi=130)
    return content.getvalue()
