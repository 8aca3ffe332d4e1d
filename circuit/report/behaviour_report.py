"""The report of `fit`."""

import pandas as pd

from circuit.analysis.behaviour.comparison import FOLDS
from circuit.analysis.behaviour.study import FitStudy
from circuit.analysis.behaviour.trials import label
from circuit.analysis.behaviour.verdicts import comparison_totals
from circuit.page.document import Section
from circuit.page.style import figure, grid
from circuit.report.behaviour import plot_session, session_caption
from circuit.report.behaviour_fits import plot_changes, plot_comparison, plot_parameter


def lead(study: FitStudy) -> str:
    definition, count = study.sessions[0].definition, len(study.sessions)
    omitted = sum(int((fit.trials["choice"] < 0).sum()) for fit in study.sessions)
    held = ", ".join(f"{name} = {value}" for name, value in definition.held.items())
    return (
        f"The model “{definition.name}” was fitted to {count} {study.keys[-1]}{'s' * (count > 1)} "
        f"of the {study.plan.task.called}, on {study.estimates['n_trials'].sum():,} free choices."
        + (f" Trials with no choice, {omitted:,} in all, are left out." if omitted else "")
        + (f" It holds {held}." if held else "")
    )


def sections(study: FitStudy) -> list[Section]:
    found = [_changes(study)] if study.condition else []
    found += [*(each.section() for each in study.findings.values()), _parameters(study)]
    found += [_comparison(study)] if study.rivals else []
    found += [_behaviour(study), Section("All intervals", tables={"95% intervals": study.intervals}, collapsed=True)]
    return found + ([Section("How the files were read", list(study.notes), collapsed=True)] if study.notes else [])


def _remarks(study: FitStudy, part: str) -> list[str]:
    names, carried = [each.name for each in study.rivals], any(fit.carried for fit in study.sessions)
    remark = study.plan.remarks(study.sessions[0].definition, names, carried).get(part)
    return [remark] if remark else []


def _parameters(study: FitStudy) -> Section:
    table, free = study.estimates.drop(columns="model"), study.free
    flagged = study.fits.loc[study.fits["warnings"] != "", [*study.keys, "warnings"]]
    text = [
        f"The normalised likelihood averages {table['normalised_likelihood'].mean():.3f}, where chance is "
        f"{1 / study.plan.task.options:.2g}, and the model predicts {table['predicted'].mean():.0%} of choices. "
        "Bars are 95% profile-likelihood intervals. Grey marks a parameter that the data do not constrain: its "
        "interval spans over half of its range, or has no end. Such an estimate says little."
    ]
    text += _remarks(study, "parameters")
    tables = {"Estimates": table[[*study.keys, *free]], "Quality of fit": table.drop(columns=list(free))}
    tables |= {"Parameters on a bound or unconstrained": flagged} if len(flagged) else {}
    canvas = grid(free, lambda name, ax: plot_parameter(study.intervals, name, ax))
    return Section("Parameters", text, {"parameters": canvas}, tables)


def _comparison(study: FitStudy) -> Section:
    rows, totals = study.comparison, comparison_totals(study.comparison)
    best = rows.loc[rows.groupby(study.keys, dropna=False)["bic"].idxmin(), "model"].value_counts()
    table = pd.DataFrame(
        {
            "parameters": rows.groupby("model", sort=False)["n_parameters"].max(),
            "Δ BIC": totals["delta_bic"],
            "best by BIC in": best.reindex(totals.index, fill_value=0),
            "Δ held-out log-likelihood": totals["delta_cv"],
            "SE": totals["delta_cv_se"],
            "standing": totals["standing"],
        }
    )
    text = [
        f"Each model is fitted in {FOLDS} folds, and scored on the {study.plan.held_out} "
        "that were held out. Differences are from the fitted model, summed over fits; a lower BIC is better. A model "
        "is worse where its held-out difference is below zero by about two standard errors. To be better it must be "
        "above zero by more, to allow for the number of models, and must also fit all the trials more closely."
    ]
    text += _remarks(study, "comparison")
    canvas = grid([study.comparison], plot_comparison)
    canvas.set_size_inches(8, 1.2 + 0.35 * len(table))
    return Section(
        "Model comparison", text, {"comparison": canvas}, {"Summed over fits": table}, study.verdicts["comparison"]
    )


def _changes(study: FitStudy) -> Section:
    changes, free = study.changes, list(study.changes["parameter"].unique())
    text = [
        f"Each subject is fitted in {changes['baseline'].iloc[0]} and in each other value of {study.condition}. Grey "
        "dots are subjects, and bars are 95% intervals of the mean. The paired t test is over subjects, and holm_p "
        "allows for all the rows. A change must also pass a score test (score_p), which a condition with few trials "
        "does not bias. Where an agent has no clear weight in a condition, its learning rate is shared."
    ]
    if (changes["test"] == "likelihood ratio").any():
        text.append(
            "A row with one subject has a likelihood-ratio test. It allows for the variation between that subject's "
            "sessions or blocks, where a condition has several, and says nothing about other animals."
        )
    return Section(
        "Changes between conditions",
        text,
        {"changes": grid(free, lambda name, ax: plot_changes(study.subject_changes, changes, name, ax))},
        {"Mean change within subjects": changes.drop(columns="baseline")},
        study.verdicts["changes"],
    )


def _behaviour(study: FitStudy) -> Section:
    fit = study.sessions[0]
    canvas, (ax,) = figure(figsize=(10, 3.6))
    plot_session(fit, ax)
    name = f"Subject {label(fit.trials, 'subject')}, session {label(fit.trials, 'session')}."
    return Section("Behaviour", f"{name} {session_caption(fit)}", {"behaviour": canvas}, {"Measures": study.behaviour})
