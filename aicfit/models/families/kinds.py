"""Curves of unlike kinds, compared on the same rows: the best polynomial on each scale, and the named curves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.models.comparison import Candidate, CurveComparison, Label
from aicfit.models.criteria import NOT_APPLICABLE, REASONS, TOO_FEW_ROWS, Scores, Scoring
from aicfit.models.findings import NO_DEGREE
from aicfit.models.fit import Curve, Estimates, Fit, Precise
from aicfit.models.noise import Noise
from aicfit.models.noise.mixed import mixed
from aicfit.numerics.arrays import Index, Integers
from aicfit.numerics.batches import take
from aicfit.wording import counted, listed, option

WHY = {
    "too_few_rows": "for too few rows",
    "chance": "as the gain over a named curve could be chance",
    "not_converged": "as the fit did not converge",
    "undetermined": "as the data do not pin the parameters down",
}


class Member(NamedTuple):
    name: str
    needs: str  # in words, to be applicable
    fit: Curve | None  # it may have nothing for the groups in which it did not win


class CurveKinds(CurveComparison):
    identity = "name"
    is_nested = False

    def __init__(
        self,
        members: Sequence[Member],
        scoring: Scoring,
        scores: Scores,
        degrees: Integers,
        *,
        n: Integers,
        intercept: bool,
    ) -> None:
        """The scoring has the noise that is given. `degrees` is (group, member), with NO_DEGREE for a named curve."""
        super().__init__(scoring, scores, n, intercept)
        self.members = members
        self.degrees = degrees
        self._entries = np.arange(len(n))  # where each group is in the members' fits

    @cached_property
    def noise(self) -> Noise:
        return self.best.noise

    @cached_property
    def best(self) -> "Winners":
        return self.fit(self.scores.best)

    def fit(self, candidates: Integers) -> "Winners":
        fits = [member.fit for member in self.members]
        return Winners(fits, np.where(self.fitted, candidates, -1), self._entries, self.scoring.noise)

    def chosen_curves(self) -> tuple[list[Curve], Integers, Integers]:
        return self._chosen_curves

    @cached_property
    def _chosen_curves(self) -> tuple[list[Curve], Integers, Integers]:
        winners = np.unique(self.scores.best[self.fitted])
        curves = [fit for at in winners.tolist() if (fit := self.members[at].fit)]
        return curves, np.searchsorted(winners, self.scores.best).clip(max=len(winners) - 1), self._entries

    def rival_curves(self) -> dict[int, tuple[Curve, int]]:
        close = np.argsort(np.nan_to_num(self.scores.delta[0], nan=np.inf), kind="stable")[1:4].tolist()
        fits = {at: self.members[at].fit for at in close if np.isfinite(self.scores.delta[0, at])}
        entry = int(self._entries[0])
        return {at: (fit, entry) for at, fit in fits.items() if fit and np.isfinite(fit.rss[entry])}

    def candidate_curves(self) -> Iterator[tuple[int, Curve, Integers]]:
        return ((at, member.fit, self._entries) for at, member in enumerate(self.members) if member.fit)

    def only(self, groups: Index) -> "CurveKinds":
        scores, degrees = take(self.scores, groups), self.degrees[groups]
        some = CurveKinds(self.members, self.scoring, scores, degrees, n=self.n[groups], intercept=self.intercept)
        some._entries = self._entries[groups]
        return some

    def label(self, group: int, candidate: int) -> Label:
        degree = int(self.degrees[group, candidate])
        return Label(None if degree == NO_DEGREE else degree, (), self.members[candidate].name)

    def candidates(self, group: int) -> tuple[Candidate, ...]:
        """The best first, and last those that are ruled out."""
        every = (
            candidate._replace(k=None if candidate.rss is None else candidate.k, reason=self._reason(group, at))
            for at, candidate in enumerate(self._all_candidates(group))
        )
        return tuple(
            sorted(every, key=lambda it: (bool(it.ruled_out), it.rss is None, it.delta is None, it.delta or 0))
        )

    def why_unfitted(self, group: int, dropped: int) -> AicfitError:
        cure = "Change x" if (self.scores.ruled_out[group] == NOT_APPLICABLE).all() else "Add data"
        hint = f"{cure}." if len(self.members) > 10 else f"{cure}, or leave out {option('model')} to try every kind."
        return AicfitError(
            " ".join([f"No curve fits the {counted(int(self.n[group]), 'row')}.", *self.remarks(group)]), hint
        )

    def remarks(self, group: int) -> list[str]:
        names = defaultdict(list)
        for at in np.flatnonzero(self.scores.ruled_out[group]).tolist():
            names[self._reason(group, at)].append(self.members[at].name)
        return [f"Left out, {reason}: {listed(some)}." for reason, some in names.items()]

    def notices(self, group: int) -> list[Notice]:
        return []

    def title(self, label: Label) -> str:
        return str(label.name) if label.degree is None else f"{label.name} of degree {label.degree}"

    def name_rivals(self, labels: Sequence[Label]) -> str:
        return listed([label.name for label in labels], 4)

    def _reason(self, group: int, candidate: int) -> str | None:
        reason = self.scores.ruled_out[group, candidate]
        if reason == NOT_APPLICABLE:
            return f"for want of {self.members[candidate].needs}"
        if reason == TOO_FEW_ROWS and np.isfinite(self.scores.rss[group, candidate]):
            return "as the gain could be chance on so few rows"
        return WHY.get(REASONS[reason] or "")


class Winners(Fit):
    """For each group, the fit of the member that it is given; -1 is none."""

    def __init__(self, fits: Sequence[Curve | None], which: Integers, entries: Integers, given: Noise) -> None:
        count = len(which)
        self._parts = [(np.flatnonzero(which == at), fit) for at, fit in enumerate(fits) if fit and at in which]
        self._fits, self._which, self._entries = fits, which, entries
        rss, null_rss = np.full((2, count), np.nan)
        exact, residual_df = np.zeros(count, bool), np.zeros(count, np.intp)
        for groups, fit in self._parts:
            at = entries[groups]
            rss[groups], null_rss[groups] = fit.rss[at], fit.null_rss[at]
            exact[groups], residual_df[groups] = fit.exact[at], fit.residual_df[at]
        noises = [(groups, fit.noise.of(entries[groups])) for groups, fit in self._parts]
        is_shaped = any(noise.is_shaped for _, noise in noises)
        noise = mixed([(np.arange(count), given), *noises], count) if is_shaped else given
        super().__init__(noise, rss=rss, null_rss=null_rss, exact=exact, residual_df=residual_df)

    @cached_property
    def estimates(self) -> Estimates:
        width = max((fit.estimates.coefficients.shape[1] for _, fit in self._parts), default=0)
        values = np.full((2, len(self._which), width), np.nan)
        for groups, fit in self._parts:
            own = np.array(fit.estimates)[:, self._entries[groups]]
            values[:, groups, : own.shape[2]] = own
        return Estimates(*values)

    def parameter_names(self, group: int) -> tuple[str, ...]:
        return self.curve_of(group).parameter_names(self._entries[group])

    def precise(self, group: int) -> Precise:
        return self.curve_of(group).precise(int(self._entries[group]))

    def equation(self, group: int) -> str:
        return self.curve_of(group).equation(int(self._entries[group]))

    def curve_of(self, group: int) -> Curve:
        curve = self._fits[self._which[group]]
        assert curve
        return curve
