"""The sets of terms that were compared on each group's rows, and the choice among them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from aicfit.errors import AicfitError, Notice
from aicfit.models.comparison import Candidate, Comparison, Label, Parameter, Step, undefined_aicc
from aicfit.models.criteria import BIC, Scores, Scoring
from aicfit.models.families.regression.averaging import Averaged, averaged
from aicfit.models.families.regression.fit import INTERCEPT, RegressionFit
from aicfit.models.families.regression.plane import Plane
from aicfit.models.families.regression.problem import Problem
from aicfit.models.families.regression.reducer import Extent
from aicfit.models.families.regression.search import Listed
from aicfit.models.families.regression.terms import Term
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.design import design_of
from aicfit.numerics.regression import Factor
from aicfit.numerics.transform import Transform
from aicfit.options import Options
from aicfit.wording import counted, listed, option, plural, quoted

LONGEST_TITLE = 8  # terms


class Regressors(NamedTuple):
    """All that is kept of the rows. The factor has a column for each slot of the terms, and then y."""

    terms: Sequence[Term]
    factor: Factor
    extent: Extent
    scoring: Scoring
    intercept: bool
    y_scale: Transform
    log_jacobian: Floats

    def problem(self, group: int) -> Problem:
        """It is refused if no model can be fitted."""
        n, needed = int(self.factor.n[group]), 3 if self.intercept else 2
        if n < needed:
            raise AicfitError(f"A regression needs {needed} complete rows, and there are {n}.")
        problem = Problem(design_of(take(self.factor, [group]), self.intercept), self.terms, self.scoring)
        if not problem.rank:
            raise AicfitError("Every predictor is constant.", f"Choose others with {option('x')}.")
        if len(problem.fixed) > problem.most:
            raise AicfitError(f"{n} rows are too few for the terms of {option('keep')}.", "Keep fewer.")
        return problem


class Searched(NamedTuple):
    problem: Problem
    listed: Listed


class PredictorSets(Comparison):
    identity = "terms"
    has_one_x = False

    def __init__(self, regressors: Regressors, outcomes: Sequence[Searched | AicfitError], options: Options) -> None:
        self.regressors = regressors
        self.options = options
        self.is_nested = options.search == "nested"
        self.is_averaged = options.average
        self.searched = {at: it for at, it in enumerate(outcomes) if isinstance(it, Searched)}
        self._outcomes = outcomes
        self._names = [term.name for term in regressors.terms]
        self._averages: dict[int, Averaged] = {}
        scores = _scores(regressors, self.searched).shifted(regressors.log_jacobian)
        super().__init__(regressors.scoring, scores, regressors.factor.n, regressors.intercept)

    @cached_property
    def best(self) -> RegressionFit:
        return self.fit(self.scores.best)

    def fit(self, candidates: Integers) -> RegressionFit:
        subsets = [
            (it.problem, it.listed.members[candidate])
            if (it := self.searched.get(group)) and self.fitted[group]
            else None
            for group, candidate in enumerate(candidates.tolist())
        ]
        exact = self.scores.exact[np.arange(len(candidates)), candidates]
        return RegressionFit(subsets, self.noise, exact, self.regressors.y_scale)

    def only(self, groups: Index) -> "PredictorSets":
        every, some = self.regressors, np.arange(len(self.n))[groups]
        regressors = every._replace(
            factor=take(every.factor, some), extent=take(every.extent, some), log_jacobian=every.log_jacobian[some]
        )
        return PredictorSets(regressors, [self._outcomes[group] for group in some], self.options)

    def label(self, group: int, candidate: int) -> Label:
        return self._label(self.searched[group].listed.members[candidate].tolist())

    def labels_of(self, group: int) -> list[Label]:
        return list(map(self._label, self.searched[group].listed.members.tolist()))

    def candidates(self, group: int) -> tuple[Candidate, ...]:
        return super().candidates(group) if group else self._first_candidates

    @cached_property
    def _first_candidates(self) -> tuple[Candidate, ...]:
        """Kept, since they may be many thousands."""
        return super().candidates(0)

    def choices(self) -> list[int | str | None]:
        best = enumerate(self.scores.best.tolist())
        return [written(self.label(group, at).terms) if self.fitted[group] else None for group, at in best]

    def tests(self, group: int) -> tuple[Step, ...]:
        """Unless the models are nested, each chosen term is tested against the model without it."""
        if self.is_nested:
            return super().tests(group)
        problem, members = self.searched[group].problem, self.best.plane(group).members
        rss, df, steps = self.best.rss[group], int(self.best.residual_df[group]), []
        for term in np.flatnonzero(members).tolist():
            columns, without = problem.fit(members & (np.arange(len(members)) != term))
            if added := problem.design.rank_limit - len(columns) - df:
                statistic, p = self.noise.nested_test(without.rss[-1], rss, np.asarray(added), np.asarray(df))
                steps.append(Step(self._names[term], float(statistic), df, float(p), added))
        return tuple(steps)

    def bic_terms(self, group: int) -> tuple[str, ...] | None:
        members = self.searched[group].listed.by_bic
        return None if members is None else self._label(members.tolist()).terms

    def weights_over(self, group: int) -> str:
        return "all subsets" if self.searched[group].listed.method == "every" else "listed models"

    def averaged_over(self, group: int) -> str:
        models = self._averaged(group).models
        return "all subsets" if models is None else f"the best {counted(models, 'model')} found"

    def is_alone(self, group: int) -> bool:
        return super().is_alone(group) if self.is_nested else not self.searched[group].problem.free

    def describe(self) -> str:
        names = [term.name for term in self.regressors.terms if term.levels]
        return f"with {listed(names, 5)} as {'categories' if len(names) > 1 else 'a category'}" if names else ""

    def is_proven(self, group: int) -> bool:
        return self.searched[group].listed.method != "stepwise"

    def importance(self, group: int) -> dict[str, float]:
        """Of the terms that were tried."""
        figures = zip(
            self._names, self._averaged(group).importance.tolist(), self.searched[group].problem.columns, strict=True
        )
        return {name: importance for name, importance, columns in figures if columns}

    def averaged_terms(self, group: int) -> list[str]:
        """The term of each averaged coefficient after the intercept."""
        problem = self.searched[group].problem
        return [self._names[problem.slots[column].term] for column in self.plane(group, average=True).columns]

    def averaged_parameters(self, group: int) -> list[Parameter]:
        problem, _, columns, slopes, covariance, *_ = plane = self.plane(group, average=True)
        intercept, variance = plane.at_columns(np.zeros((len(columns), 1)))
        names = [INTERCEPT, *(problem.slots[column].name(problem.terms) for column in columns)]
        errors = np.sqrt(np.append(variance, covariance.diagonal()))
        return list(map(Parameter, names, np.append(intercept, slopes).tolist(), errors.tolist()))[
            0 if self.intercept else 1 :
        ]

    def plane(self, group: int, average: bool = False) -> Plane:
        if not average:
            return self.best.plane(group)
        problem, (_, importance, slopes, covariance, *noise) = self.searched[group].problem, self._averaged(group)
        columns = problem.of_terms(range(len(problem.terms)))
        return Plane(problem, importance > 0, columns, slopes[columns], covariance[np.ix_(columns, columns)], *noise)

    def title(self, label: Label) -> str:
        if self.is_nested and len(label.terms) > 6:
            return f"The model with the first {len(label.terms)} predictors (to {label.terms[-1]})"
        if len(label.terms) > LONGEST_TITLE:
            return f"The first model, with {len(label.terms)} predictors,"
        return " + ".join(label.terms) or "The model with no predictor"

    def name_rivals(self, labels: Sequence[Label]) -> str:
        if self.is_nested:
            return f"the {plural('model', len(labels))} up to {listed([label.terms[-1] for label in labels], 8)}"
        return f"the next {len(labels):,} listed" if len(labels) > 1 else "the next one"

    def remarks(self, group: int) -> list[str]:
        if (by_bic := self.bic_terms(group)) is None:
            return []
        problem, found = self.searched[group]
        words = [] if self.is_proven(group) else ["The search was stepwise, so this choice is not proven best."]
        if problem.criterion != BIC:
            words.append(f"BIC {self._opinion(by_bic, self.chosen(group).terms)}.")
        if len(problem.free) > 1 and not found.exact[0]:
            words.append("The best of many subsets looks better than it is: chance alone lets some in.")
        if found.method != "every":
            words.append(f"Weights are over the {counted(int(self.scores.tried[group].sum()), 'model')} listed.")
        return [" ".join(words)] if words else []

    def circumstances(self, group: int) -> dict[str, str]:
        method = self.searched[group].listed.method
        return {"search": "all" if method in ("every", "bounded") else method, "weights_over": self.weights_over(group)}

    def further_results(self, group: int) -> dict[str, object]:
        results = super().further_results(group)
        results["categories"] = {term.name: term.levels for term in self.regressors.terms if term.levels}
        if (by_bic := self.bic_terms(group)) is not None:
            results["bic_terms"] = by_bic
        if self.is_averaged:
            parameters = self.averaged_parameters(group)
            results["averaged_over"] = self.averaged_over(group)
            results["importance"] = self.importance(group)
            results["averaged"] = {it.name: {"estimate": it.estimate, "std_error": it.std_error} for it in parameters}
        return results

    def why_unfitted(self, group: int, dropped: int) -> AicfitError:
        outcome = self._outcomes[group]
        return outcome if isinstance(outcome, AicfitError) else undefined_aicc(int(self.n[group]))

    def notices(self, group: int) -> list[Notice]:
        problem, found = self.searched[group]
        constant = self._listed([at for at, columns in enumerate(problem.columns) if not columns])
        dependent = self._listed(problem.dependent_terms)
        if found.method == "nested":
            of_dependent = f"Left out {dependent}: linearly dependent on earlier predictors."
        else:
            sources = dependent and self._listed(problem.sources_of_dependent())
            of_dependent = f"{dependent} can be worked out from {sources}, so no model has all of these."
        if is_capped := found.method == "stepwise" and problem.is_saturated:
            of_size = "Among so many predictors some fit any noise, so models stop at the size that beats chance."
        else:
            of_size = f"Models have at most {counted(problem.most, 'slope')}: {problem.design.n} rows carry no more."
        found_notices = (
            (constant, Notice("constant_predictor", f"Left out {constant}: constant.")),
            (dependent, Notice("dependent_predictor", of_dependent)),
            (is_capped or problem.rank > problem.most, Notice("max_terms_lowered", of_size)),
        )
        return [notice for applies, notice in found_notices if applies]

    def group_notices(self, cured: Sequence[int] = ()) -> list[Notice]:
        notices = super().group_notices()
        if unproven := sum(not self.is_proven(group) for group in self.searched):
            message = f"In {counted(unproven, 'group')} the search was stepwise, so the choice is not proven best."
            notices.append(Notice("stepwise", message))
        return notices

    def _averaged(self, group: int) -> Averaged:
        if group not in self._averages:
            self._averages[group] = averaged(*self.searched[group])
        return self._averages[group]

    def _label(self, members: list[bool]) -> Label:
        terms = tuple(compress(self._names, members))
        return Label(1 if terms else 0, terms)

    def _listed(self, terms: list[int]) -> str:
        return listed([quoted(self._names[at]) for at in terms], 100)

    @staticmethod
    def _opinion(by_bic: tuple[str, ...], chosen: tuple[str, ...]) -> str:
        if by_bic == chosen:
            return "agrees"
        if len(by_bic) > LONGEST_TITLE:
            return f"chooses {len(by_bic)} predictors: this model {difference(by_bic, chosen, most=LONGEST_TITLE)}"
        return f"chooses {' + '.join(by_bic) or 'no predictor'}"


def written(terms: Sequence[str]) -> str:
    return " + ".join(terms) or "(none)"


def difference(terms: Sequence[str], base: Sequence[str], most: int = 1_000) -> str:
    """Such as "with a and b, without c"."""
    changes = {"with": [it for it in terms if it not in base], "without": [it for it in base if it not in terms]}
    return ", ".join(f"{word} {listed(some, most)}" for word, some in changes.items() if some)


def _scores(regressors: Regressors, searched: dict[int, Searched]) -> Scores:
    count, scoring = len(regressors.factor.n), regressors.scoring
    shape = count, max([1, *(len(it.listed.rss) for it in searched.values())])
    rss, size, criterion = np.full(shape, np.nan), np.zeros(shape, np.intp), np.zeros(count, np.intp)
    exact: Flags = np.zeros(shape, bool)
    weight = np.ones((count, 1))
    for at, (problem, found) in searched.items():
        own = at, slice(len(found.rss))
        rss[own], size[own], exact[own] = found.rss, found.size, found.exact
        criterion[at], weight[at] = problem.criterion, found.weight
    scores = scoring.rank(
        rss=rss,
        exact=scoring.exact(exact),
        coefficients=size + regressors.intercept,
        n=regressors.factor.n,
        log_weight=regressors.factor.log_weight[:, None],
        criterion=criterion,
    )
    # Subsets that span the same columns differ only by rounding, and the search has put the plainest first.
    return scores._replace(weight=scores.weight * weight, best=(scores.delta < 1e-7).argmax(1))
