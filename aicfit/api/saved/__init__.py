"""Saved models: versioned JSON that holds each group's summary. docs/model-format.md describes it."""

import os
from abc import ABC, abstractmethod
from typing import TypeAlias

from aicfit.api.keywords import Path
from aicfit.errors import AicfitError
from aicfit.models.comparison import CurveComparison
from aicfit.models.model import Model


class HasModel(ABC):
    @property
    @abstractmethod
    def model(self) -> Model[CurveComparison]: ...


Saved: TypeAlias = Path | HasModel
"""A saved model's path, or a result of `select`."""


def model_of(saved: Saved) -> Model[CurveComparison]:
    if isinstance(saved, HasModel):
        return saved.model
    if not isinstance(saved, str | os.PathLike):
        raise AicfitError(
            f"A {type(saved).__name__} is not a curve.", "Give a result of select, or a saved model's path."
        )
    from aicfit.api.saved.reading import read_model

    return read_model(os.fspath(saved))
