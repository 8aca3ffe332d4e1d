from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

import circuit
from circuit.analysis.behaviour.history import history_design, index_weights
from circuit.analysis.poke_design import poke_design
from circuit.analysis.poke_indices import index_design
from circuit.analysis.regress import regress
from circuit.analysis.timecourse import by_area
from circuit.report import pokes as report
from experiments._planted import drift
from experiments._two_step_cells import rat, two_step_cells

VALUES = ["choice_value", "chosen_value", "outcome_value"]


@pytest.fixture(scope="module")
def result():
    return circuit.analyze(two_step_cells(rat(800), 10))


def test_each_kind_of_cell_gets_its_own_variable_and_no_other(result):
    shares = result.units.groupby(["area", "variable", "window"])["significant"].mean()
    planted = [(name, name, poke) for name in VALUES for poke in result.units["window"].unique()]
    planted.append(("reward", "reward", "feedback"))
    assert len(planted) == 13
    assert shares[planted].min() >= 0.8
    assert shares.drop(planted).mean() <= 0.07
    assert shares.drop(planted).groupby(["area", "variable"]).mean().max() <= 0.3


def test_reward_explains_deviance_only_after_the_last_poke(result):
    course = by_area(result.time_course).query("area == 'reward' and variable == 'reward'")
    after = (course["align"] == "feedback_time") & (course["time"] > 0)
    assert set(course["measure"]) == {"CPD"}
    assert course["explained"][~after].max() < 0.6 < 5 < course["explained"][after].min()


def test_indices_tell_planning_from_habit_and_from_movement(result):
    tests = result.indices.tests.set_index("area")
    assert tests.at["choice_value", "low"] > 0 > tests.at["model_free", "high"]
    assert tests.at["choice", "p"] > 0.01
    assert "choice_value" in report.indices_section(result.indices).verdict.text


def test_the_turned_design_has_the_indices_as_coefficients():
    trials, weights = rat(400), np.random.default_rng(0).normal(size=20)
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
    assert "no choice_time" in report.indices_section(result.indices).verdict.text


def test_strong_drift_in_short_sessions_is_not_taken_for_choice_value():
    shares = []
    for seed in range(20):
        trials, rng = rat(300, seed), np.random.default_rng([seed, 1])
        counts, design = rng.poisson(5 * drift(300, 200, rng, size=0.8)), poke_design(trials, trials)
        shares.append(regress(counts, design.columns, {"value": ["choice_value"]}).table["significant"].mean())
    assert np.mean(shares) <= 0.07
