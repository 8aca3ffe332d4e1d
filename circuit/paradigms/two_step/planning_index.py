"""Whether the rats plan: the history regression of each fit, beside that of its fitted model."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.verdicts import clear_margin
from circuit.analysis.finding import Finding
from circuit.page.verdict import Verdict
from circuit.paradigms.two_step.history import History, history_regression

if TYPE_CHECKING:
    from circuit.page.document import Section

SIMULATED_TRIALS = 30_000


class Histories(NamedTuple):
    """`Fit.indices` and `Fit.history` describe these."""

    indices: pd.DataFrame
    history: pd.DataFrame


class Planning(Finding):
    def compute(self) -> Histories:
        study = self.study
        found = {
            fit: {
                "data": history_regression(fit.trials),
                "all_trials": history_regression(fit.trials, all_trials=True),
                "simulated": history_regression(
                    fit.resimulate(1, np.random.default_rng(study.seed), SIMULATED_TRIALS)[0]
                ),
            }
            for fit in study.sessions
        }
        return Histories(
            study.stack("Indices", lambda fit: _indices(found[fit])),
            study.stack(
                "Indices", lambda fit: pd.concat(each.weights.assign(source=name) for name, each in found[fit].items())
            ),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.result._asdict()

    def verdict(self) -> Verdict:
        return planning_verdict(self.result.indices)

    def section(self) -> "Section":
        from circuit.paradigms.two_step.plots.history import section

        return section(self.result.indices, self.result.history, self.verdict())


def _indices(histories: dict[str, History]) -> dict[str, Any]:
    return {
        name if source == "data" else f"{name}_{source}": value
        for source, history in histories.items()
        for name, value in (history.indices | {"status": history.status}).items()
    }


def planning_verdict(indices: pd.DataFrame) -> Verdict:
    """Planning needs a model-based index above zero, and above the model-free one.

    A model-free learner has a model-based index above zero too. Both must hold in most subjects alone, or in a t test
    over subjects.
    """
    z = pd.DataFrame({name: indices[name] / indices[f"{name}_se"] for name in ("model_based", "difference")}).dropna()
    if z.empty:
        return Verdict("Not tested", f"No subject has indices: {', '.join(indices['status'].unique())}.")
    alone = (z > clear_margin(np.inf)).all(axis=1).sum()
    together = len(z) > 1 and (z.mean() > clear_margin(len(z) - 1) * z.sem()).all()
    text = f"The model-based index is clearly above zero and above the model-free one in {alone} of {len(indices)} "
    text += (
        f"subjects, and a t test over them {'shows' if together else 'does not show'} it."
        if len(z) > 1
        else "subjects."
    )
    return Verdict("Planning", text, "yes") if together or alone > len(indices) / 2 else Verdict("Not shown", text)
