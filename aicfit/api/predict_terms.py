"""What is y for these rows, by a model from `variables`?"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from aicfit.api.answers import Answer, Answering
from aicfit.api.keywords import Data, PredictKeywords
from aicfit.api.new_rows import NewBatch, NewRows
from aicfit.api.validation import options_from
from aicfit.errors import Notice, require
from aicfit.models.families.regression.comparison import PredictorSets
from aicfit.models.families.regression.prediction import Predictions
from aicfit.models.model import NO_GROUP, Model
from aicfit.numerics.arrays import Flags
from aicfit.read.asked import Predictor
from aicfit.read.values.words import MISSING_LEVELS
from aicfit.wording import listed, option, quoted

MOST_UNSEEN = 1_000


class PredictingFromTerms(Answering):
    name = "predictions"

    def __init__(self, model: Model[PredictorSets], at: Data, keywords: PredictKeywords) -> None:
        options = options_from(keywords, PredictKeywords)
        for name in ("x", "slope"):
            require(not keywords.get(name), f"{option(name)} is for curves, and this model is from variables.")
        self._predictions = Predictions(model.comparison, options.level, options.average)
        self._terms = [model.comparison.regressors.terms[at] for at in self._predictions.terms]
        self._unseen: dict[str, None] = {}  # an ordered set
        columns = [Predictor(it.column, bool(it.levels), model.subject.units.get(it.column, "")) for it in self._terms]
        # A level such as NA is one here too, if the model has it.
        levels = {level for term in self._terms for level in term.levels} & set(MISSING_LEVELS)
        options = options._replace(not_na=(*options.not_na, *levels))
        offered = list(dict.fromkeys(term.column for term in model.comparison.regressors.terms))
        super().__init__(NewRows(model, "x", at, options, keywords, predictors=columns, offered=offered))

    def subject(self) -> str:
        source = listed([term.name for term in self._terms], 6) or "no predictor"
        how = "by the average of the models" if self.options.average else f"from {source}"
        return f"{self.model.subject.y} predicted {how}"

    def answer(self, batch: NewBatch) -> Answer:
        found, is_unseen, is_missing = self._predictions.at(batch.groups, batch.values, batch.given)
        self._note_unseen(batch, is_unseen)
        is_undefined = np.isnan(found.y) & ~is_missing & ~is_unseen.any(1) & (batch.groups != NO_GROUP)
        return Answer(
            {**found.columns(batch.observed)},
            unknown_noise=int(found.lacks_noise.sum()),
            undefined=int(is_undefined.sum()),
            missing=int(is_missing.sum()),
        )

    def _note_unseen(self, batch: NewBatch, is_unseen: Flags) -> None:
        names = {code: name for levels in batch.levels.values() for code, name in levels.items()}
        for at in np.flatnonzero(is_unseen.any(0)).tolist() if len(self._unseen) < MOST_UNSEEN else ():
            codes = dict.fromkeys(batch.values[is_unseen[:, at], at].tolist())
            self._unseen |= {f"{quoted(names[code])} in {quoted(self._terms[at].column)}": None for code in codes}

    def _notices(self, counts: Counter[str]) -> Iterator[Notice]:
        yield from super()._notices(counts)
        if self._unseen:
            yield Notice(
                "unseen_levels", f"The model never saw {listed(list(self._unseen), 8)}, so those rows have no answer."
            )
