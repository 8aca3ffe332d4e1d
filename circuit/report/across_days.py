"""Each subject's parameters over its sessions, and how well they forecast the next one."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.intervals import Z
from circuit.analysis.behaviour.likelihood import Likelihood
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.behaviour.study import FitStudy
from circuit.analysis.behaviour.trials import by_subject, label
from circuit.analysis.finding import Finding
from circuit.analysis.nulls import ALPHA
from circuit.errors import InputError
from circuit.forks import forked_map
from circuit.page.verdict import Verdict
from circuit.page.wording import p_text, signed
from circuit.progress import progress_bar
from circuit.tasks import events

if TYPE_CHECKING:
    from circuit.page.document import Section

BASELINES = {"yesterday": "yesterday's fit alone", "all_earlier": "one fit to all earlier days"}
ENOUGH_SUBJECTS = 6  # for a signed-rank test over them to reach 5%


class Days(NamedTuple):
    """`Fit.days` and `Fit.forecasts` describe these."""

    days: pd.DataFrame
    forecasts: pd.DataFrame


class AcrossDays(Finding):
    name = "forecast"
    title = "From day to day"

    @staticmethod
    def check(study: FitStudy) -> None:
        if not any(events.starts(fit.trials).sum() > 1 for fit in _whole_subjects(study)):
            raise InputError(
                "No subject has two sessions, so there are no days to follow. Give the table a 'session' column, or "
                "give an animal the same 'subject' in all its files."
            )

    def compute(self) -> Days:
        subjects = _whole_subjects(self.study)
        with progress_bar("Following subjects", len(subjects), self.study.progress) as update:
            parts = forked_map(_subject, subjects, update)
        return Days(
            *(
                pd.concat([each for each in tables if len(each)], ignore_index=True)
                for tables in zip(*parts, strict=True)
            )
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.result._asdict()

    def verdict(self) -> Verdict:
        return forecast_verdict(self.result.forecasts)

    def section(self) -> "Section":
        from circuit.report.days import section

        days, forecasts = self.result
        return section(self.title, days, forecasts, forecast_tests(forecasts), self.verdict())


def forecast_tests(forecasts: pd.DataFrame) -> pd.DataFrame:
    """A row per baseline: what following gains on it, with a signed-rank test over subjects, or over days if few."""
    from circuit.analysis.classic import signed_rank_p

    rows, over_subjects = [], forecasts["subject"].nunique() >= ENOUGH_SUBJECTS
    for name, words in BASELINES.items():
        gain = forecasts["followed"] - forecasts[name]
        tested = gain.groupby(forecasts["subject"]).sum() if over_subjects else gain
        rows.append(
            {
                "baseline": words,
                "gain per 100 choices": 100 * gain.sum() / forecasts["n_trials"].sum(),
                "median gain per day": gain.median(),
                "share of days won": (gain > 0).mean(),
                "tested over": "subjects" if over_subjects else "days",
                "median tested": tested.median(),
                "p": signed_rank_p(tested.to_numpy()),
            }
        )
    return pd.DataFrame(rows)


def forecast_verdict(forecasts: pd.DataFrame) -> Verdict:
    if forecasts.empty:
        return Verdict("Not tested", "No later session has a free choice.")
    tests = forecast_tests(forecasts)
    gain, clear = tests["gain per 100 choices"], tests["p"] <= ALPHA
    parts = [
        f"{signed(each, '.2g')} on {name} ({p_text(p)})"
        for each, name, p in zip(gain, tests["baseline"], tests["p"], strict=True)
    ]
    text = f"In log-likelihood per 100 choices of the next session, following gains {' and '.join(parts)}."
    if (clear & (gain > 0) & (tests["median tested"] > 0)).all():
        return Verdict("Following forecasts best", text, "yes")
    worse = clear & (gain < 0) & (tests["median tested"] < 0)
    return Verdict("A baseline forecasts better", text, "no") if worse.any() else Verdict("No clear gain", text)


def _whole_subjects(study: FitStudy) -> list[SessionFit]:
    """Nothing is carried over: a first session has nothing to carry, and would differ from the rest for that alone."""
    subjects = [
        [study.sessions[place] for place in each]
        for each in by_subject([fit.trials for fit in study.sessions]).values()
    ]
    if any(fit.task.options != fits[0].task.options for fits in subjects for fit in fits):
        raise InputError("A subject's sessions differ in their number of options. Follow each number apart.")
    return [
        replace(fits[0], trials=pd.concat([fit.trials for fit in fits], ignore_index=True), carried={})
        for fits in subjects
    ]


def _subject(fit: SessionFit) -> Days:
    from circuit.analysis.behaviour.days import baselines, follow

    (choices,), starts = fit.likelihood.parts, np.flatnonzero(events.starts(fit.trials)).tolist()
    days = [choices.rows(*ends) for ends in pairwise([*starts, len(fit.trials)])]
    followed = follow([Likelihood([day], fit.free) for day in days], Z)
    names = pd.DataFrame(
        {"subject": label(fit.trials, "subject"), "session": fit.trials["session"].iloc[starts].to_numpy()}
    )
    names = names.assign(day=np.arange(len(days)) + 1, n_trials=[np.sum(day.scored >= 0) for day in days])
    parts = {"": followed.estimate, "_low": followed.low, "_high": followed.high}
    table = names.assign(
        **{f"{name}{end}": each[:, k] for end, each in parts.items() for k, name in enumerate(fit.free)}
    )
    forecasts = dict(
        zip(("followed", *BASELINES), (followed.forecast[1:], *baselines(choices, fit.free, starts)), strict=True)
    )
    scores = {
        name: [day.log_likelihoods(x).sum() for day, x in zip(days[1:], values, strict=True)]
        for name, values in forecasts.items()
    }
    return Days(table.assign(step=followed.step), names[1:].assign(**scores).query("n_trials > 0"))
