"""Saved models: versioned JSON that holds each group's summary. docs/model-format.md describes it."""

import os
from typing import Any, get_args

import numpy as np
import orjson

from aicfit.data.rows import moment
from aicfit.errors import AicfitError
from aicfit.options import MAX_DEGREE, Criterion
from aicfit.records import Model, Noise, NoiseKind
from aicfit.stats.criteria import Scoring
from aicfit.stats.degrees import Rules, fit_degrees
from aicfit.stats.polynomial import Summary, truncate

FORMAT, VERSION = "aicfit-model", 1
_COUNTS, _VECTORS = ("n", "distinct"), ("nodes", "scales", "effects")


def encode_model(model: Model) -> bytes:
    fits, rules = model.fits, model.fits.rules
    # A degree that was left out stays in the summary, so that reading the file leaves it out again.
    summary = truncate(fits.data, max(int((fits.top + fits.left_out).max()), 0))
    upper = np.triu_indices(summary.nodes.shape[1])
    fields = summary._replace(factor=summary.factor[:, *upper])._asdict()
    entries = zip(*(values.tolist() for values in fields.values()), strict=True)
    groups = [
        {
            "group": key if model.by else None,
            "degree": degree if degree >= 0 else None,
            "dropped": dropped,
            "summary": dict(zip(fields, entry, strict=True)),
        }
        for key, degree, dropped, entry in zip(
            model.keys, fits.degree.tolist(), model.dropped.tolist(), entries, strict=True
        )
    ]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "x": model.x,
        "y": model.y,
        "x_origin": model.x_origin,
        "by": model.by,
        "noise": model.noise._asdict(),
        "intercept": rules.intercept,
        "min_degree": rules.min_degree,
        "max_degree": rules.max_degree,
        "criterion": rules.scoring.criterion,
        "count_variance": rules.scoring.count_variance,
        "groups": groups,
    }
    return orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE | (0 if model.by else orjson.OPT_INDENT_2))


def read_model(path: str | os.PathLike[str]) -> Model:
    name, remedy = os.fspath(path), "Make it again with aicfit select FILE --save MODEL."
    try:
        with open(os.path.expanduser(name), "rb") as file:
            if not (start := file.read(4096).removeprefix(b"\xef\xbb\xbf")).lstrip().startswith(b"{"):
                raise AicfitError("This is not a saved model.", "Make one with aicfit select FILE --save MODEL.", name)
            document = orjson.loads(start + file.read())
    except OSError as error:
        raise AicfitError(f"The model cannot be opened: {error.strerror}.", "Check the path.", name) from None
    except orjson.JSONDecodeError as error:
        raise AicfitError(f"The model is damaged: {error.msg}.", remedy, f"{name}, line {error.lineno}") from None
    if document.get("format") != FORMAT:
        raise AicfitError("This is not a saved model.", "Make one with aicfit select FILE --save MODEL.", name)
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        message = f"The model has format version {version}, which is newer than this aicfit reads ({VERSION})."
        raise AicfitError(message, "Upgrade aicfit.", name)
    try:
        with np.errstate(all="raise", under="ignore"):
            return _decode(document, os.path.abspath(os.path.expanduser(name)))
    except KeyError as error:
        raise AicfitError(f"The model is damaged. {error} is missing.", remedy, name) from None
    except (TypeError, ValueError, LookupError, ArithmeticError) as error:
        cause = error.message if isinstance(error, AicfitError) else "Its parts do not fit together."
        raise AicfitError(f"The model is damaged. {cause}", remedy, name) from None


def _decode(document: dict[str, Any], path: str) -> Model:
    def field(holder: Any, key: str, *kinds: type | None) -> Any:
        _expect(any(holder[key] is None if kind is None else type(holder[key]) is kind for kind in kinds), key)
        return holder[key]

    _expect(field(document, "version", int) == VERSION, "version")
    _expect(document["criterion"] in get_args(Criterion), "criterion")
    saved, groups, by = (
        field(document, "noise", dict),
        field(document, "groups", list),
        field(document, "by", str, None),
    )
    noise = Noise(saved["kind"], field(saved, "column", str, None), field(saved, "sigma", float, int, None))
    _expect(noise.kind in get_args(NoiseKind) and (noise.kind == "sigma") == ((noise.sigma or 0) > 0), "noise")
    keys = tuple(field(group, "group", str) if by else "" for group in groups)
    _expect(0 < len(set(keys)) == len(keys), "groups")
    scoring = Scoring(document["criterion"], noise.known, field(document, "count_variance", bool))
    limits = field(document, "min_degree", int), field(document, "max_degree", int, None)
    fits = fit_degrees(_summary(groups), Rules(*limits, field(document, "intercept", bool), scoring))
    degree = np.array([-1 if group["degree"] is None else field(group, "degree", int) for group in groups])
    is_candidate = (degree >= 0) & ~np.isnan(fits.scores.rss[np.arange(len(degree)), degree])
    _expect(np.where(fits.degree < 0, (degree == -1) & bool(by), is_candidate).all(), "degree")
    origin = None if document["x_origin"] is None else moment(field(document, "x_origin", str), "x_origin")
    dropped = np.array([field(group, "dropped", int) for group in groups])
    x, y = field(document, "x", str), field(document, "y", str)
    return Model(x, y, origin, noise, by, keys, dropped, fits._replace(degree=degree), sources=(path,))


def _summary(groups: list[Any]) -> Summary:
    size = len(groups[0]["summary"]["nodes"])
    _expect(1 <= size <= MAX_DEGREE + 1, "nodes")
    upper, fields = np.triu_indices(size), {}
    for key in Summary._fields:
        values = np.array([group["summary"][key] for group in groups])
        shape = (size,) if key in _VECTORS else (len(upper[0]),) if key == "factor" else ()
        _expect(values.shape[1:] == shape and values.dtype.kind in ("i" if key in _COUNTS else "iuf"), key)
        _expect((abs(values) < (1e290 if key == "leftover" else 1e150)).all(), key)
        fields[key] = values if key in _COUNTS else values.astype(float)
    factor = np.zeros((len(groups), size, size))
    factor[:, *upper] = fields["factor"]
    summary = Summary(**{**fields, "factor": factor})
    ordered = (summary.leftover >= 0) & (summary.low <= summary.high) & (summary.distinct <= summary.n)
    used = np.arange(size) < summary.distinct[:, None]
    _expect(ordered.all() and (used == (factor.diagonal(0, 1, 2) > 0)).all() and summary.scales[used].all(), "summary")
    return summary


def _expect(holds: object, key: str) -> None:
    if not holds:
        raise AicfitError(f"'{key}' is not valid.")
