"""One file for each output format, named as in `options.Format`. Each escapes users' text, so that it stays text."""

from importlib import import_module
from typing import TextIO

from aicfit.options import Format
from aicfit.report.document import Report


def write(report: Report, format: Format, out: TextIO) -> None:
    import_module(f"{__name__}.{format}").write(report, out)
