from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from circuit.agents.pst import ValueModel, latents
from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.gain import AROUND_STIMULUS, DELAY, FALLS, NO_SIGNAL, gain_slopes, gain_test
from circuit.recording.recording import Recording
from circuit.report import gain as report
from experiments._gain_cells import Cells, value_cells
from experiments._planted import behaviour, planted
from experiments.gain_test import NO_GAIN, STRONG, calibrate


def slopes(counts, trials, mv=None):
    units = pd.DataFrame({"unit": range(counts.shape[1]), "area": "DLPFC"})
    recording = Recording(trials[["problem", "choice", "reward"]], units, counts=counts)
    return gain_slopes(recording, latents(trials, ValueModel()) if mv is None else mv)


def test_no_confound_passes_for_gain():
    rates = [calibrate(name, cells, 2000, 8)["rejects"] for name, cells in NO_GAIN.items()]
    assert np.mean(rates) <= 0.07
    assert max(rates) <= 0.25


def test_strong_gain_is_found_with_the_fitted_mv():
    counts, trials = value_cells(Cells(STRONG), 1000, 0)
    table = gain_test([slopes(counts, trials, fit_session(trials, "pst").latents)])
    assert table["outcome"].item() == FALLS
    assert report.section(table).verdict.label == "Supported"


@pytest.mark.parametrize("change", [0, -0.5, 0.5])
def test_the_estimate_is_the_planted_change_whatever_the_curvature(change):
    trials = behaviour(3000)
    values = trials[[f"q_{unit % 4}" for unit in range(40)]].to_numpy()
    rates = np.sqrt(values) * (1 + change * trials[["mv"]].to_numpy())
    row = gain_test([slopes(np.random.default_rng(0).normal(rates, 0.05), trials)]).iloc[0]
    assert row["change"] == pytest.approx(change, abs=0.03)
    assert change == 0 or (row["outcome"] == FALLS) == (change < 0)


def test_short_sessions_pool_without_bias():
    sessions = [slopes(*value_cells(Cells(STRONG), 500, seed, units=6)) for seed in range(30)]
    pooled, long = gain_test(sessions).iloc[0], gain_test([slopes(*value_cells(Cells(STRONG), 6000, 0))]).iloc[0]
    assert (pooled["units"], pooled["sessions"], pooled["outcome"]) == (180, 30, FALLS)
    assert pooled["low"] < long["change"] < pooled["high"]


def test_omissions_lost_units_and_silent_units():
    counts, trials = value_cells(Cells(STRONG), 1500, 0)
    counts[900:, :20], counts[100:, 20], counts[:, 21] = np.nan, np.nan, 0
    rows = np.sort(np.append(np.arange(1500), np.arange(3, 1500, 40)))
    counts, trials = counts[rows], trials.iloc[rows].reset_index(drop=True)
    trials.loc[np.diff(rows, append=-1) == 0, ["choice", "reward"]] = [-1, 0]
    row = gain_test([slopes(counts, trials)]).iloc[0]
    assert (row["units"], row["outcome"]) == (83, FALLS)


def test_where_there_is_no_test_the_verdict_says_why():
    untuned = gain_test([slopes(*value_cells(Cells(slope=0), 1000, 0))])
    assert untuned["outcome"].item() == NO_SIGNAL
    assert NO_SIGNAL in report.section(untuned).verdict.text
    for trials in (1, 100):
        short = gain_test([slopes(*value_cells(Cells(), trials, 0))])
        assert short.empty
        assert report.section(short).verdict.label == "Not tested"


def test_the_window_moves_to_the_stimulus_only_if_the_delay_has_no_value_signal():
    trials = behaviour(800, alpha_minus=1)
    rates = 5 + 4 * trials[["beta"]].to_numpy() * trials[[f"q_{unit % 4}" for unit in range(24)]].to_numpy()
    tonic = planted(trials, {("DLPFC", "value"): rates})
    flat = planted(trials, {("DLPFC", "value"): 0 * rates + 5})
    edges = trials[["start_time", "stimulus_time"]].to_numpy().ravel()
    late = [np.union1d(a[edges.searchsorted(a) % 2 == 0], b) for a, b in zip(tonic.spikes, flat.spikes, strict=True)]
    for recording, window in ((tonic, DELAY), (replace(tonic, spikes=tuple(late)), AROUND_STIMULUS)):
        row = gain_test([gain_slopes(recording, trials)]).iloc[0]
        assert (row["window"], row["outcome"]) == (str(window), FALLS)
