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
from aicfit.models.families.regression.fit import RegressionFit
from aicfit.models.families.regression.plane import Plane
from aicfit.models.families.regression.problem import Problem, without
from aicfit.models.families.regression.reducer import Ranges
from aicfit.models.families.regression.search import Ranking
from aicfit.models.families.regression.terms import Term
from aicfit.numerics.arrays import Flags, Floats, Index, Integers
from aicfit.numerics.batches import take
from aicfit.numerics.design import design_of
from aicfit.numerics.regression import Factor
from aicfit.numerics.subsets.bounded import TIE
from aicfit.numerics.transform import Transform
from aicfit.options import Options
from aicfit.wording import counted, listed, option, plural, quoted

LONGEST_TITLE = 8  # terms


class Regressors(NamedTuple):
    """All that is kept of the rows. The factor has a column for each slot of the terms, and then y."""

    terms: Sequence[Term]
    factor: Factor
    ranges: Ranges
    scoring: Scoring
    intercept: bool
    y_scale: Transform
    log_jacobian: Floats

    def problem(self, group: int) -> Problem:
        """It is refused if no model can be fitted."""
        n = int(self.factor.n[group])
        needed = 3 if self.intercept else 2
        if n < needed:
            raise AicfitError(f"A regression needs {needed} complete rows, and there are {n}.")
        problem = Problem(design_of(take(self.factor, [group]), self.intercept), self.terms, self.scoring)
        if not problem.rank:
            raise AicfitError("Every predictor is constant.", f"Choose others with {option('x')}.")
        if len(problem.kept_columns) > problem.most_columns:
            raise AicfitError(f"{n} rows are too few for the terms of {option('keep')}.", "Keep fewer.")
        return problem


