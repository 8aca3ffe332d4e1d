from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import circuit
from circuit.analysis.regress import regress
from circuit.analysis.timecourse import by_area
from circuit.paradigms.two_step.history import history_design, index_weights
from circuit.paradigms.two_step.poke_design import poke_design
from circuit.paradigms.two_step.poke_indices import index_design
from experiments._planted import cells, drift
from experiments._two_step_cells import rat, tunings, two_step_cells
from experiments.impostors import two_step_units
from tests.seeds import seeded

VALUES = ["choice_value", "chosen_value", "outcome_value"]


@pytest.fixture(scope="module")
def result():
    return circuit.analyze(two_step_cells(rat(800, seeded()), 10, seeded()))


def test_each_kind_of_cell_gets_its_own_variable_and_no_other(result):
    shares = result.units.groupby(["area", "variable", "window"])["significant"].mean()
    planted = [(name, name, poke) for name in VALUES for poke in result.units["window"].unique()]
    planted.append(("reward", "reward", "feedback"))
    assert len(planted) == 13
    assert shares[planted].min() >= 0.8  # t is 8 or more
    assert shares.drop(planted).mean() <= 0.085  # 0.055, SE 0.007
    assert shares.drop(planted).groupby(["area", "variable"]).mean().max() <= 0.5  # 0.055, SE 0.05, but skewed


def test_reward_explains_deviance_only_after_the_last_poke(result):
    course = by_area(result.time_course).query("area == 'reward' and variable == 'reward'")
    after = (course["align"] == "feedback_time") & (course["time"] > 0)
    assert set(course["measure"]) == {"CPD"}
    assert course["explained"][~after].max() < 0.8 < 5 < course["explained"][after].min()  # 0.13, SE 0.06; about 14


def test_indices_tell_planning_from_habit_and_from_movement(result):
    tests = result.indices.tests.set_index("area")
    assert tests.at["choice_value", "low"] > 0 > tests.at["model_free", "mean"]
    assert tests.at["choice", "p"] > 1e-4
    assert "choice_value" in result.indices.verdict.text


def test_equal_indices_make_neither_the_larger():
    earned = pd.DataFrame(two_step_units.indices(seeded(seed), trials=400, units=60) for seed in range(10))
    deserved = np.array([claim.kind == "true case" for claim in earned])
    assert earned.loc[:, ~deserved].to_numpy().sum() <= 7  # 1 of 40 is expected
    assert earned.loc[:, deserved].to_numpy().sum() >= 9


def test_the_analysis_takes_a_model_that_has_a_planner():
    recording = two_step_cells(rat(200, seeded()), 1, seeded())
    assert "beta_mf" in circuit.analyze(recording).trials
    for options, message in (({"model": "mf"}, "Add mb"), ({"model": "mb", "regressors": "reward"}, "Leave out")):
        with pytest.raises(circuit.InputError, match=message):
            circuit.analyze(recording, **options)
    assert list(circuit.analyze(recording, model="mf+mb").trials.filter(like="beta")) == ["beta_mb", "beta_mf"]


def test_the_turned_design_has_the_indices_as_coefficients():
    trials, weights = rat(400, seeded()), np.random.default_rng(seeded()).normal(size=20)
    firing = history_design(trials) @ weights + 3 * trials["choice"]
    fit = sm.OLS(firing, sm.add_constant(index_design(trials).columns)).fit()
    for name, signs in index_weights().items():
        assert fit.params[name] == pytest.approx(signs @ weights)


def test_a_violation_is_left_out_and_skipped_by_the_traces():
    trials = rat(100)
    broken = trials.copy()
    broken.loc[40, ["choice", "outcome"]] = -1
    design, without = poke_design(broken, broken).columns, trials.drop(40)
    assert design.loc[40].isna().all()
    np.testing.assert_allclose(design.drop(40), poke_design(without, without).columns)


def test_only_the_pokes_that_have_times_are_analysed():
    recording = two_step_cells(rat(200), 1)
    result = circuit.analyze(
        replace(recording, trials=recording.trials.drop(columns=["transition_time", "choice_time"]))
    )
    assert list(result.units["window"].unique()) == ["stimulus", "feedback"]
    assert "no choice_time" in result.indices.verdict.text


def test_drift_that_scales_a_cells_tuning_is_not_taken_for_value():
    shares = []
    for seed in range(seeded(), seeded(20)):
        trials, rng = rat(300, seed), np.random.default_rng([seed, 1])
        tuned = np.hstack([cells(tunings(trials)[kind], 50) for kind in ("choice", "port", "stay", "untuned")])
        found = regress(rng.poisson(tuned / 2 * drift(300, 200, rng, size=0.8)), *poke_design(trials, trials)).table
        shares.append(found.groupby(["variable", found["unit"] // 50])["significant"].mean()[VALUES])
    # 0.055, SE 0.009 for each kind and variable.
    assert np.mean(shares, axis=0).max() <= 0.1
