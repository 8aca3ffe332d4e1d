"""One subject's change in each parameter, from a baseline to one other condition."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from circuit.analysis.behaviour.likelihood import Likelihood
from circuit.analysis.behaviour.optimise import climb, covariance, maximise, z_scores
from circuit.analysis.behaviour.session import SessionFit
from circuit.analysis.behaviour.stretches import degrees, dispersions, order_of, stretches

CLEAR_WEIGHT = 3  # standard errors from 0, below which an agent's learning rate cannot be measured


@dataclass(frozen=True)
class SubjectContrast:
    """`sessions` has each of the subject's fits, with the condition of each of its trials."""

    sessions: Sequence[tuple[SessionFit, np.ndarray]]
    base: str
    level: str

    @cached_property
    def free(self) -> list[str]:
        return self.sessions[0][0].free

    def rows(self) -> list[dict[str, Any]]:
        """Those of `conditions.subject_changes`."""
        from scipy.special import stdtr

        first, (likelihood, second) = np.arange(len(self.free)), self._joint(())
        best = maximise(likelihood)
        z = z_scores(best)
        clear = dict(zip(self.free, np.minimum(z[first], z[second]) > CLEAR_WEIGHT, strict=True))
        # With its rate free, an absent agent's weight is not near 0 but arbitrary.
        shared = [rate for rate, weight in likelihood.weight_of.items() if not clear.get(weight, True)]
        if shared:
            likelihood, second = self._joint(shared)
            best = maximise(likelihood)
        values, pulls = best.x[[first, second]], covariance(best)[second] - covariance(best)[first]
        runs = [stretches(fit.trials, found)[found == name] for fit, found, name in self._parts]
        count, widening = dispersions(likelihood, best, runs, pulls)
        order = order_of(np.concatenate([found for _, found in self.sessions]), self.base, self.level)
        rows = []
        for name, i, j, score in zip(self.free, first, second, self._scores(), strict=True):
            tested = dict.fromkeys(("change", "se", "p", "score"), np.nan)
            if name not in shared:
                starts = (np.where(first == i, value, values) for value in values[:, i])
                null = max(self._best_sharing([*shared, name], start) for start in starts)
                tested = {
                    "change": best.x[j] - best.x[i],
                    "se": math.sqrt(abs(pulls[i, j] - pulls[i, i]) * widening[i]),
                    "p": 2 * stdtr(degrees(count), -math.sqrt(2 * max(best.log_likelihood - null, 0) / widening[i])),
                    "score": score,
                }
            estimates = {"parameter": name, "in_baseline": best.x[i], "in_condition": best.x[j]}
            rows.append(estimates | tested | {"n_stretches": count, "order": order})
        return rows

    @cached_property
    def _parts(self) -> list[tuple[SessionFit, np.ndarray, str]]:
        return [(fit, found, name) for fit, found in self.sessions for name in (self.base, self.level) if name in found]

    def _joint(self, shared: Collection[str]) -> tuple[Likelihood, np.ndarray]:
        """Both conditions' likelihood, and where the second's parameters are in its vector."""
        names = self.free + [name for name in self.free if name not in shared]
        second = np.array([names.index(name, 0 if name in shared else len(self.free)) for name in self.free])
        slots = {self.base: np.arange(len(self.free)), self.level: second}
        parts = [
            replace(fit.likelihood.parts[0].only(found == name), slots=slots[name]) for fit, found, name in self._parts
        ]
        return Likelihood(parts, names), second

    def _best_sharing(self, shared: Collection[str], start: np.ndarray) -> float:
        likelihood, second = self._joint(shared)
        x = np.empty(len(likelihood.names))
        x[second], x[: len(self.free)] = start[1], start[0]
        return climb(likelihood, x).log_likelihood

    def _scores(self) -> np.ndarray:
        """In standard errors, how hard the conditions pull each parameter apart where one fit serves both.

        An estimate from few trials is biased, so a short condition seems to differ from a long one. This is not.
        """
        alike = self._joint(())[0].at(np.tile(maximise(self._joint(self.free)[0]).x, 2))
        trials = np.array(
            [sum((found == name).sum() for _, found in self.sessions) for name in (self.base, self.level)]
        )
        pulls = alike.gradient.reshape(2, -1) / trials[:, None]
        information = alike.information.diagonal().reshape(2, -1).sum(0)
        return (pulls[1] - pulls[0]) / np.sqrt(information / trials.prod() + 1e-12)