class Searched(NamedTuple):
    problem: Problem
    ranking: Ranking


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
        subsets: list[tuple[Problem, Flags] | None] = [None] * len(candidates)
        for group in np.flatnonzero(self.fitted).tolist():
            problem, ranking = self.searched[group]
            subsets[group] = problem, ranking.members[candidates[group]]
        exact = self.scores.exact[np.arange(len(candidates)), candidates]
        return RegressionFit(subsets, self.noise, exact, self.regressors.y_scale)

    def only(self, groups: Index) -> "PredictorSets":
        every, some = self.regressors, np.arange(len(self.n))[groups]
        regressors = every._replace(
            factor=take(every.factor, some), ranges=take(every.ranges, some), log_jacobian=every.log_jacobian[some]
        )
        return PredictorSets(regressors, [self._outcomes[group] for group in some], self.options)

    def label(self, group: int, candidate: int) -> Label:
        return self._label(self.searched[group].ranking.members[candidate].tolist())

    def labels_of(self, group: int) -> list[Label]:
        return list(map(self._label, self.searched[group].ranking.members.tolist()))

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
        problem = self.searched[group].problem
        members = self.best.plane(group).members
        rss = self.best.rss[group]
        df = int(self.best.residual_df[group])
        steps = []
        for term in np.flatnonzero(members).tolist():
            columns, smaller = problem.fit(without(members, term))
            if added := problem.design.rank_limit - len(columns) - df:
                statistic, p = self.noise.nested_test(smaller.rss[-1], rss, np.asarray(added), np.asarray(df))
                steps.append(Step(self._names[term], float(statistic), df, float(p), added))
        return tuple(steps)

    def bic_terms(self, group: int) -> tuple[str, ...] | None:
        members = self.searched[group].ranking.by_bic
        return None if members is None else self._label(members.tolist()).terms

    def weights_over(self, group: int) -> str:
        return "all subsets" if self.searched[group].ranking.method == "every" else "listed models"

    def averaged_over(self, group: int) -> str:
        models = self._averaged(group).models
        return "all subsets" if models is None else f"the best {counted(models, 'model')} found"

    def is_alone(self, group: int) -> bool:
        return super().is_alone(group) if self.is_nested else not self.searched[group].problem.free_terms

    def describe(self) -> str:
        names = [term.name for term in self.regressors.terms if term.levels]
        return f"with {listed(names, 5)} as {'categories' if len(names) > 1 else 'a category'}" if names else ""

    def is_proven(self, group: int) -> bool:
        return self.searched[group].ranking.method != "stepwise"

    def importance(self, group: int) -> dict[str, float]:
        """Of the terms that were tried."""
        importance = self._averaged(group).importance.tolist()
        columns = self.searched[group].problem.columns
        return {name: importance[term] for term, name in enumerate(self._names) if columns[term]}

    def averaged_terms(self, group: int) -> list[str]:
        """The term of each averaged coefficient after the intercept."""
        problem = self.searched[group].problem
        return [self._names[problem.slots[column].term] for column in self.plane(group, average=True).columns]

    def averaged_parameters(self, group: int) -> list[Parameter]:
        plane = self.plane(group, average=True)
        intercept, variance = plane.at_columns(np.zeros((len(plane.columns), 1)))
        names = plane.problem.coefficient_names(plane.columns)
        estimates = np.append(intercept, plane.slopes)
        errors = np.sqrt(np.append(variance, plane.covariance.diagonal()))
        parameters = list(map(Parameter, names, estimates.tolist(), errors.tolist()))
        return parameters if self.intercept else parameters[1:]

    def plane(self, group: int, average: bool = False) -> Plane:
        if not average:
            return self.best.plane(group)
        return self._averaged(group).plane(self.searched[group].problem)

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
        problem, ranking = self.searched[group]
        words = [] if self.is_proven(group) else ["The search was stepwise, so this choice is not proven best."]
        if problem.criterion != BIC:
            words.append(f"BIC {self._opinion(by_bic, self.chosen(group).terms)}.")
        if len(problem.free_terms) > 1 and not ranking.exact[0]:
            words.append("The best of many subsets looks better than it is: chance alone lets some in.")
        if ranking.method != "every":
            words.append(f"Weights are over the {counted(int(self.scores.tried[group].sum()), 'model')} listed.")
        return [" ".join(words)] if words else []

    def circumstances(self, group: int) -> dict[str, str]:
        method = self.searched[group].ranking.method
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
        problem, ranking = self.searched[group]
        constant = self._listed([at for at, columns in enumerate(problem.columns) if not columns])
        dependent = self._listed(problem.dependent_terms)
        if ranking.method == "nested":
            of_dependent = f"Left out {dependent}: linearly dependent on earlier predictors."
        else:
            sources = dependent and self._listed(problem.sources_of_dependent())
            of_dependent = f"{dependent} can be worked out from {sources}, so no model has all of these."
        if is_capped := ranking.method == "stepwise" and problem.is_saturated:
            of_size = "Among so many predictors some fit any noise, so models stop at the size that beats chance."
        else:
            of_size = (
                f"Models have at most {counted(problem.most_columns, 'slope')}: {problem.design.n} rows carry no more."
            )
        found_notices = (
            (constant, Notice("constant_predictor", f"Left out {constant}: constant.")),
            (dependent, Notice("dependent_predictor", of_dependent)),
            (is_capped or problem.rank > problem.most_columns, Notice("max_terms_lowered", of_size)),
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
    shape = count, max([1, *(len(it.ranking.rss) for it in searched.values())])
    rss = np.full(shape, np.nan)
    size = np.zeros(shape, np.intp)
    criterion = np.zeros(count, np.intp)
    exact: Flags = np.zeros(shape, bool)
    weight = np.ones((count, 1))
    for at, (problem, ranking) in searched.items():
        own = at, slice(len(ranking.rss))
        rss[own], size[own], exact[own] = ranking.rss, ranking.size, ranking.exact
        criterion[at], weight[at] = problem.criterion, ranking.weight
    scores = scoring.rank(
        rss=rss,
        exact=scoring.exact(exact),
        coefficients=size + regressors.intercept,
        n=regressors.factor.n,
        log_weight=regressors.factor.log_weight[:, None],
        criterion=criterion,
    )
    # Subsets that span the same columns differ only by rounding, and the search has put the plainest first.
    return scores._replace(weight=scores.weight * weight, best=(scores.delta < TIE).argmax(1))
