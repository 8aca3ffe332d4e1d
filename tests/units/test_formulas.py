"""Regressors as formulas, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import circuit
from circuit import InputError, Recording
from tests.seeds import seeded


def session(seed, size=300, units=1, **columns):
    rng = np.random.default_rng(seeded(seed))
    trials = pd.DataFrame(
        {
            "reward": rng.integers(2, size=size),
            "choice": rng.integers(4, size=size),
            "side": rng.choice(["left", "right", "up"], size),
            "dose": rng.choice([1, 2, 10], size),
            "reward_dose": rng.random(size),  # which reward:dose must not be taken for
            "Wait (ms)": rng.gamma(3, size=size),
        }
    ).assign(**columns)
    counts = rng.poisson(8, (size, units)) + 4 * (trials["reward"] * (trials["side"] == "up")).to_numpy()[:, None]
    return Recording(trials, pd.DataFrame({"unit": range(units), "area": "ACC"}), counts=counts.astype(float))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("reward * side", "reward * side"),
        ("rate ~ C(dose) + reward:C(dose)", "C(dose) + reward:C(dose)"),
        ("side:C(dose)", "side:C(dose)"),
        ("(reward + dose + side)^2 - dose:side", "(reward + dose + side)**2 - dose:side"),
        ("Reward, lag(reward, 2), lag(choice)", "reward + reward.shift(2) + C(choice.shift(1))"),
        ("center(dose) * C(side, 'up')", "center(dose) * C(side, Treatment('up'))"),
        (
            "log(`Wait (ms)`) + I(dose > 1) + I(side == 'UP')",
            "np.log(wait) + I(1 * (dose > 1)) + I(1 * (side == 'up'))",
        ),
        ("Wait (ms), reward:dose", "wait + reward:dose"),
    ],
)
def test_each_term_has_statsmodels_f(ours, theirs):
    recording = session(1)
    table = recording.trials.rename(columns={"Wait (ms)": "wait"}).assign(count=recording.counts[:, 0])
    judge = smf.ols(f"count ~ {theirs}", table).fit()
    expected = judge.wald_test_terms(scalar=True).table["statistic"].drop("Intercept")
    found = circuit.analyze(recording, regressors=ours).units
    np.testing.assert_allclose(np.sort(found["F"]), np.sort(expected.astype(float)), rtol=1e-6)
    assert (found["n_trials"] == judge.nobs).all()


def test_a_lag_stays_within_its_session():
    recording = session(1, session=np.arange(300) // 100)
    assert circuit.analyze(recording, regressors="lag(reward, 3)").units["n_trials"].tolist() == [97] * 3


def test_the_null_holds_for_an_interaction_beside_strong_main_effects_and_drift():
    recording, rng = session(2, units=400), np.random.default_rng(seeded(2))
    trials = recording.trials.assign(slow=np.cumsum(rng.normal(size=300)) / 10)
    counts = (
        recording.counts + np.cumsum(rng.normal(size=(300, 400)), axis=0) / 3 + 3 * trials[["slow"]].to_numpy() + 99
    )
    tests = circuit.analyze(
        Recording(trials, recording.units, counts=counts), regressors="reward * (side + slow)"
    ).units
    shares = tests.groupby("variable")["significant"].mean()
    assert shares["reward:side"] > 0.7 and shares["reward:slow"] < 0.1


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("reward + open('ran', 'w')", "never run as code"),
        ("I(__import__('pathlib').Path('ran').touch())", "never run as code"),
        ("{[open('ran', 'w') for x in (1,)]}", "never run as code"),
        ("C(side, open('ran', 'w'))", "never run as code"),
        ("lag(reward, open('ran', 'w'))", "never run as code"),
        ("reward + `open('ran', 'w')`", "Unknown trial column"),
        ("I(reward.to_csv('ran'))", "never run as code"),
        ("reward * (side", "Cannot read the formula"),
        ("reward * sied", "Did you mean 'side'"),
        ("0 + reward", "intercept"),
        ("lag(reward, 0.5)", "whole number"),
        ("C(side, 'down')", "left, right, up"),
        ("C(`Wait (ms)`)", "at most 20"),
        ("(reward + side + dose + choice)^99", "too large"),
        ("*".join(f"lag(reward, {k})" for k in range(40)), "too large"),
    ],
    ids=lambda text: text[:24],
)
def test_a_formula_is_never_run_and_a_bad_one_says_why(formula, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        circuit.analyze(session(1), regressors=formula)
    assert not list(tmp_path.iterdir())
