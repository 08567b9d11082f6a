"""The report of `check`."""

from collections.abc import Sequence

from aicfit.errors import Notice
from aicfit.models.checks import Check
from aicfit.models.comparison import Comparison
from aicfit.models.model import Model
from aicfit.report.document import BLANK, Column, Line, Report, Table
from aicfit.report.views.heading import heading, notices_document
from aicfit.wording import counted


def checks_report(model: Model[Comparison], dropped: int, checks: Sequence[Check], notices: Sequence[Notice]) -> Report:
    subject, n = model.subject, int(model.comparison.n.sum())
    keys = ["group", "name", "passed", "message"] if subject.by else ["name", "passed", "message"]
    rows = [check._replace(group=check.group or "") for check in checks]
    table = Table([Column(key, None, [getattr(row, key) for row in rows]) for key in keys])
    parts = [heading(model, None, dropped), BLANK, *map(_line, checks), BLANK, _outcome(checks)]

    def document() -> dict[str, object]:
        return {
            "passed": all(check.passed for check in checks),
            "x": subject.x,
            "y": subject.y,
            "n": n,
            "dropped": dropped,
            **({"by": subject.by} if subject.by else {}),
            "checks": ({key: getattr(check, key) for key in keys} for check in checks),
            "notices": notices_document(notices),
        }

    return Report(parts, table, document)


def _line(check: Check) -> Line:
    lead, style = ("pass", "green") if check.passed else ("FAIL", "bold red")
    return Line(f"{check.title}: {check.message}", lead=lead, style=style, wrap=False)


def _outcome(checks: Sequence[Check]) -> Line:
    total = counted(len(checks), "check")
    if failed := sum(not check.passed for check in checks):
        return Line(f"{failed:,} of {total}.", lead="Failed:", style="bold red")
    return Line(f"{total}.", lead="Passed:", style="bold green")
