import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import ttest_rel
from statsmodels.stats.multitest import multipletests

import circuit
from circuit.analysis.behaviour.optimise import search, starting_points
from circuit.analysis.behaviour.session import fit_session
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.history import history_design, history_regression
from circuit.paradigms.two_step.task import TwoStepTask
from experiments._agents import against_truth, constants, rat
from tests.seeds import seeded

INDICES = ["model_based", "model_free", "model_based_all_trials", "model_free_all_trials"]


@pytest.fixture
def rng():
    return np.random.default_rng(seeded())


@pytest.mark.parametrize("swap", [False, True])
def test_real_rats_match_the_reference(data, swap):
    table = pd.read_csv(data / "rat_two_step" / "trials.csv")
    fit = circuit.fit(table.replace({"left": "right", "right": "left"}) if swap else table, model="mb+csus+persev+bias")
    found = fit.estimates.merge(fit.indices).set_index("subject")
    reference = pd.read_csv(data / "rat_two_step" / "reference.csv", index_col="subject")
    reference["bias"] *= -1 if swap else 1
    columns = [*INDICES, "log_likelihood", *fit.sessions[0].definition.free]
    assert found[columns].to_numpy() == pytest.approx(reference[columns].to_numpy(), abs=0.003)
    assert found["n_trials"].tolist() == reference["free_trials"].tolist()


def test_the_real_rats_plan(data):
    assert circuit.fit(data / "rat_two_step" / "trials.csv", compare=False).verdicts["planning"].label == "Planning"


def test_either_of_outcome_and_common_is_enough(rng):
    trials = rat(Mixture(), [800], rng, TwoStepTask(crossed=True))
    whole = circuit.fit(trials).sessions[0].summary
    for column in ("outcome", "common"):
        assert circuit.fit(trials.drop(columns=column)).sessions[0].summary == pytest.approx(whole, abs=1e-4)


def test_intervals_cover_the_truth(rng):
    model = Mixture(beta_mb=2.3, beta_mf=1.5, beta_csus=0.4, beta_persev=1.7, bias=0.2)
    data = pd.concat(rat(model, [1500], rng, subject=subject) for subject in range(40))
    rows = against_truth(circuit.fit(data).intervals, dict.fromkeys(range(40), constants(model)))
    assert 0.88 < rows["covered"].mean() < 1  # SE 0.015; all 40 subjects are covered once in 500,000 runs


def test_absent_agents_get_small_weights_at_the_global_maximum(rng):
    fits = [fit_session(rat(Mixture(beta_mb=0, beta_persev=0), [1200], rng), "two-step") for _ in range(11)]
    thorough = [search(fit.likelihood, starting_points(fit.likelihood, 30)).log_likelihood for fit in fits]
    # About one fit in 30 stops at a lesser maximum, or has a weight over 1.5. A median needs six of them.
    assert np.median(np.subtract(thorough, [fit.best.log_likelihood for fit in fits])) < 0.05
    assert np.median([abs(fit.estimates["beta_mb"]) for fit in fits]) < 1.5


def test_history_skips_violations_and_restarts_each_session():
    trials = pd.DataFrame(
        {"session": [1, 1, 1, 1, 2], "choice": [1, -1, 0, 1, 1], "common": [1, 1, 0, 1, 1], "reward": [1, 0, 0, 0, 1]}
    )
    rows = [row[row != 0].to_dict() for _, row in history_design(trials, lags=2).iterrows()]
    assert rows == [{}, {"CR_1": 1}, {"CR_1": 1}, {"UO_1": -1, "CR_2": 1}, {}]
    assert history_design(trials, lags=2, across_sessions=True)["CO_1"].iloc[-1] == 1


def test_history_agrees_with_statsmodels(rng):
    trials = rat(Mixture(), [2000], rng)
    free = ~trials["forced"]
    judge = sm.Logit(trials["choice"][free], sm.add_constant(history_design(trials)[free])).fit(disp=0)
    weights = history_regression(trials).weights
    assert weights["weight"].tolist() == pytest.approx(judge.params.iloc[1:].tolist())
    assert weights["se"].tolist() == pytest.approx(judge.bse.iloc[1:].tolist(), rel=1e-5)


def test_separation_and_short_sessions_are_reported(rng):
    perfect = rat(Mixture(beta_mb=0, beta_persev=0, beta_csus=50), [1000], rng, subject="perfect")
    # Always staying after an uncommon reward separates on one weight alone.
    partial = rat(Mixture(beta_mb=0, beta_persev=0), [1000], rng, subject="partial").drop(columns="outcome")
    for trial in np.flatnonzero(~partial["common"][:-1] & (partial["reward"][:-1] == 1)):
        partial.loc[trial + 1, "choice"] = partial.loc[trial, "choice"]
    for trials, status in (
        (perfect, "perfect separation"),
        (partial, "perfect separation"),
        (perfect[:9], "too few trials"),
    ):
        row = circuit.fit(trials).indices.iloc[0]
        assert row["status"] == status
        assert np.isnan(row["model_based"])


def test_comparison_finds_the_generating_mixture(rng):
    table = circuit.fit(rat(Mixture(beta_mb=0, beta_mf=3, beta_csus=0.5), [3000], rng)).comparison.set_index("model")
    assert table["delta_bic"]["mf+csus+persev+bias"] < 10  # it saves 16, so this needs a χ² of 26 by chance
    assert table["delta_cv"]["mb+csus+persev+bias"] < -4 * table["delta_cv_se"]["mb+csus+persev+bias"]


def study(rng, subjects, **planning):
    return pd.concat(
        rat(Mixture(beta_mb=beta), [1500], rng, subject=subject, session=drug, drug=drug)
        for subject in range(subjects)
        for drug, beta in planning.items()
    )


def test_changes_between_conditions(rng):
    fit = circuit.fit(study(rng, 6, OFC=1.5, saline=3.2, PL=0), condition="drug")
    changes = fit.changes.set_index(["condition", "parameter"])
    assert set(changes["baseline"]) == {"saline"}
    assert changes["change"]["OFC", "beta_mb"] == pytest.approx(-1.7, abs=0.9)  # SE 0.2
    assert changes["change"]["PL", "beta_mb"] == pytest.approx(-3.2, abs=0.9)
    assert changes["n_subjects"]["PL", "alpha_mb"] <= 2  # an absent planner seems clear in about one rat in 100
    pairs = fit.subject_changes.query("condition == 'OFC' and parameter == 'beta_mb'")
    assert changes["p"]["OFC", "beta_mb"] == pytest.approx(
        ttest_rel(pairs["in_condition"], pairs["in_baseline"]).pvalue
    )
    tested = changes.dropna(subset="p")
    assert tested["holm_p"].tolist() == pytest.approx(multipletests(tested["p"], method="holm")[1].tolist())


def test_one_subject_gets_a_likelihood_ratio_test(rng):
    changes = circuit.fit(study(rng, 1, a=0.0, b=4.0), condition="drug", baseline="b").changes.set_index("parameter")
    assert changes["test"]["beta_mb"] == "likelihood ratio"
    assert changes["p"]["beta_mb"] < 1e-5 < changes["p"]["bias"]
    low, change, high = changes.loc["beta_mb", ["low", "change", "high"]]
    assert abs(change + 4) < 1.1 * (high - low) < 3  # the interval spans 3.9 SE
