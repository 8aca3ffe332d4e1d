"""The stage that sets how cells differ, so that their firing is like that of a monkey's units.

A session takes minutes, and the search needs thousands of tries. So two sessions survey cells of all kinds, and a small
neural network learns from them how a cell's traits and inputs give its features. The search runs on that stand-in.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from circuit import Anatomy
from circuit.network.biophysical.fitted import Fitted
from experiments._features import AREAS, TRIALS, features, monkey
from experiments.calibrate_cells.drills import OnTrial, played
from experiments.calibrate_cells.solver import each, fresh_seeds

FITTED_ON = ("value", "mixed", "untuned", "local")
# For each trait, the mean and the standard deviation in the survey of the log of a cell's multiple.
SURVEY = {
    "tonic": (-0.22, 0.14),
    "C": (-0.95, 0.5),
    "noise": (0.03, 0.22),
    "reset_gap": (0.75, 0.4),
    "adaptation": (-0.3, 0.8),
    "flicker": (1.45, 0.35),
    "flicker_time": (-1.15, 0.5),
    "drift": (1.0, 0.5),
    "cue_response": (0.0, 0.55),
    "feedback_response": (0.7, 0.55),
    "reward_response": (1.3, 0.6),
}
# Each feature is learned as the log of itself plus this.
OFFSETS = {"rate": 1, "cv2": 0, "bursts": 0.2, "fano": 0, "drift": 0.5, "fast_autocorrelation": 0.2}
OFFSETS |= {"slow_autocorrelation": 0.1, "stimulus_modulation": 0.1, "feedback_modulation": 0.1, "reward_coding": 0.2}
WAVES = 3  # of each feature's rank, whose means and products describe a set of units
CAUTION = 0.04  # the cost of leaving the survey's middle


def variety(fitted: Fitted) -> pd.DataFrame:
    real, rng = monkey(), np.random.default_rng(0)
    # A spread of the other sign pairs the traits anew, so that each survey of each area has other cells.
    surveys = [
        {
            f"{area} variety": {trait: [mean, rng.choice([-1, 1]) * sd, 0] for trait, (mean, sd) in SURVEY.items()}
            for area in AREAS
        }
        for _ in range(2)
    ]
    seen = each(lambda job: survey(fitted, *job), zip(surveys, fresh_seeds(len(surveys)), strict=True))
    return search(fitted, real, *(pd.concat(parts) for parts in zip(*seen, strict=True)))


def survey(fitted: Fitted, varieties: Fitted, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each cell's traits and inputs, and its features. The value cells keep their traits, and so the task is played."""
    usual = _anatomy(fitted)

    def keep_values(anatomy: Anatomy) -> None:
        for pool in anatomy.find("value"):
            anatomy.pools[pool].own = usual.pools[pool].own

    recording = played(fitted | varieties, seed, TRIALS, "all", keep_values)
    keep_values(anatomy := _anatomy(fitted | varieties))
    found = (
        features(recording)
        .drop(columns="area")
        .join(recording.units[["area", "population", "true_option", "true_cell"]])
    )
    found = found.set_index(["area", "population", "true_option", "true_cell"])
    causes = pd.concat([_causes(anatomy, area) for area in AREAS])
    causes = causes[causes.index.isin(found.index.to_flat_index())]
    return causes, _logs(found.loc[causes.index])


