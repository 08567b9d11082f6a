"""The checks of a degree: whether any higher one fits clearly better."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError
from aicfit.models.families.polynomials import Degrees
from aicfit.models.gate.departures import (
    detectable_root_gain,
    gap_words,
    height_of_term,
    in_units_of_y,
    largest_gap,
    noise_words,
    power_words,
    tolerated,
)
from aicfit.models.gate.evidence import Evidence, Reading
from aicfit.models.gate.outcome import Curves, Outcome, p_and_limit
from aicfit.numerics.arrays import Floats, Integers

WhyNot = Callable[[int, int], AicfitError]
"""Why a group cannot carry a degree."""


class Rejection(NamedTuple):
    """The test of a degree against each higher one."""

    p: Floats  # the smallest
    against: Integers  # the degree that gave it
    tests: Integers  # how many higher degrees there are

    def limit(self, alpha: float) -> Floats:
        return alpha / np.maximum(self.tests, 1)


def at_most(evidence: Evidence, degree: int, alpha: float, tolerance: float | None, why_not: WhyNot) -> Outcome:
    fits = evidence.most_lenient(lambda reading: against_higher(reading.fits, degree).p)
    test = against_higher(fits, degree)
    limit = test.limit(alpha)
    rejected = test.p < limit
    preferred = _preferred_above(fits, degree, test)
    # Where p underflows to zero for several degrees, name the one that the criterion prefers.
    named = np.where(test.p == 0, preferred, test.against)
    asserted = np.minimum(degree, preferred)
    curves = fits.fit(asserted), fits.fit(preferred)
    gap = largest_gap(*curves, wanted=rejected)
    holds = ~rejected | tolerated(gap, tolerance)
    detectable = in_units_of_y(evidence.largest(partial(_detectable_bend, degree, alpha)), curves[0])
    detectable = np.maximum(detectable, tolerance or 0)

    def say(group: int) -> str:
        grounds = p_and_limit(test.p[group], limit[group]) + noise_words(fits.noise, group, evidence.survey.noise)
        if rejected[group]:
            found = f"degree {named[group]} fits better ({grounds}), and {gap_words(gap[group], tolerance)}"
        else:
            higher = f"no higher degree up to {fits.range.top[group]} fits clearly better"
            found = f"{higher} ({grounds}). {power_words('bend', detectable[group])}"
        return f"expected degree at most {degree}; {found}"

    figures = {"p": test.p, "limit": limit, "gap": gap, "detectable": np.where(holds, detectable, np.nan)}
    why = partial(_why, why_not, degree + 1)
    return Outcome("at-most", holds, say, figures, test.tests > 0, why, curves=Curves(*curves))


def at_least(evidence: Evidence, degree: int, alpha: float, why_not: WhyNot) -> Outcome:
    fits = evidence.most_lenient(lambda reading: against_higher(reading.fits, degree - 1).p)
    test = against_higher(fits, degree - 1)
    limit = test.limit(alpha)
    rejected = test.p < limit
    named = np.where(test.p == 0, _preferred_above(fits, degree - 1, test), test.against)

    def say(group: int) -> str:
        found = f"degree {named[group]} fits better than" if rejected[group] else "not enough evidence against"
        grounds = p_and_limit(test.p[group], limit[group]) + noise_words(fits.noise, group, evidence.survey.noise)
        return f"expected degree at least {degree}; {found} degree {degree - 1} ({grounds})"

    figures = {"p": test.p, "limit": limit}
    return Outcome("at-least", rejected, say, figures, test.tests > 0, partial(_why, why_not, degree))


def against_higher(fits: Degrees, degree: int) -> Rejection:
    degrees = np.arange(fits.rss.shape[1])
    is_higher = (degrees > degree) & (degrees <= fits.range.top[:, None])
    rss = np.where(fits.exact, 0, fits.rss)
    residual_df = fits.n[:, None] - degrees - fits.intercept
    test = fits.noise.nested_test(rss[:, [min(degree, degrees[-1])]], rss, degrees - degree, residual_df)
    p = np.where(is_higher, test.p, np.inf)
    return Rejection(p=p.min(1), against=p.argmin(1), tests=is_higher.sum(1))


def _preferred_above(fits: Degrees, degree: int, test: Rejection) -> Integers:
    higher = fits.family.with_options(min_degree=degree + 1).compare(fits.summaries.data, fits.noise)
    return np.where(higher.fitted, higher.scores.best, test.against)


def _detectable_bend(degree: int, alpha: float, reading: Reading) -> Floats:
    """Of the next degree, measured as the gap is. The noise is that about the curve which the criterion chose."""
    fits = reading.fits
    bent = np.clip(fits.range.top, 0, degree + 1)
    limit = against_higher(fits, degree).limit(alpha)
    root_gain = detectable_root_gain(fits.noise, limit, np.ones(len(limit)), fits.n - bent - fits.intercept)
    sd = np.sqrt(fits.fit(np.maximum(fits.scores.best, np.maximum(bent - 1, 0))).noise_variance)
    return root_gain * sd * height_of_term(fits.summaries.constrained, bent)


def _why(why_not: WhyNot, degree: int, group: int) -> AicfitError:
    return why_not(group, degree)
