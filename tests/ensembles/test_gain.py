import numpy as np
import pandas as pd
import pytest

from circuit.agents.pst import ValueModel, latents
from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.gain import AROUND_STIMULUS, DELAY, FALLS, NO_SIGNAL, SLOPE_ONLY, gain_slopes, gain_test
from circuit.paradigms.problem_solving.gain_verdict import gain_verdict
from circuit.paradigms.problem_solving.plots import gain as report
from experiments._planted import behaviour, counted, planted_between
from experiments.impostors._gain_cells import Cells, value_cells
from experiments.impostors.gain import SHALLOWER, STRONG, circuit_test, planted_test, same_slope, subtract_mv
from tests.seeds import seeded


def slopes(counts, trials, mv=None):
    recording = counted(trials, {"value": counts}, "DLPFC")
    return gain_slopes(recording, latents(trials, ValueModel()) if mv is None else mv)


def test_noise_that_is_larger_in_repetition_makes_no_slope():
    trials = behaviour(1000, seeded(1))
    spread = np.where(trials["phase"] == "repetition", 3, 1)[:, None]
    noise = spread * np.random.default_rng(seeded(1)).normal(size=(1000, 500))
    each = slopes(50 + noise, trials).groupby("unit")["slope"].sum()
    assert abs(each.mean()) < 4.5 * each.sem()


def test_no_confound_makes_the_slope_fall():
    found = pd.DataFrame([same_slope(seeded(seed)) for seed in range(8)])
    # The kinds share a seed's trials. Their mean is 2.5% (SE 2 points), and 6 of 8 at 6% has a chance of 1e-6.
    assert found.to_numpy().mean() <= 0.15
    assert found.sum().max() <= 5


@pytest.mark.parametrize("name", SHALLOWER)
def test_a_slope_that_falls_for_another_reason_is_not_gain(name):
    outcomes = [planted_test(SHALLOWER[name], 2000, seeded(seed))["outcome"].item() for seed in range(5)]
    assert outcomes.count(FALLS) <= 3  # at 5%, 4 of 5 has a chance of 3e-5


def test_subtraction_in_the_circuit_is_not_gain():
    row = circuit_test(seeded(), rewire=subtract_mv).set_index("area").loc["DLPFC"]
    assert row["p_second_error"] < 0.05 < row["p_ratio"] <= row["p_gain"]  # both z are beyond 8


def test_the_weaker_verdict_names_the_rival():
    verdict = gain_verdict(
        planted_test(SHALLOWER["MV subtracted under an exponential"], 6000, seeded()).assign(
            outcome=SLOPE_ONLY, p_second_error=0.01, p_ratio=0.4
        )
    )
    assert (verdict.label, verdict.tone) == ("Slope falls only", "open")
    assert "subtracted before the cells' threshold" in verdict.text


def test_gain_is_found_in_cells_that_fall_with_q():
    cells = Cells(STRONG, response=lambda q, mv, trials: 22 - 2 * q * trials[["beta"]].to_numpy())
    assert planted_test(cells, 6000, seeded())["outcome"].item() == FALLS  # z is about 8


def test_strong_gain_is_found_with_the_fitted_mv():
    counts, trials = value_cells(Cells(STRONG), 3000, seeded())  # z is about 7
    table = gain_test([slopes(counts, trials, fit_session(trials, "pst").latents)])
    assert table["outcome"].item() == FALLS
    assert report.section(table).verdict.label == "Supported"


@pytest.mark.parametrize("change", [0, -0.5, 0.5])
def test_the_estimate_is_the_planted_change_whatever_the_curvature(change):
    trials = behaviour(3000, seeded())
    values = trials[[f"q_{unit % 4}" for unit in range(40)]].to_numpy()
    rates = np.sqrt(values) * (1 + change * trials[["mv"]].to_numpy())
    row = gain_test([slopes(np.random.default_rng(seeded()).normal(rates, 0.05), trials)]).iloc[0]
    assert row["change"] == pytest.approx(change, abs=0.05)  # the SE is 0.012
    assert change == 0 or (row["p"] <= 0.05) == (change < 0)


def test_short_sessions_pool_without_bias():
    sessions = [slopes(*value_cells(Cells(STRONG), 500, seeded(seed), units=6)) for seed in range(60)]
    pooled, long = gain_test(sessions).iloc[0], gain_test([slopes(*value_cells(Cells(STRONG), 6000, seeded()))]).iloc[0]
    assert (pooled["units"], pooled["sessions"], pooled["outcome"]) == (360, 60, FALLS)
    assert abs(pooled["change"] - long["change"]) < 1.2 * (pooled["high"] - pooled["low"])  # 4 SE of the difference


def test_omissions_lost_units_and_silent_units():
    counts, trials = value_cells(Cells(STRONG), 4000, seeded())
    counts[2500:, :20], counts[100:, 20], counts[:, 21] = np.nan, np.nan, 0
    rows = np.sort(np.append(np.arange(4000), np.arange(3, 4000, 40)))
    counts, trials = counts[rows], trials.iloc[rows].reset_index(drop=True)
    trials.loc[np.diff(rows, append=-1) == 0, ["choice", "reward"]] = [-1, 0]
    row = gain_test([slopes(counts, trials)]).iloc[0]
    assert (row["units"], row["outcome"]) == (83, FALLS)


def test_where_there_is_no_test_the_verdict_says_why():
    # A value signal is found by chance in 2.5%, and in all of three in 2e-5.
    tables = (planted_test(Cells(slope=0), 1000, seeded(seed)) for seed in range(3))
    untuned = next(table for table in tables if table["outcome"].item() == NO_SIGNAL)
    assert NO_SIGNAL in report.section(untuned).verdict.text
    for trials in (1, 100):
        short = gain_test([slopes(*value_cells(Cells(), trials, seeded()))])
        assert short.empty
        assert report.section(short).verdict.label == "Not tested"


def test_the_window_moves_to_the_stimulus_only_if_the_delay_has_no_value_signal():
    trials = behaviour(1500, seeded(), alpha_minus=1)
    rates = 5 + 4 * trials[["beta"]].to_numpy() * trials[[f"q_{unit % 4}" for unit in range(24)]].to_numpy()
    edges = [trials["stimulus_time"] + offset for offset in (-1, 0, 0.5)]
    for early, window in ((rates, DELAY), (0 * rates, AROUND_STIMULUS)):
        recording = planted_between(trials, edges, {("DLPFC", "value"): [early, rates]}, seeded())
        late = gain_slopes(recording, trials)
        if window == AROUND_STIMULUS:  # a delay whose estimates are all zero, so that it has no signal by chance
            late = pd.concat([late.assign(window=str(DELAY), slope=0.0), late])
        row = gain_test([late]).iloc[0]
        assert (row["window"], row["outcome"]) == (str(window), FALLS)  # z is about 7
