"""The checks against a baseline: is it the same curve, with the same noise?"""

import numpy as np

from aicfit.errors import AicfitError
from aicfit.models.families.polynomials import Degrees
from aicfit.models.gate.departures import gap_words, in_units_of_y, largest_gap, noise_words, power_words, tolerated
from aicfit.models.gate.drift import NOISE_FACTOR, Drift, Saved, saved_of
from aicfit.models.gate.evidence import Evidence, Reading, reading_under
from aicfit.models.gate.outcome import Curves, Outcome, p_and_limit
from aicfit.models.gate.plausible import MISS_PER_ALPHA
from aicfit.models.gate.resolution import sd_of_flicker
from aicfit.models.model import NO_GROUP
from aicfit.models.noise.equal import Equal
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.batches import put, take
from aicfit.numerics.polynomial import Summary, widen

FAR_SIGMAS = 10
FAR_SCATTER = 6  # times the baseline's


class Baseline:
    """`saved_groups` has the baseline's group for each new one, or NO_GROUP. `alpha` is for each group."""

    def __init__(self, evidence: Evidence, old: Degrees, saved_groups: Integers, alpha: float) -> None:
        self.is_known: Flags = (saved_groups != NO_GROUP) & old.fitted[saved_groups]
        self.testable: Flags = self.is_known & (evidence.survey.summary.n > 0)
        # A group that cannot be tested goes through the arithmetic beside some saved group, and its figures go unused.
        self.old = old.only(np.where(self.is_known, saved_groups, old.fitted.argmax()))
        self.saved = saved_of(self.old)
        self.alpha = alpha
        self._drifts: dict[Degrees, Drift] = {}
        own, *rivals = self._with_saved_noise(evidence).readings
        self.fits_worse: Flags = self._drift(own).p_of_misfit(1) < alpha
        is_gross = self._drift(own).p_of_misfit(NOISE_FACTOR) < MISS_PER_ALPHA * alpha
        is_gross |= bool(rivals) and self._is_far(self._drift(own).new)
        admitted = (self._admitted(rival, is_gross) for rival in rivals)
        self.evidence = evidence._replace(readings=[own, *filter(None, admitted)])

    def same_curve(self, tolerance: float | None) -> Outcome:
        fits = self.evidence.most_lenient(lambda reading: self._drift(reading).curve.margin)
        (p, limit), degree = self._drift_of_all(fits).curve, self.saved.degree
        alike = self._drift(self.evidence.readings[0])  # under other weights, even the same rows give another curve
        curves = self.old.best, alike.new.fit(np.where(p < limit, alike.found_degree(), degree))
        gap = largest_gap(*curves, wanted=self.testable)
        holds = (p >= limit) | tolerated(gap, tolerance)
        detectable = self.evidence.largest(lambda reading: self._drift(reading).detectable_shift())
        detectable = np.maximum(in_units_of_y(detectable, curves[1]), tolerance or 0)

        def say(group: int) -> str:
            grounds = p_and_limit(p[group], limit[group]) + noise_words(fits.noise, group, self.evidence.survey.noise)
            if p[group] < limit[group]:
                found = f"it has drifted ({grounds}), and {gap_words(gap[group], tolerance)}"
            else:
                found = f"no clear drift ({grounds}). {power_words('shift', detectable[group])}"
            return f"expected the baseline's curve of degree {degree[group]}; {found}"

        figures = {"p": p, "limit": limit, "gap": gap, "detectable": np.where(holds, detectable, np.nan)}
        # A key that the baseline lacks is a failure of its group, even if no key is known.
        is_vital = bool(self.is_known.any())
        return Outcome("baseline", holds, say, figures, self.testable, self._why_not, is_vital, curves=Curves(*curves))

    def same_noise(self) -> Outcome:
        fits = self.evidence.most_lenient(lambda reading: self._drift(reading).noise.p)
        p, limit = self._drift_of_all(fits).noise
        ratio = self._drift(self.evidence.readings[0]).noise_ratio
        steady = self._are_steady(np.flatnonzero((p < limit) & self.testable))

        def say(group: int) -> str:
            expected = f"expected the baseline's noise, within a factor of {NOISE_FACTOR}"
            if np.isnan(ratio[group]):
                return f"{expected}; there are too few rows to tell"
            if steady[group]:
                return f"{expected}; both are steady but for their last digit"
            size = f"{ratio[group]:,.2f} times as much" if np.isfinite(ratio[group]) else "some, where it had none"
            return f"{expected}; found {size} ({p_and_limit(p[group], limit[group])})"

        figures = {"p": p, "limit": limit, "value": ratio}
        return Outcome("baseline-noise", (p >= limit) | steady, say, figures, shown=self.testable)

    @property
    def misfit_ratio(self) -> Floats:
        return self._drift(self.evidence.readings[0]).misfit_ratio

    def _is_far(self, new: Degrees) -> Flags:
        """Whether the curves are further apart than any slow wander of the baseline's noise could take them."""
        gap = largest_gap(self.old.best, new.fit(self.saved.degree), wanted=self.testable)
        return gap > FAR_SIGMAS * in_units_of_y(self.old.best.rmse, self.old.best)

    def _admitted(self, rival: Reading, is_gross: Flags) -> Reading | None:
        """Correlation cannot excuse a gross departure, nor weights a scatter that is far too wide under them."""
        drift = self._drift(rival)
        is_wider = drift.p_of_misfit(NOISE_FACTOR) < MISS_PER_ALPHA * self.alpha
        is_far_wider = is_wider & (drift.misfit_ratio > FAR_SCATTER**2)
        is_correlated = rival.neighbours_correlation() != 0
        is_no_excuse = np.where(is_correlated, is_gross[rival.groups], is_far_wider)
        stays = np.flatnonzero(~is_no_excuse)
        if len(stays) == len(rival.groups):
            return rival
        return Reading(rival.groups[stays], rival.fits.only(stays)) if len(stays) else None

    def _are_steady(self, groups: Integers) -> Flags:
        """Whether the old and the new rows of these groups only flicker in their last digit."""
        steady = np.zeros(self.evidence.size, bool)
        if not len(groups) or not isinstance(self.evidence.survey.noise, Equal):
            return steady
        larger_sd = self._drift(self.evidence.readings[0]).larger_sd
        for batch in self.evidence.survey.rows.sample.only(groups).batches:
            own = groups[batch.groups]
            an_old_reading = self.saved.summary.shift[own]
            steady[own] = larger_sd[own] <= sd_of_flicker(np.column_stack([batch.y, an_old_reading]))
        return steady

    def _with_saved_noise(self, evidence: Evidence) -> Evidence:
        """The baseline's own noise is always plausible, and comes first."""
        survey, first = evidence.survey, evidence.readings[0]
        noise = self.saved.noise if self.saved.noise.is_shaped else survey.noise
        if first.fits.noise is noise and len(first.groups) == evidence.size:
            return evidence
        return evidence.adding(reading_under(noise, np.arange(evidence.size), survey, first.fits.family))

    def _drift(self, reading: Reading) -> Drift:
        if reading.fits not in self._drifts:
            saved = self.saved.of(reading.groups)
            self._drifts[reading.fits] = Drift(saved, _filled(reading.fits, saved), self.alpha)
        return self._drifts[reading.fits]

    def _drift_of_all(self, fits: Degrees) -> Drift:
        return self._drift(Reading(np.arange(self.evidence.size), fits))

    def _why_not(self, group: int) -> AicfitError:
        if self.is_known[group]:
            return AicfitError("There are no usable rows.")
        return AicfitError("The baseline has no model for this group.", "Save a baseline that includes it.")


def _filled(fits: Degrees, saved: Saved) -> Degrees:
    """A group with no rows borrows the saved ones, so that its arithmetic stays finite."""
    if not len(empty := np.flatnonzero(fits.n == 0)):
        return fits
    summary = Summary._make(field.copy() for field in fits.summaries.data)
    put(summary, empty, widen(take(saved.summary, empty), summary.nodes.shape[1] - 1))
    return fits.family.compare(summary, fits.noise)
