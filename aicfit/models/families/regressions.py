"""Linear regressions on sets of predictors: the first 1, 2, ... of them, or the best subsets."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from aicfit.errors import AicfitError, Notice, require
from aicfit.fold.batch import Batch
from aicfit.fold.groups import ByGroup, PerGroup
from aicfit.models.comparison import Comparison, Family, Label, undefined_aicc
from aicfit.models.criteria import BIC, CRITERIA, CRITERION_KEYS, Scoring
from aicfit.models.families.regression_fit import RegressionFit
from aicfit.models.noise import Noise
from aicfit.numerics import regression
from aicfit.numerics.arrays import Flags, Floats, Integers
from aicfit.numerics.design import design_of, independent, regress, search
from aicfit.numerics.regression import Factor
from aicfit.numerics.transform import IDENTITY
from aicfit.options import Options, Progress
from aicfit.read.dataset import Dataset
from aicfit.wording import counted, listed, option, plural, quoted

# With no fewer predictors than rows the full model fits exactly, which leaves the search little to prune by.
MAX_SEARCHED_ON_FEW_ROWS = 24


class Regressions(Family[ByGroup[Factor], Factor]):
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def reducer(self, noise: Noise) -> PerGroup[Factor]:
        return PerGroup(partial(_summarise, noise), regression.merge)

    def compare(self, summary: Factor, noise: Noise) -> "PredictorSets":
        options = self.dataset.options
        needed = 3 if options.intercept else 2
        if (n := int(summary.n[0])) < needed:
            raise AicfitError(f"A regression needs {needed} complete rows, and there are {n}.", "", self.dataset.name)
        names = [field.label for field in self.dataset.roles.x]
        kind = NestedModels if options.search == "nested" else BestSubsets
        sets = kind(summary, names, noise, options)
        sets.y_scale = self.dataset.roles.y.transform
        sets.scores = sets.scores.shifted(self.dataset.census.log_jacobian)
        return sets


class PredictorSets(Comparison):
    """The regressions of one group."""

    identity = "terms"
    has_one_x = False
    y_scale = IDENTITY

    def __init__(self, factor: Factor, names: Sequence[str], noise: Noise, options: Options) -> None:
        self.design = design_of(factor, options.intercept)
        self.names = names
        self.scoring = Scoring(noise, options.criterion, options.count_variance)
        self.usable = independent(self.design, range(len(names)))
        require(self.usable, "Every predictor is constant.", f"Choose others with {option('x')}.")
        n = self.design.n
        self.most_terms = min(max(n - 4, 2), n - 1 - options.intercept, len(self.usable))
        criterion = self.scoring.deciding(factor.n, np.array([self.most_terms + options.intercept]))

        self.sets, rss, within_rounding = self._fit_candidates(int(criterion[0]), options)
        scores = self.scoring.rank(
            rss=rss[None],
            exact=self.scoring.exact(within_rounding[None]),
            coefficients=np.array([len(terms) + options.intercept for terms in self.sets]),
            n=factor.n,
            log_weight=factor.log_weight[:, None],
            criterion=criterion,
        )
        if not scores.has_best[0]:
            raise undefined_aicc(n)
        super().__init__([self._label(terms) for terms in self.sets], self.scoring, scores, factor.n, options.intercept)

    @abstractmethod
    def _fit_candidates(self, criterion: int, options: Options) -> tuple[list[list[int]], Floats, Flags]:
        """The sets of predictors, with each one's RSS and whether that is mere rounding."""

    def fit(self, candidates: Integers) -> RegressionFit:
        candidate = candidates[0]
        terms = self.sets[candidate]
        label, exact = self.labels[candidate], self.scores.exact[:, candidate]
        return RegressionFit(self.design, terms, label, self.noise, exact, self.y_scale)

    def title(self, label: Label) -> str:
        return " + ".join(label.terms) or "The model with no predictor"

    def notices(self, group: int) -> list[Notice]:
        left_out = sorted(set(range(len(self.names))) - set(self.usable))
        constant = [at for at in left_out if not independent(self.design, [at])]
        dependent = sorted(set(left_out) - set(constant))
        notices = []
        if constant:
            notices.append(Notice("constant_predictor", f"Left out {self._listed(constant)}: constant."))
        if dependent:
            message = f"Left out {self._listed(dependent)}: linearly dependent on earlier predictors."
            notices.append(Notice("dependent_predictor", message))
        if len(self.usable) > self.most_terms:
            message = (
                f"Models have at most {counted(self.most_terms, 'predictor')}: {self.design.n} rows carry no more."
            )
            notices.append(Notice("max_terms_lowered", message))
        return notices

    def _label(self, terms: list[int]) -> Label:
        return Label(degree=1 if terms else 0, terms=tuple(self.names[at] for at in terms))

    def _listed(self, predictors: list[int]) -> str:
        return listed([quoted(self.names[at]) for at in predictors], 100)


