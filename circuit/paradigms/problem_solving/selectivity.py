"""Spatial selectivity in search and in repetition, and the null for its rise."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.ensemble import EnsembleTest, ensemble_test
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import OK, SILENT, TOO_SHORT, shared_trials
from circuit.analysis.regress import regress

PHASES = ("search", "repetition")
FEWEST_PER_TARGET = 3  # in each phase; a target with fewer is left out
SUBSAMPLES = 200
NULL_DRAWS, NULL_SUBSAMPLES = 100, 8


class Selectivity(NamedTuple):
    """A row per unit (`search`, `repetition`, `index`, `expected`, `status`), and null indices, draws by units."""

    table: pd.DataFrame
    draws: np.ndarray

    def test(self, units: np.ndarray | slice = slice(None)) -> EnsembleTest:
        """Whether the mean index of these units differs from what unchanged tuning would give."""
        return ensemble_test(self.table["index"].to_numpy()[units], self.draws[:, units])


def selectivity(rates: np.ndarray, trials: pd.DataFrame, seed: int = 0) -> Selectivity:
    """Each unit's selectivity for the chosen target in each phase, and the index of its change.

    Selectivity is the root of the summed squared differences between the targets' mean rates, and the index is
    (repetition - search) / (repetition + search). Both are averaged over subsamples in which each target has as many
    trials in one phase as in the other.

    Drift alone raises the index, because repetition's trials of one target come in runs. So the null gives each unit
    the same tuning in both phases and adds its own residuals, shifted across trials by the same amount for all units.

    Parameters
    ----------
    rates
        Trials by units, as rates or counts; NaN where a unit was not observed.
    trials
        With `choice` and `phase`.
    """
    rng = np.random.default_rng(seed)
    choice, phase = trials["choice"].to_numpy(), trials["phase"].to_numpy()
    cells = np.array(
        [[(phase == name) & (choice == target) for target in range(max(choice.max(), 1) + 1)] for name in PHASES]
    )
    turns = rng.random(NULL_DRAWS)
    values, draws = np.full((3, rates.shape[1]), np.nan), np.full((NULL_DRAWS, rates.shape[1]), np.nan)
    status = np.full(rates.shape[1], TOO_SHORT, object)
    for rows, units in shared_trials(~np.isnan(rates)):
        own = cells[:, cells[..., rows].sum(2).min(0) >= FEWEST_PER_TARGET]
        if own.shape[1] < 2:
            continue
        rows = rows[own[..., rows].any((0, 1))]
        varies = np.ptp(rates[np.ix_(rows, units)], axis=0) > 0
        status[units] = np.where(varies, OK, SILENT)
        units, own = units[varies], own[..., rows]
        observed, weights = rates[np.ix_(rows, units)].astype(float), _matched_weights(own, rng)
        values[:, units] = _norms_and_index(np.tensordot(weights, observed, 1))
        draws[:, units] = _null_indices(observed, own, weights, (turns * len(rows)).astype(int))
    table = pd.DataFrame(dict(zip((*PHASES, "index"), values, strict=True)))
    return Selectivity(table.assign(expected=draws.mean(0), status=status), draws)


def spatially_selective(rates: np.ndarray, trials: pd.DataFrame, seed: int = 0) -> np.ndarray:
    """Whether each unit's rate differs between targets in either phase, at 5% over the two tests."""
    choice, phase = trials["choice"].to_numpy(), trials["phase"].to_numpy()
    others = range(1, max(choice.max(), 1) + 1)
    groups = {name: [f"{name}_{target}" for target in others] for name in PHASES}
    columns = {f"{name}_{t}": (phase == name) & (choice == t) for name in PHASES for t in others}
    design = pd.DataFrame(columns).assign(phase=np.where(choice < 0, np.nan, phase == PHASES[1]))
    return regress(rates, design, groups, seed=seed).table.groupby("unit")["p"].min().to_numpy() <= ALPHA / len(PHASES)


def _matched_weights(cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Subsamples by phases by targets by trials: the weights that give each subsample's means."""
    weights = np.zeros((SUBSAMPLES, *cells.shape), np.float32)
    matched = cells.sum(2).min(0)
    for phase, target in np.ndindex(cells.shape[:2]):
        rows = np.tile(np.flatnonzero(cells[phase, target]), (SUBSAMPLES, 1))
        taken = rng.permuted(rows, axis=1)[:, : matched[target]]
        np.put_along_axis(weights[:, phase, target], taken, 1 / matched[target], axis=1)
    return weights


def _norms_and_index(means: np.ndarray) -> np.ndarray:
    """From subsamples by phases by targets by units: the two selectivities and the index, averaged over subsamples."""
    norms = means.shape[2] * means.std(2)  # equals the root of the summed squared pairwise differences
    search, repetition = norms[:, 0], norms[:, 1]
    index = (repetition - search) / np.maximum(repetition + search, 1e-12)
    return np.array([search.mean(0), repetition.mean(0), index.mean(0)])


def _null_indices(rates: np.ndarray, cells: np.ndarray, weights: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    averaging = (cells / cells.sum(2, keepdims=True)).astype(np.float32)
    shifted = np.concatenate([np.roll(averaging, shift, axis=2) for shift in shifts]).reshape(-1, len(rates))

    def by_chance(spread: np.ndarray, scaled: np.ndarray) -> np.ndarray:
        means = spread * (shifted @ scaled).reshape(len(shifts), *cells.shape[:2], rates.shape[1])
        return (_shared_tuning(means) ** 2).sum(-2)

    # Drift looks like tuning, and to take it for that would leave the null too little drift. So a unit is untuned
    # unless its tuning is beyond its own shifts', and even then that tuning is shrunk by what chance adds.
    means, *of_targets = _residuals(rates, cells)
    _, *of_phases = _residuals(rates, cells.max(1, keepdims=True))
    tuning = _shared_tuning(means)
    power = np.maximum((tuning**2).sum(0), 1e-12)
    tuned = power > np.quantile(by_chance(*of_phases), 1 - ALPHA / 2, axis=0)
    tuning *= tuned * np.sqrt(np.maximum(1 - by_chance(*of_targets).mean(0) / power, 0))
    spread, scaled = (np.where(tuned, *pair) for pair in zip(of_targets, of_phases, strict=True))

    batches = weights.reshape(-1, NULL_SUBSAMPLES * len(PHASES) * cells.shape[1], len(rates))
    noises = (np.roll(batches[draw % len(batches)], shift, axis=1) @ scaled for draw, shift in enumerate(shifts))
    shape = (NULL_SUBSAMPLES, *means.shape)
    return np.array([_norms_and_index(tuning + spread * noise.reshape(shape))[2] for noise in noises])


def _residuals(rates: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's mean and spread, and what the means leave of the rates, on one scale."""
    sizes = groups.sum(2, keepdims=True)
    means = groups @ rates / sizes
    left = rates - np.tensordot(groups, means, ((0, 1), (0, 1)))
    spread = np.sqrt(groups @ left**2 / (sizes - 1))
    scaled = left / np.maximum(np.tensordot(groups, spread, ((0, 1), (0, 1))), 1e-12)
    return means, spread, (scaled / np.maximum(scaled.std(0), 1e-12)).astype(np.float32)


def _shared_tuning(means: np.ndarray) -> np.ndarray:
    """From any number of draws, by phases by targets by units."""
    return (means - means.mean(-2, keepdims=True)).mean(-3)