def search(fitted: Fitted, real: pd.DataFrame, causes: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    learner = MLPRegressor(
        hidden_layer_sizes=(64, 64), activation="tanh", alpha=0.05, early_stopping=True, random_state=0
    )
    stand_in = TransformedTargetRegressor(make_pipeline(StandardScaler(), learner), transformer=StandardScaler())
    stand_in.fit(causes.to_numpy(), found.to_numpy())
    known = stand_in.predict(causes.to_numpy())
    # What is left is mostly the noise of the estimates, which is greater in slower cells.
    left = found.to_numpy() - known
    trend = np.polyfit(known[:, 0], np.log(np.abs(left) + 1e-3), 1)[0]
    left = np.random.default_rng(0).permutation(left / np.exp(known[:, :1] * trend))

    def predict(cells: pd.DataFrame) -> np.ndarray:
        means = stand_in.predict(cells.to_numpy())
        return means + left[: len(means)] * np.exp(means[:, :1] * trend)

    medians = {}
    for area in AREAS:
        wanted, name = _logs(real[real["area"] == area]).to_numpy(), f"{area} variety"
        fitted[name], expected = _best(fitted, area, wanted, predict)
        for units, logs in {"monkey": wanted, "expected": expected}.items():
            medians[f"{area}, {units}"] = np.exp(np.median(logs, axis=0)) - pd.Series(OFFSETS)
    return pd.DataFrame(medians).rename_axis("median")


def _best(fitted: Fitted, area: str, wanted: np.ndarray, predict: Callable) -> tuple[dict, np.ndarray]:
    middle = np.array([[mean, sd / 2, 0] for mean, sd in SURVEY.values()])
    reach = np.array([[sd, sd / 2, sd] for _, sd in SURVEY.values()])
    reach[0, 2] = 1e-6  # tonic has no slope on itself
    # A classifier sees only ranks. These run on past the monkey's units, so that the search feels a cell out there.
    knots = np.quantile(wanted, np.linspace(0.02, 0.98, 13), axis=0)
    knots = np.vstack([2 * knots[0] - knots[4], knots, 2 * knots[-1] - knots[-5]])

    def described(logs: np.ndarray) -> np.ndarray:
        ranks = np.transpose(
            [np.interp(*pair, np.linspace(0, np.pi, len(knots))) for pair in zip(logs.T, knots.T, strict=True)]
        )
        waves = np.hstack([np.ones((len(logs), 1)), *(np.cos(k * ranks) / k**0.5 for k in range(1, WAVES + 1))])
        return (waves.T @ waves)[np.triu_indices(waves.shape[1])] / len(logs)

    def as_variety(moves: np.ndarray) -> dict:
        return dict(zip(SURVEY, (middle + reach * moves.reshape(middle.shape)).tolist(), strict=True))

    def expected(moves: np.ndarray) -> np.ndarray:
        return predict(_causes(_anatomy(fitted | {f"{area} variety": as_variety(moves)}), area))

    goal = described(wanted)
    best = least_squares(
        lambda moves: np.append(described(expected(moves)) - goal, CAUTION * moves),
        np.full(middle.size, 0.1),
        bounds=(np.tile([-1.2, -1, -0.8], len(middle)), np.tile([1.2, 1.2, 0.8], len(middle))),
        diff_step=0.01,
        max_nfev=15,
    ).x
    return {trait: np.round(numbers, 3).tolist() for trait, numbers in as_variety(best).items()}, expected(best)


def _anatomy(fitted: Fitted) -> Anatomy:
    return OnTrial(fitted=fitted).wiring(level="biophysical")


def _causes(anatomy: Anatomy, area: str) -> pd.DataFrame:
    """A row per cell of the area."""
    rows, names = [], []
    for pool in (anatomy.pools[place] for name in FITTED_ON for place in anatomy.find(f"{area}.{name}")):
        groups = ("ready", "targets", "touch", "feedback", "reward", "change", "q_", "mv")
        inputs = [
            np.array(
                [np.zeros(pool.cells), *(each for key, each in pool.truth.items() if key.startswith(f"input_{name}"))]
            )
            * 1e9
            for name in groups
        ]
        own = pool.own | {"v_reset": -0.05 - pool.own["v_reset"]}
        columns = [np.log(each) for each in own.values()]
        columns += [np.arcsinh(each.sum(axis=0) / 3) for each in inputs] + [
            np.log1p(np.linalg.norm(each, axis=0)) for each in inputs
        ]
        columns += [
            np.full(pool.cells, kind) for kind in (area == AREAS[0], *(pool.population == name for name in FITTED_ON))
        ]
        rows.append(np.transpose(columns))
        names += [(area, pool.population, pool.option, cell) for cell in range(pool.cells)]
    return pd.DataFrame(np.vstack(rows), pd.Index(names, tupleize_cols=False))


def _logs(table: pd.DataFrame) -> pd.DataFrame:
    return np.log(table[[*OFFSETS]].add(OFFSETS).clip(lower=0.02))
