"""The quick cases of `experiments.impostors`, for labels and the two predictions."""

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.paradigms.problem_solving.control import control_verdict
from circuit.paradigms.problem_solving.labels import COUNT
from experiments._planted import behaviour, counted, model_cells
from experiments.impostors import pst_labels, pst_predictions
from experiments.impostors._pst_cells import animal, mean_counts
from tests.seeds import seeded


def shares(run, seeds, **sizes):
    """Each claim's mean over the seeds, for the impostors and for the true cases."""
    rows = [(*claim, float(share)) for seed in range(seeds) for claim, share in run(seeded(seed), **sizes).items()]
    table = pd.DataFrame(rows, columns=["verdict", "planted", "kind", "share"])
    means = table.groupby(["kind", "verdict", "planted"])["share"].mean()
    return means["impostor"], means["true case"]


def test_labels_go_to_the_cells_that_they_name():
    false, true = shares(pst_labels.earned, 3, units=8)
    # A kind has 48 tests at 5%, and 14 of them pass with a chance under 1e-6. A label has 800 or more (SE 0.8 points).
    assert false.max() < 14 / 48
    assert false.groupby("verdict").mean().max() <= 0.085
    assert true["label Q"].min() >= 0.8
    assert true.mean() >= 0.7  # 93%, with an SE of 4 points


def test_cells_that_count_errors_but_do_not_fall_in_repetition_are_not_mv():
    table, rng = animal(1500, seeded(0) * 6)
    counts = {"chance": rng.poisson(3 * mean_counts(table, 8, rng)["chance of reward"])}
    tests = circuit.analyze(counted(table, counts, "ACC")).units.query("design == 'controlled' and variable == 'MV'")
    labels = tests["label"][tests["window"] == "pre_feedback"].str.split(", ")
    assert all(COUNT in label and "MV" not in label for label in labels)  # t is over 10


def test_prediction_1_needs_cells_that_follow_mv():
    false, true = shares(pst_predictions.prediction_1, 4, kinds=("last outcome", "falling with Q", "MV"))
    assert false.max() <= 0.5  # at 2.5%, 3 of 4 has a chance of 6e-5
    assert true.min() >= 0.75


def test_prediction_2_needs_value_units():
    false, true = shares(pst_predictions.prediction_2, 4)
    assert false.max() <= 0.75 and false.mean() <= 0.2  # each errs in 3% or less
    assert true["prediction 2: Supported"].item() == true["control: Rises without MV"].item() == 1
    assert true["prediction 2: Rise in other units"].item() >= 0.5


def test_unchanged_tuning_gives_no_index_whatever_the_reaction_times():
    tests = [pst_predictions.timed_tuning(seeded(seed), units=120) for seed in range(4)]
    for name in tests[0]:
        assert abs(np.mean([each[name].mean for each in tests])) < 0.03  # the SE is at most 0.008


def test_deeper_tuning_is_found_whenever_it_comes():
    for test in pst_predictions.timed_tuning(seeded(), trials=1500, units=48, deeper=2).values():
        assert test.mean == pytest.approx(1 / 3, abs=0.1) and test.p <= 0.05  # the SE is 0.02


def test_selectivity_is_not_tested_without_the_stimulus_time():
    recording = model_cells(behaviour(200, seeded()), units=2)
    recording.trials.pop("stimulus_time")
    prediction = circuit.analyze(recording).selectivity_prediction
    assert prediction.verdict.label == control_verdict(prediction).label == "Not tested"
    assert "no stimulus_time" in prediction.verdict.text
