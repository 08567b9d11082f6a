"""Which predictors belong in this regression?"""

import keyword
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from aicfit.api.dataset import Data, Dataset, Values, is_name, request_for, summarise
from aicfit.api.degrees import scoring_of, undefined_aicc
from aicfit.api.results import Compared, candidates_of
from aicfit.errors import AicfitError, Notice, counted, listed, quoted
from aicfit.options import (
    MAX_PREDICTORS,
    MAX_SEARCHED_PREDICTORS,
    Criterion,
    Progress,
    Reading,
    Search,
    require,
    require_choice,
)
from aicfit.records import Chosen
from aicfit.stats.criteria import CRITERIA, Scoring, deciding_criterion, score
from aicfit.stats.curves import quality
from aicfit.stats.equation import linear_equation
from aicfit.stats.variables import Design, Regression, design_of, independent, regress
from aicfit.stats.variables import search as search_subsets

# With no fewer predictors than rows the full model fits exactly, which leaves the search little to prune by.
MAX_SEARCHED_ON_FEW_ROWS = 24
MAX_TOP = 10_000


@dataclass(frozen=True, repr=False)
class VariableSelection(Compared):
    """The sets of predictors that were compared, and the chosen one."""


def variables(
    data: Data = None,
    y: Values = None,
    *,
    x: Sequence[Values] | Values = None,
    search: Search = "nested",
    top: int = 10,
    criterion: Criterion = "auto",
    count_variance: bool = True,
    sigma: Values = None,
    weights: Values = None,
    intercept: bool = True,
    scheduler: Any = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> VariableSelection:
    """Compare regressions of y on the first 1, 2, ... predictors or, with `search="all"`, find the best subsets.

    `data` is a path, a list of paths or a data frame, in which `y` and the list `x` name columns; or it is a matrix
    with a column for each predictor, and `y` is an array. The options are those of `aicfit variables`.
    """
    require_choice("--search", search, Search)
    require(1 <= top <= MAX_TOP, f"--top must be from 1 to {MAX_TOP:,}.")
    if data is None and not isinstance(x, list | tuple):
        data, x = x, None
    most = MAX_SEARCHED_PREDICTORS if search == "all" else MAX_PREDICTORS
    is_one = is_name(x) or getattr(x, "dtype", np.dtype(object)).kind in "fiu"
    names = [] if x is None else [x] if is_one else list(x)
    request = request_for("variables", data, names, y, sigma, weights, None, reading, most)
    require(request.noise.kind not in ("1/x", "1/x^2"), "1/x weights need a single x.", "Give a column of weights.")
    scoring = scoring_of(criterion, request.noise.known, count_variance)
    found = summarise(request, None, None, intercept, False, scheduler, progress)
    if (n := int(found.summary.n[0])) < 2 + intercept:
        raise AicfitError(f"A regression needs {2 + intercept} complete rows, and there are {n}.", "", request.place)
    design = design_of(found.summary, intercept)
    predictors = _usable_predictors(design, found, search)
    most_terms = min(design.most_terms, len(predictors))
    deciding = deciding_criterion(scoring, found.summary.n, np.array([most_terms + intercept]))
    bic_terms = None
    if search == "nested":
        whole = regress(design, predictors[:most_terms])
        models = [predictors[:size] for size in range(1, most_terms + 1)]
        rss, exact = whole.rss[1:], whole.exact[1:] & (not scoring.known_noise)
    else:
        find = partial(_best_subsets, design, predictors, scoring, progress)
        models = find(int(deciding[0]), top)
        by_bic = models[0] if CRITERIA[deciding[0]] == "bic" else find(CRITERIA.index("bic"), 1)[0]
        bic_terms = tuple(found.x[at] for at in by_bic)
        fits = [regress(design, terms) for terms in models]
        rss, exact = np.array([it.rss[-1] for it in fits]), np.array([it.exact[-1] for it in fits])
        exact &= not scoring.known_noise
    rss = np.where(exact.cumsum() > exact, np.nan, rss)  # the candidates stop at the first exact fit
    sizes = np.array([len(terms) + intercept for terms in models])
    summary = found.summary
    scores, best = score(
        rss[None], sizes, (exact & ~np.isnan(rss))[None], summary.n, summary.log_weight, scoring, deciding
    )
    if best[0] < 0:
        raise undefined_aicc(n)
    labels = [(min(len(terms), 1), tuple(map(found.x.__getitem__, terms))) for terms in models]
    chosen = _chosen(design, models[best[0]], labels[best[0]], bool(exact[best[0]]), scoring.known_noise)
    return VariableSelection(
        search=search,
        x=found.x,
        y=found.y,
        n=n,
        dropped=int(found.dropped[0]),
        noise=found.noise,
        intercept=intercept,
        criterion=CRITERIA[deciding[0]],
        chosen=chosen,
        candidates=candidates_of(scores, 0, labels),
        notices=tuple(found.notices),
        bic_terms=bic_terms,
    )


def _usable_predictors(design: Design, found: Dataset, search: Search) -> list[int]:
    kept = independent(design, range(len(found.x)))
    require(bool(kept), "Every predictor is constant.", "Choose others with -x.")
    left_out = sorted(set(range(len(found.x))) - set(kept))
    constant = [at for at in left_out if not independent(design, [at])]
    dependent = [at for at in left_out if at not in constant]
    for code, some, reason in (
        ("constant_predictor", constant, "constant"),
        ("dependent_predictor", dependent, "linearly dependent on earlier predictors"),
    ):
        if some:
            names = listed([quoted(found.x[at]) for at in some], 100)
            found.notices.append(Notice(code, f"Left out {names}: {reason}."))
    if len(kept) > design.most_terms:
        message = f"Models have at most {counted(design.most_terms, 'predictor')}: {design.n} rows carry no more."
        found.notices.append(Notice("max_terms_lowered", message))
    if search == "all" and design.n - design.intercept <= len(kept) > MAX_SEARCHED_ON_FEW_ROWS:
        message = f"On {design.n} rows, --search all can take {MAX_SEARCHED_ON_FEW_ROWS} predictors, not {len(kept)}."
        raise AicfitError(message, "Choose fewer with -x, or add rows.")
    return kept


def _best_subsets(
    design: Design, predictors: list[int], scoring: Scoring, progress: Progress | None, criterion: int, top: int
) -> list[list[int]]:
    def report(examined: int) -> None:
        if progress:
            progress(f"Searching by {CRITERIA[criterion].upper()}: {examined:,} branches", None)

    subsets = search_subsets(design, predictors, scoring, criterion, top, report)
    if not subsets:
        raise undefined_aicc(design.n)
    return subsets


def _chosen(design: Design, terms: list[int], label: tuple[int, tuple[str, ...]], exact: bool, known: bool) -> Chosen:
    fit = regress(design, terms)
    df = design.n - len(terms) - design.intercept
    rmse, r_squared, noise_sd = map(
        float, quality(fit.rss[-1] * (not exact), fit.rss[0] * ~fit.exact[0], np.asarray(df), known)
    )
    equation = partial(_equation, design, terms, label[1], fit, rmse)
    return Chosen(*label, exact, rmse, r_squared, df, partial(fit.estimates, noise_sd), equation)


def _equation(design: Design, terms: list[int], names: Sequence[str], fit: Regression, rmse: float) -> str:
    # No row lies further from a column's mean than that column's whole spread.
    scale = np.sqrt(design.n / design.total_weight)
    sizes = np.append(1, abs(design.means[terms]) + design.spreads[terms] * scale)
    plain = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    spelled = names if plain else [f"x[{name!r}]" for name in names]
    return linear_equation(fit.coefficients, spelled, sizes, rmse * scale)
