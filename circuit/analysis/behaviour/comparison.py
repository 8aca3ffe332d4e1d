"""Model comparison, by BIC and by the likelihood of held-out choices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.optimise import search, starting_points
from circuit.analysis.behaviour.session import SessionFit

FOLDS = 5
FOLD_STARTS = 2


def compare_models(fit: SessionFit, others: Sequence[Model]) -> pd.DataFrame:
    """Fit other models to the same trials.

    Returns
    -------
    DataFrame
        A row per model: `n_parameters`, `log_likelihood`, `bic`, `cv_log_likelihood`, and the differences from
        `fit`'s own model, `delta_bic` (lower is better) and `delta_cv` (higher is better) with its `delta_cv_se`
        over the `n_groups` that were held out.
        The cross-validated columns are NaN where the trials hold a single group.
    """
    fits = [fit, *(replace(fit, definition=model) for model in others)]
    groups = held_out_groups(fit)
    held_out = np.array([cross_validate(each, groups) for each in fits])
    table = pd.DataFrame(
        {
            "model": [each.definition.name for each in fits],
            "n_parameters": [len(each.free) for each in fits],
            "log_likelihood": [each.best.log_likelihood for each in fits],
        }
    )
    bic = table["n_parameters"] * np.log(fit.summary["n_trials"]) - 2 * table["log_likelihood"]
    differences = held_out - held_out[0]
    count = differences.shape[1]
    return table.assign(
        bic=bic,
        delta_bic=bic - bic[0],
        cv_log_likelihood=held_out.sum(axis=1),
        delta_cv=differences.sum(axis=1),
        delta_cv_se=differences.std(axis=1, ddof=1) * np.sqrt(count) if count > 1 else np.nan,
        n_groups=count,
    )


def held_out_groups(fit: SessionFit) -> np.ndarray:
    """The trials that are held out together, numbered from 0. -1 is not scored."""
    groups = fit.plan.groups(fit.trials)
    scored = fit.likelihood.parts[0].scored >= 0
    numbered = np.full(len(groups), -1)
    numbered[scored] = np.unique(groups[scored], return_inverse=True)[1]
    return numbered


def cross_validate(fit: SessionFit, groups: np.ndarray) -> np.ndarray:
    """Each group's log-likelihood under parameters fitted without it. Its trials still teach the agent."""
    if groups.max() < 1:
        return np.array([np.nan])
    (choices,) = fit.likelihood.parts
    folds, held_out = groups % FOLDS, np.zeros(len(groups))
    # Fresh starts: one from the fit to all trials would carry the held-out choices with it.
    starts = starting_points(fit.likelihood, FOLD_STARTS)
    for fold in np.unique(folds[groups >= 0]):
        best = search(replace(fit.likelihood, parts=[choices.only(folds != fold)]), starts)
        held_out[folds == fold] = choices.log_likelihoods(best.x)[folds == fold]
    return np.bincount(groups[groups >= 0], held_out[groups >= 0])
