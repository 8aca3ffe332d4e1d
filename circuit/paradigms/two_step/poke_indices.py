"""Each two-step unit's model-based and model-free index: the history regression, run on its firing at decision time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from circuit.analysis.areas import proportions
from circuit.analysis.ensemble import ensemble_test, side_by_side
from circuit.analysis.holm import holm
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import OK
from circuit.analysis.permutation import TREND_DEGREE
from circuit.analysis.regress import false_discovery, regress
from circuit.analysis.units.coding import shuffle_p
from circuit.analysis.units.design import Design
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import BEFORE_CHOICE, has_times
from circuit.forks import forked_map
from circuit.page.verdict import Verdict
from circuit.paradigms.two_step.history import LAGS, history_design, index_weights
from circuit.paradigms.two_step.index_sizes import Sizes, index_sizes
from circuit.paradigms.two_step.poke_design import memories

INDICES = tuple(index_weights())
OLD_RATE = 0.1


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
        A row per `area`: whether the mean of the model-based index squared less the model-free index squared differs
        from zero, as `ensemble_test` gives it. `index_sizes` says how noise is allowed for.
    measure
        "Hz" or "spikes".
    """

    units: pd.DataFrame
    shares: pd.DataFrame
    tests: pd.DataFrame
    measure: str

    @property
    def verdict(self) -> Verdict:
        """Whether the model-based index is the larger in some area."""
        tests = self.tests[self.tests["n_units"] > 0]
        if tests.empty:
            return Verdict("Not tested", f"No unit has both indices ({', '.join(self.units['status'].unique())}).")
        larger = tests["area"][(holm(tests["p"]) <= ALPHA) & (tests["mean"] > 0)]
        if larger.empty:
            return Verdict("Not shown", "In no area is the model-based index clearly the larger.")
        return Verdict("Supported", f"The model-based index is the larger in {', '.join(map(str, larger))}.", "yes")


def index_design(trials: pd.DataFrame) -> Design:
    """The history regression, turned so that the two indices are coefficients and can be tested like any other.

    The coming choice is held fixed, or a cell that only codes the movement would inherit the rat's own indices. So is
    what a slow model-free learner keeps from before the five trials, which the planner's terms would stand in for.
    """
    history, weights = history_design(trials).to_numpy(), np.array(list(index_weights().values()))
    columns = pd.DataFrame(history @ np.linalg.pinv(weights), columns=INDICES)
    trends = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(trials)), TREND_DEGREE)[:, 1:]
    rewards = trials["reward"].shift(list(range(1, LAGS + 1))).fillna(0).to_numpy()
    choice = trials["choice"].to_numpy()
    signed = np.where(choice < 0, np.nan, trials[["choice", "reward"]].to_numpy(float).T * 2 - 1)
    habit, _, left, right = memories(signed[0], signed[1], OLD_RATE)
    older = pd.DataFrame({"habit": habit, "model_free": right - left}).shift(LAGS, fill_value=0)
    controls = pd.DataFrame(np.hstack([history @ null_space(weights), rewards, trends, older])).add_prefix("control_")
    columns = columns.join(controls).assign(choice=np.where(choice < 0, np.nan, choice))
    return Design(columns, {name: [name] for name in INDICES})


def unit_indices(sessions: Sequence[UnitSession]) -> UnitIndices:
    """Regress firing in the 500 ms before the choice on five trials of history, in each session, and pool the tests."""
    tables, drawn, sizes = zip(*forked_map(_session_indices, sessions), strict=True)
    units = pd.concat(tables, ignore_index=True)
    units["p_fdr"] = units.groupby("variable")["p"].transform(false_discovery)
    rows = [units[units["variable"] == name].reset_index(drop=True) for name in INDICES]
    draws = [side_by_side([each[name] for each in drawn]) for name in INDICES]
    shares = pd.concat(dict(zip(INDICES, map(proportions, rows, draws), strict=True)), names=["variable"])

    difference, noise = map(np.hstack, zip(*sizes, strict=True))
    tests = [
        {"area": area} | ensemble_test(difference[own], noise[:, own], rows[0].iloc[own])._asdict()
        for area, own in rows[0].groupby("area").indices.items()
    ]
    return UnitIndices(units, shares.reset_index(0).reset_index(drop=True), pd.DataFrame(tests), sessions[0].measure)


def _session_indices(session: UnitSession) -> tuple[pd.DataFrame, dict[str, np.ndarray], Sizes]:
    recording, design = session.recording, index_design(session.recording.trials)
    timed = recording.counts is not None or has_times(recording, BEFORE_CHOICE)
    counts = BEFORE_CHOICE.count(recording) if timed else np.full((len(recording.trials), len(session.units)), np.nan)
    rates = counts / BEFORE_CHOICE.seconds(recording)
    others = [index_design(trials).columns for trials, _ in session.borrowed]
    table, draws = regress(rates, *design, null=session.null.name, others=others, seed=session.seed)
    table["p_shuffle"] = shuffle_p(session, rates, design, table)
    kept = table.rename(columns={"coefficient": "index"})[["variable", "index", "t", "p", "significant", "p_shuffle"]]
    kept["status"] = table["status"] if timed else f"no {BEFORE_CHOICE.align}"
    tested = (table["status"] == OK).groupby(table["unit"]).all().to_numpy()
    sizes = index_sizes(rates, design.columns.to_numpy(float), tested, session.seed)
    return pd.concat([session.units.iloc[table["unit"]].reset_index(drop=True), kept], axis=1), draws, sizes
