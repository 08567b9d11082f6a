"""The reports of `simulate degree` and `simulate risk`, each with a reading computed from its own numbers."""

import math

from aicfit.models.criteria import CRITERIA
from aicfit.models.simulation import DegreeRun, DegreeStudy, RiskStudy
from aicfit.report.document import BLANK, Column, Line, Part, Report, Table
from aicfit.wording import counted, listed


def degree_report(study: DegreeStudy) -> Report:
    true, trials = study.true_degree, study.runs[0].trials
    about = f"{counted(trials, 'trial')}, true degree {true} (*), noise {study.noise:g}, seed {study.seed}"
    parts: list[Part] = [Line(about, lead="Degrees picked:")]
    for run in study.runs:
        parts += [BLANK, Line("", lead=f"n = {run.n:,}"), _shares(run, true)]
    table = Table(_share_columns(study.runs[0]), more=[_share_columns(run) for run in study.runs[1:]])
    reading = _degree_reading(study)
    document: dict[str, object] = {
        "true_degree": true,
        "seed": study.seed,
        "runs": [run._asdict() for run in study.runs],
        "reading": reading,
    }
    return Report([*parts, BLANK, Line(reading)], table, lambda: document)


def _shares(run: DegreeRun, true: int) -> Table:
    return Table(_share_columns(run), marked=run.degrees.index(true) if true in run.degrees else None)


def _share_columns(run: DegreeRun) -> list[Column]:
    return [
        Column("n", None, [run.n] * len(run.degrees)),
        Column("degree", "degree", run.degrees, "d"),
        *(Column(key, name, run.picked[key], ".1%") for key, name in CRITERIA.items()),
    ]


def _degree_reading(study: DegreeStudy) -> str:
    true, runs = study.true_degree, sorted(study.runs, key=lambda run: run.n)
    right, last = range(true, true + 1), runs[-1]

    def found(criterion: str) -> str:
        return listed([f"{run.share(criterion, right):.1%} at n = {run.n:,}" for run in runs])

    sentences = [f"AIC finds degree {true} in {found('aic')}; BIC in {found('bic')}."]
    over = last.share("aic", range(true + 1, 99))
    under = last.share("aic", range(true))
    if true not in last.degrees:
        sentences = [f"Degree {true} was not among those tried, so no criterion could find it."]
    elif under > over:
        sentences.append(
            f"At n = {last.n:,} AIC picks a lower degree in {under:.1%}: these data do not show every term."
        )
    elif over:
        sentences.append(
            f"At n = {last.n:,} AIC picks a higher degree in {over:.1%}. More rows do not cure that: its penalty does "
            "not grow with n, as BIC's does. AIC aims at prediction, where a spare term costs little."
        )
    return " ".join(
        [*sentences, f"Each share has a standard error of at most {50 / math.sqrt(last.trials):.1f} points."]
    )


def risk_report(study: RiskStudy) -> Report:
    titles = ("m", "risk", "exact", "KL", "-ln L/n", "sd", "AIC/2n", "sd")
    table = Table(
        [
            Column(key, title, [row[at] for row in study.models], ".4f" if at else "d")
            for at, (key, title) in enumerate(zip(study.models[0]._fields, titles, strict=True))
        ],
        marked=min(study.models, key=lambda row: row.risk_exact).m - 1,
    )
    about = f"n = {study.n:,}, {counted(study.trials, 'trial')}, seed {study.seed}"
    reading = _risk_reading(study)
    document: dict[str, object] = {
        **{key: getattr(study, key) for key in ("n", "trials", "seed", "entropy")},
        "models": [row._asdict() for row in study.models],
        "reading": reading,
    }
    title = Line(about, lead="Risk of the first m predictors, in nats a row:")
    return Report([title, BLANK, table, BLANK, Line(reading)], table, lambda: document)


def _risk_reading(study: RiskStudy) -> str:
    last = study.models[-1]
    least = {key: min(study.models, key=lambda row: getattr(row, key)).m for key in last._fields}

    def gap(estimate: float) -> str:
        return f"{abs(last.risk_exact - estimate):.3f} {'below' if estimate < last.risk_exact else 'above'}"

    return (
        f"The risk is least at m = {least['risk_exact']} (*). On average -ln L/n is least at "
        f"m = {least['mean_neg_log_likelihood']}, and AIC/2n at m = {least['mean_aic']}. At m = {last.m}, -ln L/n is "
        f"{gap(last.mean_neg_log_likelihood)} the risk, because a model is scored on the rows that it was fitted to. "
        f"AIC/2n is {gap(last.mean_aic)} it, and that bias vanishes as n grows."
    )
