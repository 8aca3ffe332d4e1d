"""Prediction 2: DLPFC's value units are more spatially selective in repetition than in search."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from circuit.analysis.areas import above_chance
from circuit.analysis.classic import signed_rank_p, t_test_p
from circuit.analysis.ensemble import ensemble_test, side_by_side
from circuit.analysis.nulls import ALPHA
from circuit.analysis.units.coding import run_model
from circuit.analysis.units.design import CONTROLLED
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.windows import BEFORE_STIMULUS, PRE
from circuit.page.verdict import Verdict
from circuit.page.wording import p_text, signed
from circuit.paradigms.problem_solving.prediction_mv import in_area
from circuit.paradigms.problem_solving.selectivity import selectivity
from circuit.paradigms.problem_solving.selectivity_window import measured_rates

AREA = "DLPFC"
ALL, VALUE = "all units", "selective value units"
COLUMNS = ["unit", "area", "search", "repetition", "index", "expected", "value_unit", "selective", "window", "status"]
# Units that pass as value units by chance are cells of other kinds, whose selectivity may well rise. So value units
# must clearly exist, and be most of those that pass.
EXISTENCE_LEVEL, LEAST_SHARE = 0.01, 2 * ALPHA


class UnitSelectivity(NamedTuple):
    """One session's row per unit, and the null's draws by units: of the index, and of the test for value units."""

    table: pd.DataFrame
    index_draws: np.ndarray
    value_draws: np.ndarray

    def of_units(self, units: np.ndarray) -> Self:
        return type(self)(self.table.iloc[units], self.index_draws[:, units], self.value_draws[:, units])


class SelectivityPrediction(NamedTuple):
    """Each unit's selectivity, and the tests of each area's ensembles.

    Attributes
    ----------
    units
        A row per unit. `value_unit` is the controlled design's Q before feedback, and `selective` means a rate that
        differs between targets in either phase, in its `window`.
    tests
        A row per `area` and `ensemble`, as `ensemble_test` gives it, with the paper's two tests beside it.
        `above_chance` is false where the area has not clearly more value units than chance gives, and p is then NaN.
    measure
        "Hz", or "spikes" for counts that came with no times.
    """

    units: pd.DataFrame
    tests: pd.DataFrame
    measure: str

    def of_area(self, area: str = AREA) -> pd.DataFrame:
        """The tests of one area's ensembles that have units, indexed by `ensemble`."""
        return self.tests[in_area(self.tests, area) & (self.tests["n_units"] > 0)].set_index("ensemble")

    def rise_p(self, ensemble: str = VALUE) -> float:
        """The one-sided p for a rise in one of DLPFC's ensembles, or NaN if it has no test."""
        test = self.of_area().reindex([ensemble]).iloc[0]
        return test["p"] / 2 if test["mean"] > max(test["expected"], 0) else 1 - test["p"] / 2

    @property
    def evidence(self) -> str:
        """DLPFC's mean indices, in words."""
        tests = self.of_area()
        if tests.empty:
            reasons = self.units["status"][in_area(self.units, AREA)].unique()
            return f"No {AREA} unit has an index ({', '.join(reasons) or 'no unit has that area'})."
        tested = tests[tests["above_chance"]][::-1]
        parts = [
            f"{signed(test['mean'], '.2f')} in {'all ' * (name == ALL)}{test['n_units']} {name.removeprefix('all ')} "
            f"({p_text(test['p'])})"
            for name, test in tested.iterrows()
        ]
        absent = "" if VALUE in tested.index else f" {AREA} has no selective value units beyond chance."
        return f"The mean index is {' and '.join(parts)}.{absent}"

    @property
    def verdict(self) -> Verdict:
        """The prediction is about value units, so only they can support it."""
        if (tests := self.of_area()).empty:
            return Verdict("Not tested", self.evidence)
        if self.rise_p(VALUE) <= ALPHA / 2:
            return Verdict("Supported", f"{self.evidence} A rise alone does not show gain modulation.", "yes")
        if self.rise_p(ALL) <= ALPHA / 2:
            return Verdict("Rise in other units", f"{self.evidence} The paper predicts a rise in value units.")
        expected = signed(tests["expected"][tests["above_chance"]].iloc[-1], ".2f")
        return Verdict("Not supported", f"{self.evidence} Unchanged tuning would give {expected}.", "no")


def selectivity_prediction(sessions: Sequence[UnitSelectivity], measure: str) -> SelectivityPrediction:
    """Test the mean index of all of an area's units, and of its value units that are spatially selective."""
    tables, index_draws, value_draws = zip(*sessions, strict=True)
    units, rows = pd.concat(tables, ignore_index=True), []
    draws, value_noise = side_by_side(index_draws), side_by_side(value_draws)
    for area in sorted(units["area"].unique()):
        sets = ensembles(units, units["area"] == area)
        exist = {ALL: True, VALUE: _value_units_exist(units[sets[ALL]], value_noise[:, sets[ALL]])}
        for ensemble, members in sets.items():
            index = units["index"].to_numpy()[members]
            test = ensemble_test(index, draws[:, members], units[members])
            row = {"area": area, "ensemble": ensemble, **test._asdict(), **_papers_tests(index)}
            rows.append(row | {"p": test.p if exist[ensemble] else np.nan, "above_chance": exist[ensemble]})
    return SelectivityPrediction(units[[*COLUMNS, *units.columns.drop(COLUMNS)]], pd.DataFrame(rows), measure)


def ensembles(units: pd.DataFrame, among: pd.Series | np.ndarray) -> dict[str, np.ndarray]:
    """The two sets of units that the paper tests, as masks."""
    measured = units["index"].notna() & among
    return {ALL: measured.to_numpy(), VALUE: (measured & units["value_unit"] & units["selective"]).to_numpy()}


def unit_selectivity(session: UnitSession) -> UnitSelectivity:
    trials, size = session.recording.trials, len(session.units)
    if measured := measured_rates(session):
        table, draws = selectivity(measured.rates, trials, session.seed)
        table = table.assign(selective=measured.selective, window=measured.window)
    else:
        table, draws = selectivity(np.full((len(trials), size), np.nan), trials)
        table = table.assign(selective=False, window="", status=f"no {BEFORE_STIMULUS.align}")
    table["value_unit"], noise = False, np.zeros((1, size))
    if model := session.regressions.get((CONTROLLED, PRE)):
        tests, drawn = session.tested.get((CONTROLLED, PRE)) or run_model(
            session, model, session.counts(*model.windows), ["Q"]
        )
        table["value_unit"], noise = tests["significant"][tests["variable"] == "Q"].to_numpy(), drawn["Q"]
    return UnitSelectivity(pd.concat([session.units, table], axis=1), draws, noise)


def _value_units_exist(units: pd.DataFrame, noise: np.ndarray) -> bool:
    tests = units.rename(columns={"value_unit": "significant"})
    return bool(units["value_unit"].mean() >= LEAST_SHARE and above_chance(tests, noise) <= EXISTENCE_LEVEL)


def _papers_tests(index: np.ndarray) -> dict[str, float]:
    """Both compare the index with zero, and take the units as independent."""
    if len(index) < 2 or not np.ptp(index):
        return {"signed_rank_p": np.nan, "t_test_p": np.nan}
    return {"signed_rank_p": signed_rank_p(index), "t_test_p": t_test_p(index)}
