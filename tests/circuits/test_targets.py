"""The problem-solving task with other counts of targets, and with uncertain reward."""

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.paradigms.problem_solving.selectivity import selectivity
from experiments._planted import drift, planted
from experiments._scores import NO_UNITS
from experiments.impostors._pst_cells import animal
from tests.seeds import seeded


def played(trials, **settings):
    return circuit.simulate(level="equations", trials=trials, seed=seeded(), set=settings)


@pytest.mark.parametrize("targets", [2, 6, 8])
def test_a_perfect_searcher_tries_half_of_the_targets(targets):
    trials = played(20_000, targets=targets, alpha=1, omega1=1000).trials
    assert set(trials["target"]) == set(range(targets))
    measures = circuit.ProblemSolvingTask(targets=targets).summarise(trials)
    assert measures["search_length"] == pytest.approx((targets + 1) / 2, rel=0.045)  # SE 1%


def test_the_right_target_pays_with_its_probability_and_counts_as_right_all_the_same():
    trials = played(20_000, reward_probability=0.7, alpha=0.3).trials
    right = trials["choice"] == trials["target"]
    assert trials["reward"][right].mean() == pytest.approx(0.7, abs=0.018)  # SE 0.0042
    assert not trials["reward"][~right].any()
    bare = circuit.ProblemSolvingTask().summarise(trials[["problem", "choice", "reward"]])
    assert bare["repetition_accuracy"] == right[trials["phase"] == "repetition"].mean()


@pytest.mark.parametrize(
    "settings", [{"targets": 2}, {"targets": 6}, {"task": "bandit", "probabilities": [0.8, 0.4, 0.1]}], ids=str
)
def test_the_circuit_follows_the_equations(settings):
    recording = circuit.simulate(level="rate", trials=2000, seed=seeded(), set=NO_UNITS | settings)
    task = circuit.Config.parse(recording.metadata["config"]).protocol
    found, wanted = task.summarise(recording.trials), task.summarise(played(100_000, **settings).trials)
    # The largest SEs are 0.13 and 0.015.
    for name, tolerance in {
        "search_length": 0.6,
        "repetition_accuracy": 0.03,
        "reward_rate": 0.07,
        "omissions": 0.01,
    }.items():
        assert found.get(name, 0) == pytest.approx(wanted.get(name, 0), abs=tolerance)


@pytest.mark.parametrize(("targets", "first"), [(2, 0), (2, 1), (3, 1), (6, 0), (8, 1)])
def test_a_labs_table_shows_its_count_of_targets(targets, first, tmp_path):
    recording = played(600, targets=targets, omega1=6)
    table = recording.trials[["problem", "choice", "reward"]]
    table.assign(choice=table["choice"] + first).to_csv(tmp_path / "trials.csv", index=False)
    fit = circuit.fit(tmp_path / "trials.csv", model="no-reset")
    assert len(fit.parameters()["q0"]) == targets
    assert fit.select().summary == pytest.approx(circuit.fit(recording, model="no-reset").select().summary)


def test_a_short_session_keeps_its_count_of_targets(tmp_path):
    recording = circuit.simulate(level="equations", trials=2, set={"targets": 6}, out=tmp_path / "a.nwb")
    assert circuit.load(tmp_path / "a.nwb").trials["choice"].equals(recording.trials["choice"])
    short = pd.DataFrame({"problem": 0, "choice": [0, 1, 1], "reward": [0, 1, 1]})
    cases = (tmp_path / "a.nwb", None), (short, None), (short, {"targets": 2})
    assert [circuit.fit(data, set=given).select().task.options for data, given in cases] == [6, 4, 2]


def test_drift_does_not_raise_the_selectivity_index_beyond_what_is_expected():
    excess = []
    for seed in range(16):
        trials, rng = animal(600, seeded(seed), circuit.ProblemSolvingTask(targets=8))
        table = selectivity(rng.poisson(4 * drift(600, 300, rng, 0.5)), trials).table
        excess.append((table["index"] - table["expected"]).mean())
    assert abs(np.mean(excess)) < 0.025  # 0.006, with SE 0.004. A null that takes drift for tuning gives 0.047


@pytest.mark.parametrize("settings", [{"targets": 2}, {"targets": 6, "reward_probability": 0.8}], ids=str)
def test_units_are_analysed(settings, tmp_path):
    trials, last = played(1200, **settings).trials, settings["targets"] - 1
    rates = {"value": 5 + 25 * trials[[f"true_q_{last}"] * 12], "choice": 5 + 15 * (trials[["choice"] * 40] == last)}
    result = circuit.analyze(
        planted(trials, {("DLPFC", kind): np.asarray(each) for kind, each in rates.items()}, seed=seeded())
    )
    tests = result.units.query("design == 'controlled' and variable == 'Q' and window == 'pre_feedback'")
    assert tests["significant"][:12].mean() > 0.7 and tests["significant"][12:].mean() < 0.25  # SE 0.035
    assert result.selectivity["index"][:12].mean() > 0.1
    assert f"Q{last}" in set(result.decoding["variable"]) and f"Q{last + 1}" not in set(result.decoding["variable"])
    assert ("four targets or more" in result.verdicts["gain"].text) == (last == 1)
    assert result.plot_behaviour().has_data()
