"""Each two-step unit's model-based and model-free index: the history regression, run on its firing at decision time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from circuit.analysis.areas import proportions
from circuit.analysis.behaviour.history import LAGS, history_design, index_weights
from circuit.analysis.designs import Design
from circuit.analysis.ensemble import ensemble_test, side_by_side
from circuit.analysis.ols import OK
from circuit.analysis.permutation import TREND_DEGREE
from circuit.analysis.regress import false_discovery, regress
from circuit.analysis.sessions import Session
from circuit.analysis.windows import BEFORE_CHOICE, has_times

INDICES = tuple(index_weights())


class UnitIndices(NamedTuple):
    """The indices, and the tests of each area's ensemble.

    Attributes
    ----------
    units
        A row per unit and `variable` (`model_based` or `model_free`), with its `index` (Hz; spikes for counts that came
        with no times), `t`, `p`, `p_fdr`, `significant` and `status`. A unit that prefers left has a negative index.
    shares
        A row per `variable` and `area`: the significant share, as `areas.proportions` gives it.
    tests
        A row per `area`: whether the mean of |t| for model-based minus |t| for model-free differs from what unrelated
        units would give, as `ensemble_test` gives it.
    measure
        "Hz" or "spikes".
    """

    units: pd.DataFrame
    shares: pd.DataFrame
    tests: pd.DataFrame
    measure: str


def index_design(trials: pd.DataFrame) -> Design:
    """The history regression, turned so that the two indices are coefficients and can be tested like any other.

    The coming choice is held fixed, or a cell that only codes the movement would inherit the rat's own indices.
    """
    history, weights = history_design(trials).to_numpy(), np.array(list(index_weights().values()))
    columns = pd.DataFrame(history @ np.linalg.pinv(weights), columns=INDICES)
    trends = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(trials)), TREND_DEGREE)[:, 1:]
    rewards = trials["reward"].shift(list(range(1, LAGS + 1))).fillna(0).to_numpy()
    controls = pd.DataFrame(np.hstack([history @ null_space(weights), rewards, trends])).add_prefix("control_")
    choice = trials["choice"].to_numpy()
    columns = columns.join(controls).assign(choice=np.where(choice < 0, np.nan, choice))
    return Design(columns, {name: [name] for name in INDICES})


def unit_indices(sessions: Sequence[Session]) -> UnitIndices:
    """Regress firing in the 500 ms before the choice on five trials of history, in each session, and pool the tests."""
    tables, drawn = zip(*map(_session_indices, sessions), strict=True)
    units = pd.concat(tables, ignore_index=True)
    units["p_fdr"] = units.groupby("variable")["p"].transform(false_discovery)
    planning, habit = rows = [units[units["variable"] == name].reset_index(drop=True) for name in INDICES]
    draws = [side_by_side([each[name] for each in drawn]) for name in INDICES]
    shares = pd.concat(dict(zip(INDICES, map(proportions, rows, draws), strict=True)), names=["variable"])

    # An index's sign is only the unit's preferred side. The null's statistics are squares of t.
    excess = (planning["t"].abs() - habit["t"].abs()).where((planning["status"] == OK) & (habit["status"] == OK))
    by_chance, recording = np.sqrt(draws[0]) - np.sqrt(draws[1]), planning["recording"].to_numpy()
    tests = [
        {"area": area} | ensemble_test(excess.to_numpy()[own], by_chance[:, own], recording[own])._asdict()
        for area, own in planning.groupby("area").indices.items()
    ]
    return UnitIndices(units, shares.reset_index(0).reset_index(drop=True), pd.DataFrame(tests), sessions[0].measure)


def _session_indices(session: Session) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    recording, design = session.recording, index_design(session.recording.trials)
    timed = recording.counts is not None or has_times(recording, BEFORE_CHOICE)
    counts = BEFORE_CHOICE.count(recording) if timed else np.full((len(recording.trials), len(session.units)), np.nan)
    rates = counts / BEFORE_CHOICE.seconds(recording)
    others = [index_design(trials).columns for trials, _ in session.borrowed]
    table, draws = regress(rates, *design, null=session.null.name, others=others, seed=session.seed)
    table["p_shuffle"] = regress(rates, *design, null="shuffle", seed=session.seed).table["p"]
    kept = table.rename(columns={"coefficient": "index"})[["variable", "index", "t", "p", "significant", "p_shuffle"]]
    kept["status"] = table["status"] if timed else f"no {BEFORE_CHOICE.align}"
    return pd.concat([session.units.iloc[table["unit"]].reset_index(drop=True), kept], axis=1), draws
