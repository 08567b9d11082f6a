"""A model as a file."""

import msgspec
import numpy as np

from aicfit.api.saved.schema import FORMAT, SavedGroup, SavedModel, SavedNoise, SavedSummary
from aicfit.models.families.polynomials import Degrees
from aicfit.models.model import Model
from aicfit.numerics.polynomial import Summary, truncate


def encode_model(model: Model[Degrees]) -> bytes:
    subject, comparison = model.subject, model.comparison
    options, noise = comparison.family.options, comparison.noise
    # A degree that was left out stays in the summary, so that reading the file leaves it out again.
    highest = int((comparison.range.top + comparison.range.left_out).max(initial=0))
    summaries = _saved_summaries(truncate(comparison.summary, highest))
    groups = zip(subject.keys, comparison.chosen_degrees(), subject.dropped.tolist(), summaries, strict=True)
    saved = SavedModel(
        format=FORMAT,
        version=1,
        x=subject.x,
        y=subject.y,
        x_origin=subject.x_origin,
        by=subject.by,
        noise=SavedNoise(kind=noise.kind, column=noise.column, sigma=getattr(noise, "sigma", None)),
        intercept=options.intercept,
        min_degree=options.min_degree,
        max_degree=options.max_degree,
        criterion=options.criterion,
        count_variance=options.count_variance,
        groups=[
            SavedGroup(group=key if subject.by else None, degree=degree, dropped=dropped, summary=summary)
            for key, degree, dropped, summary in groups
        ],
    )
    text = msgspec.json.encode(saved)
    return (text if subject.by else msgspec.json.format(text)) + b"\n"


def _saved_summaries(summary: Summary) -> list[SavedSummary]:
    columns = {
        "n": summary.n,
        "log_weight": summary.log_weight,
        "low": summary.low,
        "high": summary.high,
        "distinct": summary.distinct,
        "nodes": summary.nodes,
        "scales": summary.scales,
        "factor": summary.factor[:, *np.triu_indices(summary.nodes.shape[1])],
        "shift": summary.shift,
        "effects": summary.effects,
        "leftover": summary.leftover,
    }
    by_group = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [SavedSummary(**dict(zip(columns, values, strict=True))) for values in by_group]
