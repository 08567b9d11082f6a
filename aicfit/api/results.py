"""What all results share: the ways to show them, and the step from score arrays to candidates."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from aicfit.options import Format, require_choice, require_level
from aicfit.records import Candidate, Coefficient, Comparison, Details, Step
from aicfit.stats.criteria import Scores

if TYPE_CHECKING:
    import pandas as pd

    from aicfit.report.document import Report


class Shown:
    """A result that can be shown in every format."""

    def report(self) -> "Report":
        raise NotImplementedError

    def to_text(self, format: Format = "table") -> str:
        """As the command prints it."""
        from aicfit.report.formats import as_text

        require_choice("format", format, Format)
        return as_text(self.report(), format)

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON has it."""
        import orjson

        return dict(orjson.loads(self.to_text("json")))

    def to_frame(self) -> "pd.DataFrame":
        """As the command's CSV has it."""
        import pandas as pd

        return pd.DataFrame({column.key: column.values for column in self.report().rows.columns if column.key})

    def __repr__(self) -> str:
        return self.to_text().rstrip()


class Compared(Comparison, Shown):
    def details(self, level: float = 0.95) -> Details:
        """The coefficients' intervals, and the test of each candidate against the one before it."""
        from aicfit.stats.distributions import multiplier, nested_test

        require_level(level)
        chosen, known = self.chosen, self.noise.known
        reach = float(multiplier(level, np.asarray(chosen.residual_df), known))
        estimates = zip(("intercept", *chosen.terms), chosen.coefficients, chosen.std_errors, strict=True)
        coefficients = [Coefficient(term, b, se, b - reach * se, b + reach * se) for term, b, se in estimates]
        nested = () if self.search == "all" else self.candidates
        rss = np.array([0 if it.log_likelihood is None else it.rss for it in nested])
        df = np.array([self.n - len(it.terms) - self.intercept for it in nested[1:]], int)
        statistics, p = nested_test(rss[:-1], rss[1:], np.ones(()), df, known)
        tests = map(Step, (it.terms[-1] for it in nested[1:]), statistics.tolist(), df.tolist(), p.tolist())
        return Details(level, tuple(coefficients[not self.intercept :]), tuple(tests))

    def report(self, level: float | None = None) -> "Report":
        """With a level, the report includes the details."""
        from aicfit.report.comparison import comparison_report

        return comparison_report(self, None if level is None else self.details(level))


def candidates_of(scores: Scores, entry: int, models: Iterable[tuple[int, tuple[str, ...]]]) -> tuple[Candidate, ...]:
    """`models` gives the degree and terms of each column of the scores."""
    columns = zip(models, *(field[entry].tolist() for field in scores), strict=False)
    return tuple(
        Candidate._make((*model, *(row if math.isfinite(sum(row)) else map(_defined, row))))
        for model, *row in columns
        if not math.isnan(row[1])
    )


def _defined(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None
