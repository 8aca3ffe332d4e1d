"""Prediction 2: DLPFC's spatial selectivity is higher in repetition than in search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.areas import above_chance
from circuit.analysis.coding import run_model
from circuit.analysis.designs import PRE
from circuit.analysis.ensemble import ensemble_test, side_by_side
from circuit.analysis.nulls import ALPHA
from circuit.analysis.prediction_mv import in_area
from circuit.analysis.selectivity import selectivity, spatially_selective
from circuit.analysis.sessions import CONTROLLED, Session
from circuit.analysis.windows import BEFORE_CHOICE, has_times

AREA = "DLPFC"
ALL, VALUE = "all units", "selective value units"
COLUMNS = ["unit", "area", "search", "repetition", "index", "expected", "value_unit", "selective", "status"]
NO_TIMES = "no choice_time"


class SelectivityPrediction(NamedTuple):
    """Each unit's selectivity, and the tests of each area's ensembles.

    Attributes
    ----------
    units
        A row per unit. `value_unit` is the controlled design's Q before feedback, and `selective` means a rate that
        differs between targets in either phase.
    tests
        A row per `area` and `ensemble`, as `ensemble_test` gives it, with the paper's two tests beside it.
        `above_chance` is false where the area has no more value units than chance gives, and p then exceeds 0.05.
    measure
        "Hz", or "spikes" for counts that came with no times.
    """

    units: pd.DataFrame
    tests: pd.DataFrame
    measure: str

    def of_area(self, area: str = AREA) -> pd.DataFrame:
        """The tests of one area's ensembles that have units, indexed by `ensemble`."""
        return self.tests[in_area(self.tests, area) & (self.tests["n_units"] > 0)].set_index("ensemble")


def selectivity_prediction(sessions: Sequence[Session]) -> SelectivityPrediction:
    """Test the mean index of all of an area's units, and of its value units that are spatially selective."""
    tables, index_draws, value_draws = zip(*map(_session_indices, sessions), strict=True)
    units, rows = pd.concat(tables, ignore_index=True), []
    draws, value_noise = side_by_side(index_draws), side_by_side(value_draws)
    for area in sorted(units["area"].unique()):
        sets = ensembles(units, units["area"] == area)
        candidates = units[sets[ALL]].rename(columns={"value_unit": "significant"})
        exist = {ALL: 0.0, VALUE: above_chance(candidates, value_noise[:, sets[ALL]])}
        for ensemble, members in sets.items():
            index = units["index"].to_numpy()[members]
            test = ensemble_test(index, draws[:, members], units["recording"].to_numpy()[members])
            # Units that pass as value units by chance were picked for noise that also moves their index.
            test = test._replace(p=np.maximum(test.p, exist[ensemble]))
            row = {"area": area, "ensemble": ensemble, **test._asdict(), **_papers_tests(index)}
            rows.append(row | {"above_chance": exist[ensemble] <= ALPHA})
    return SelectivityPrediction(
        units[[*COLUMNS, *units.columns.drop(COLUMNS)]], pd.DataFrame(rows), sessions[0].measure
    )


def ensembles(units: pd.DataFrame, among: pd.Series | np.ndarray) -> dict[str, np.ndarray]:
    """The two sets of units that the paper tests, as masks."""
    measured = units["index"].notna() & among
    return {ALL: measured.to_numpy(), VALUE: (measured & units["value_unit"] & units["selective"]).to_numpy()}


def _session_indices(session: Session) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    recording, size, seed = session.recording, len(session.units), session.seed
    timed = recording.counts is not None or has_times(recording, BEFORE_CHOICE)
    counts = session.counts(BEFORE_CHOICE)[:, 0] if timed else np.full((len(recording.trials), size), np.nan)
    table, draws = selectivity(counts / BEFORE_CHOICE.seconds(recording), recording.trials, seed)
    table["selective"], table["value_unit"] = spatially_selective(counts, recording.trials, seed), False
    noise = np.zeros((1, size))
    if model := session.models.get((CONTROLLED, PRE)):
        found = run_model(session, model, session.counts(*model.windows), ["Q"])
        table["value_unit"], noise = found.table["significant"], found.draws["Q"]
    return pd.concat([session.units, table if timed else table.assign(status=NO_TIMES)], axis=1), draws, noise


def _papers_tests(index: np.ndarray) -> dict[str, float]:
    """Both compare the index with zero, and take the units as independent."""
    from scipy.stats import ttest_1samp, wilcoxon

    if len(index) < 2 or not np.ptp(index):
        return {"signed_rank_p": np.nan, "t_test_p": np.nan}
    return {"signed_rank_p": wilcoxon(index).pvalue, "t_test_p": ttest_1samp(index, 0).pvalue}