class NestedModels(PredictorSets):
    is_nested = True

    def _fit_candidates(self, criterion: int, options: Options) -> tuple[list[list[int]], Floats, Flags]:
        largest = regress(self.design, self.usable[: self.most_terms])
        return [self.usable[:size] for size in range(1, self.most_terms + 1)], largest.rss[1:], largest.exact[1:]

    def title(self, label: Label) -> str:
        if len(label.terms) > 6:
            return f"The model with the first {len(label.terms)} predictors (to {label.terms[-1]})"
        return super().title(label)

    def name_rivals(self, labels: Sequence[Label]) -> str:
        return f"the {plural('model', len(labels))} up to {listed([label.terms[-1] for label in labels], 8)}"


class BestSubsets(PredictorSets):
    is_nested = False
    bic_terms: tuple[str, ...]

    def _fit_candidates(self, criterion: int, options: Options) -> tuple[list[list[int]], Floats, Flags]:
        if self.design.rank_limit <= len(self.usable) > MAX_SEARCHED_ON_FEW_ROWS:
            most = f"{option('search', 'all')} can take {MAX_SEARCHED_ON_FEW_ROWS} predictors"
            hint = f"Choose fewer with {option('x')}, or add rows."
            raise AicfitError(f"On {self.design.n} rows, {most}, not {len(self.usable)}.", hint)
        subsets = self._search(criterion, options.top, options.progress)
        by_bic = subsets if criterion == BIC else self._search(BIC, 1, options.progress)
        self.bic_terms = self._label(by_bic[0]).terms
        fits = [regress(self.design, terms) for terms in subsets]
        return subsets, np.array([fit.rss[-1] for fit in fits]), np.array([fit.exact[-1] for fit in fits])

    def name_rivals(self, labels: Sequence[Label]) -> str:
        return f"the next {len(labels)} listed" if len(labels) > 1 else "the next one"

    def remarks(self, group: int) -> list[str]:
        choice = " + ".join(self.bic_terms) or "no predictor"
        bic = "BIC agrees." if self.bic_terms == self.chosen(group).terms else f"BIC chooses {choice}."
        caution = "The best of many subsets looks better than it is: chance alone lets some in."
        return [f"{bic} {caution} Weights are over the {counted(int(self.scores.tried.sum()), 'model')} listed."]

    def further_results(self, group: int) -> dict[str, object]:
        return {"bic_terms": self.bic_terms, "weights_over": "listed models"}

    def _search(self, criterion: int, top: int, progress: Progress | None) -> list[list[int]]:
        scoring, n = self.scoring, np.asarray(self.design.n)

        def cost(rss: Floats, size: Integers) -> Floats:
            k = scoring.parameters(size + self.design.intercept)
            costs = scoring.criteria(scoring.noise.log_likelihood(rss, n, 0), k, n)[criterion]
            return np.where((size <= self.most_terms) & ~np.isnan(costs), costs, np.inf)

        def report(examined: int) -> None:
            if progress:
                progress(f"Searching by {CRITERIA[CRITERION_KEYS[criterion]]}: {examined:,} branches", None)

        if subsets := search(self.design, self.usable, cost, top, report):
            return subsets
        raise undefined_aicc(self.design.n)


def _summarise(noise: Noise, batch: Batch) -> Factor:
    return regression.summarise([*batch.rows.predictors, batch.rows.y], noise.whitening(batch).root_weight)
