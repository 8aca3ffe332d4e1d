"""Prediction 1: ACC's MV units fire more after each search error, and less after the first reward."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.ensemble import ensemble_test, side_by_side
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import RANK_TOLERANCE, basis, residual, shared_trials
from circuit.analysis.units.coding import run_model
from circuit.analysis.units.design import CONTROLLED, Design
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import PRE
from circuit.forks import forked_map
from circuit.page.verdict import Verdict
from circuit.page.wording import p_text, signed
from circuit.paradigms.problem_solving.task import problem_numbers

AREA = "ACC"
ERROR, LATER, REWARD, SLOPE = "search error", "later error", "first reward", "slope on MV"
ORDINALS = ("1st error", "2nd error", "3rd error")
# The sign that each test must show. A cell that only remembers the last outcome does not rise again after a later
# error. A cell that was picked by chance may rise and fall for another reason, but has no slope on MV.
PREDICTED = {ORDINALS[0]: 1, LATER: 1, REWARD: -1, SLOPE: 1}
FEWEST_PROBLEMS = 8
BOOTSTRAPS = 400


class MVPrediction(NamedTuple):
    """The units that half of the problems label MV, and how they change on the other half.

    Attributes
    ----------
    units
        A row per ACC unit: its `p` and `coefficient` for MV on the labelling problems, whether it is `used`
        (rising with MV, at one-sided p ≤ 0.05), its mean change of rate after each kind of event, and its slope on MV
        in the controlled design.
    tests
        A row per `event`: the mean change over the used units, as `ensemble_test` gives it.
    measure
        "Hz", or "spikes" for counts that came with no times.
    """

    units: pd.DataFrame
    tests: pd.DataFrame
    measure: str

    @property
    def verdict(self) -> Verdict:
        units = self.units
        if not units["p"].notna().any():
            reason = f"{AREA} units with enough trials for a valid test of MV before feedback"
            return Verdict("Not tested", f"The recording has no {reason}.")
        if not units["used"].any() and units[LATER].notna().any():
            return Verdict("Not supported", f"None of {len(units)} {AREA} units rises with MV.", "no")
        tests = self.tests.set_index("event").loc[list(PREDICTED)]
        if tests["p"].isna().any():
            return Verdict("Not tested", "There are too few held-out problems with two errors and a first reward.")
        first, later, reward, slope = (
            f"{signed(test.mean, '.2g')} {self.measure} ({p_text(test.p)})" for test in tests.itertuples()
        )
        text = (
            f"{units['used'].sum()} of {len(units)} {AREA} units were picked for rising with MV. On held-out problems "
            f"they change by {first} after the first error, {later} after each later one, and {reward} after the "
            f"first reward. Their slope on MV is {slope}."
        )
        holds = (tests["mean"] * list(PREDICTED.values()) > 0) & (tests["p"] <= ALPHA)
        return Verdict("Supported", text, "yes") if holds.all() else Verdict("Not supported", text, "no")


def in_area(units: pd.DataFrame, area: str) -> np.ndarray:
    return (units["area"].astype(str).str.upper() == area.upper()).to_numpy(bool)


def mv_prediction(sessions: Sequence[UnitSession]) -> MVPrediction:
    """Label units on every other problem, and compare their rate in successive trials of the remaining problems."""
    events = (ERROR, REWARD, *ORDINALS, LATER, SLOPE)
    usable = [each for each in sessions if in_area(each.units, AREA).any() and (CONTROLLED, PRE) in each.regressions]
    parts = forked_map(_session_changes, usable)
    if not parts:
        none = pd.DataFrame(columns=["unit", "area", "p", "coefficient", "used", *events])
        return MVPrediction(none, pd.DataFrame(), sessions[0].measure)
    units = pd.concat([table for table, _ in parts], ignore_index=True)
    used = units["used"].to_numpy()
    tests = [
        ensemble_test(units[event].to_numpy()[used], side_by_side([each[event] for _, each in parts]), units[used])
        for event in events
    ]
    table = pd.DataFrame(tests, pd.Index(events, name="event")).drop(columns="expected").reset_index()
    return MVPrediction(units, table, sessions[0].measure)


def _session_changes(session: UnitSession) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    model, trials, local = session.regressions[CONTROLLED, PRE], session.recording.trials, in_area(session.units, AREA)
    counts, problem = session.counts(*model.windows)[:, :, local], problem_numbers(trials)
    held_out = problem % 2 == 1
    found = run_model(session, model, np.where(held_out[:, None, None], np.nan, counts), ["MV"]).table
    used = ((found["p"] <= 2 * ALPHA) & (found["coefficient"] > 0)).to_numpy()
    table = session.units[local].reset_index(drop=True).assign(**found[["p", "coefficient", "status"]], used=used)

    # Each trial's window comes before its feedback, so the next trial's shows what that feedback did.
    made = (trials["choice"] >= 0).to_numpy()
    rates = counts[made][:, found["preferred"], np.arange(len(found))] / model.windows[0].seconds(session.recording)
    trials, problem = trials[made], problem[made]
    changes = np.diff(rates, axis=0, append=np.nan)
    searching = held_out[made] & (trials["phase"] == "search").to_numpy() & (np.diff(problem, append=-1) == 0)
    paid, ordinal = trials["reward"].to_numpy() > 0, trials.groupby(problem).cumcount().to_numpy()
    events = {ERROR: searching & ~paid, REWARD: searching & paid}
    events |= {name: events[ERROR] & (ordinal == place) for place, name in enumerate(ORDINALS)}
    events[LATER] = events[ERROR] & (ordinal > 0)
    terms = {name: (changes[rows], problem[rows]) for name, rows in events.items()}
    tested, design = held_out[made], model.design
    slopes = _slope_terms(rates[tested], design._replace(columns=design.columns[made & held_out]))
    terms[SLOPE] = slopes, problem[tested]
    draws, rng = {}, np.random.default_rng(session.seed)
    for name, (values, problems) in terms.items():
        table[name], resampled = _mean_over_problems(values, problems, rng)
        draws[name] = resampled[:, used]
    return table, draws


def _slope_terms(rates: np.ndarray, design: Design) -> np.ndarray:
    """Trials by units: terms whose mean is the unit's least-squares slope on MV, and whose spread gives its error."""
    terms, columns = np.full(rates.shape, np.nan), design.columns.to_numpy()
    group = design.columns.columns.isin(design.groups["MV"])
    for rows, units in shared_trials(np.isfinite(rates)):
        if len(rows) > len(group):
            others = basis(columns[rows][:, ~group])
            own, left = residual(columns[rows][:, group], others), residual(rates[np.ix_(rows, units)], others)
            if (variance := own.var()) > RANK_TOLERANCE**2:
                slope = (own * left).mean(axis=0) / variance
                inflation = np.sqrt(len(rows) / (len(rows) - len(group)))  # residuals are smaller than the noise
                terms[np.ix_(rows, units)] = slope + inflation * own * (left - own * slope) / variance
    return terms


def _mean_over_problems(
    changes: np.ndarray, problem: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's mean, and its errors when whole problems are reweighted, for all units alike."""
    grouped = pd.DataFrame(changes, dtype=float).groupby(problem)
    sums, sizes = grouped.sum().to_numpy(), grouped.count().to_numpy()
    problems = (sizes > 0).sum(0)
    total = np.where(problems >= FEWEST_PROBLEMS, sizes.sum(0), np.nan)
    mean = sums.sum(0) / total
    signs = rng.choice([-1.0, 1.0], (BOOTSTRAPS // 2, len(sums)))
    errors = signs @ (sums - sizes * mean) / total * np.sqrt(problems / np.maximum(problems - 2, 1))
    return mean, np.vstack([errors, -errors])
