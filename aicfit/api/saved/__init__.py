"""Saved models: versioned JSON that holds each group's summary. docs/model-format.md describes it."""

import os
from abc import ABC, abstractmethod
from typing import TypeAlias, cast

from aicfit.api.keywords import Path
from aicfit.errors import require
from aicfit.models.comparison import Comparison, CurveComparison
from aicfit.models.model import NO_GROUP, Model
from aicfit.wording import command, listed, option, quoted


class HasModel(ABC):
    @property
    @abstractmethod
    def model(self) -> Model[Comparison]: ...


Saved: TypeAlias = Path | HasModel
"""A saved model's path, or a result of `select`, `curves` or `variables`."""


def model_of(saved: Saved) -> Model[Comparison]:
    if isinstance(saved, HasModel):
        return saved.model
    hint = "Give a result of select, or a saved model's path."
    require(isinstance(saved, str | os.PathLike), f"A {type(saved).__name__} is not a model.", hint)
    from aicfit.api.saved.reading import read_model

    return read_model(os.fspath(saved))


def curve_of(saved: Saved) -> Model[CurveComparison]:
    model = model_of(saved)
    hint = f"It serves {command('predict')}. For a curve in one x, use {command('select')} or {command('curves')}."
    require(model.comparison.has_one_x, "This is a model from variables, and a curve is needed.", hint)
    return cast(Model[CurveComparison], model)


def group_of(model: Model[Comparison], key: str | None) -> int:
    """The one group that a user asks about. A model without groups needs no key."""
    subject, fitted = model.subject, model.comparison.fitted
    require(subject.by or key is None, f"{option('group')} needs a model that was saved with {option('by')}.")
    [group] = subject.groups_of(["" if key is None else str(key)]).tolist()
    keys = listed([quoted(key) for key, has_fit in zip(subject.keys, fitted, strict=True) if has_fit], 5, "or")
    require(group != NO_GROUP and fitted[group], "Choose a group that has a fit.", f"Give {option('group')} {keys}.")
    return group
