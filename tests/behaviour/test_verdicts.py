"""The quick cases of experiments/impostors, for fits and manipulations."""

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.analysis.behaviour.verdicts import changes_verdict, comparison_verdict
from circuit.analysis.comparison import CONTROL, contrast
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.planning_index import planning_verdict
from experiments._agents import rat
from experiments.impostors import fits, manipulations
from tests.seeds import seeded


@pytest.fixture
def rng():
    return np.random.default_rng(seeded())


def test_a_model_free_rat_does_not_plan_and_a_planner_does(rng):
    habit = circuit.fit(rat(Mixture(**fits.MODEL_FREE, alpha_mf=0.2), [20_000], rng), compare=False)
    assert habit.indices.at[0, "model_based"] > 0  # 1.4, SE 0.16, although the rat has no planner
    assert habit.verdicts["planning"].label == "Not shown"
    assert abs(habit.parameters()["beta_mb"]) < 1.2  # SE 0.25
    planner = circuit.fit(rat(Mixture(), [8000], rng), compare=False).verdicts["planning"]  # z about 11
    assert (planner.label, planner.tone) == ("Planning", "yes")


@pytest.mark.parametrize(
    ("model_based", "difference", "label"),
    [
        ([5], [1], "Not shown"),
        ([0], [5], "Not shown"),
        ([9, 0, 0], [9, 0, 0], "Not shown"),
        ([3, 9], [3, 9], "Planning"),
        ([1, 1.5, 1.2, 1.8], [1, 1.5, 1.2, 1.8], "Planning"),
        ([np.nan], [np.nan], "Not tested"),
    ],
)
def test_planning_needs_most_subjects_or_the_group(model_based, difference, label):
    indices = pd.DataFrame({"model_based": model_based, "difference": difference, "status": "ok"})
    assert planning_verdict(indices.assign(model_based_se=1, difference_se=1)).label == label


@pytest.mark.parametrize(
    ("gain", "closer", "label", "tone"),
    [
        (-3, -1, "Best", "yes"),
        (-1, -1, "Not beaten", "open"),
        (2.2, 1, "Not beaten", "open"),  # one of six rivals
        (4, -1, "Not beaten", "open"),  # only by having fewer parameters
        (4, 1, "Another fits better", "no"),
    ],
)
def test_the_comparison_says_no_more_than_it_shows(gain, closer, label, tone):
    table = pd.DataFrame(
        {"model": list("abcdefg"), "delta_cv": [0, gain, *[-9] * 5], "log_likelihood": [0, closer] + [-9] * 5}
    )
    found = comparison_verdict(table.assign(delta_cv_se=1.0, delta_bic=0, n_groups=100))
    assert (found.label, found.tone) == (label, tone)


def test_one_rat_on_two_days_shows_only_that_the_days_differ(rng):
    found = fits.change_found(fits.days(rng, [0, 1], 3000, effect=-3.2))  # z over 10
    assert (found.label, found.tone) == ("Earlier and later differ", "open")


def test_one_rats_days_widen_its_test(rng):
    # Days of either condition have a bias of 1 or -1. Their variance is about 20 times a day's own noise.
    days = [rat(Mixture(bias=(-1) ** (day // 2)), [500], rng, session=day, drug=day % 2) for day in range(8)]
    varied = circuit.fit(pd.concat(days), condition="drug", model="mb+bias").subject_changes.set_index("parameter")
    steady = fits.days(rng, [0, 1] * 20, 100, effect=-3.2)
    steady = circuit.fit(steady, condition="drug", model="mb+bias", compare=False)
    assert varied.loc["bias", ["n_stretches", "order"]].tolist() == [8, "alternating"]
    assert varied.at["bias", "se"] > 2 * steady.subject_changes.set_index("parameter").at["bias", "se"]
    assert steady.verdicts["changes"].label == "Changed"


def test_a_change_must_pass_the_score_test_too():
    row = {"parameter": "q0", "condition": "drug", "change": 1, "n_subjects": 6, "order": "mixed", "holm_p": 0.01}
    assert [changes_verdict(pd.DataFrame([row | {"score_p": p}])).tone for p in (0.01, 0.5)] == ["yes", "open"]


def test_few_trials_in_a_condition_do_not_bias_its_scores(rng):
    scores = circuit.fit(fits.monkeys(rng), condition="drug").subject_changes.groupby("parameter")["score"].mean()
    assert scores.abs().max() < 1.5  # SE 0.32


def test_many_unchanged_measures_earn_no_change():
    earned = pd.DataFrame(manipulations.unrelated_measures(seeded(seed)) for seed in range(50))
    assert earned.to_numpy().mean() < 0.17  # 0.05, SE 0.022; with no correction it is 0.49


def test_a_large_change_is_found_and_a_small_tie_is_not(rng):
    control = pd.DataFrame({"rate": rng.normal(size=8), "omissions": 0.0})
    assert manipulations.is_changed(control, control.assign(rate=rng.normal(20, 1, 8)))
    assert manipulations.is_changed(control, control.assign(omissions=1.0))
    assert not manipulations.is_changed(control, control.assign(omissions=0.003))


def test_the_contrasts_p_is_the_paired_t_test(rng):
    from scipy.stats import ttest_rel

    rates = rng.normal(size=(2, 6))
    runs = pd.DataFrame({"condition": np.repeat([CONTROL, "b"], 6), "seed": [*range(6)] * 2, "rate": rates.ravel()})
    assert contrast(runs).at[1, "p"] == pytest.approx(ttest_rel(*rates).pvalue)
