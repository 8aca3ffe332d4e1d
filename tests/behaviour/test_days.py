"""Pretraining, and following an animal over days."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import circuit
from circuit.cli import app
from experiments._agents import foragers
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("days")
SCORES = ["followed", "yesterday", "all_earlier"]


@cache
def learners():
    return circuit.pretrain(seed=seeded())


def sessions(agents, trials=300):
    return foragers(agents, trials, np.random.default_rng(seeded())).rename(columns={"subject": "session"})


def test_the_task_decides_which_learning_rate_is_learned():
    medians = learners().medians
    assert medians["alpha"][1] < 0.3 and medians["repetition_accuracy"][1] < 0.6
    assert medians["alpha"][40] > 0.75 and medians["repetition_accuracy"][40] > 0.95  # 0.9 and 0.99; SE 0.01 or less
    stable = circuit.pretrain(task="bandit", set={"probabilities": [0.6, 0.35, 0.35, 0.35], "switch": 0}, seed=seeded())
    assert stable.medians["alpha"][40] < 0.3  # 0.07, with SE 0.02


@pytest.mark.parametrize(
    "setting", [{"block": 10}, {"jitter": 1}, {"meta_rate": 0}, {"baseline_rate": 1}, {"alpha": 0.5}, {"targets": 2}]
)
def test_each_setting_acts(setting):
    assert not circuit.pretrain(2, 90, 1, set=setting).days.equals(circuit.pretrain(2, 90, 1).days)


def test_what_is_not_tuned_stays_as_it_was_set():
    result = circuit.pretrain(2, 90, 1, tune="omega1", set={"alpha": 0.5, "omega1": 4})
    assert result.parameters(2) == {
        "task": "pst",
        "agent": "value-model",
        "alpha": 0.5,
        "omega1": result.days["omega1"][1],
    }
    assert result.days["omega1"][0] == pytest.approx(4, abs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": 0}, "days"),
        ({"days": 10**4, "agents": 100}, "at most"),
        ({"tune": "alpah"}, "Did you mean 'alpha'"),
        ({"set": {"omega1": 30}}, "cannot start at 30"),
        ({"set": {"level": "rate"}}, "by the equations"),
        ({"set": {"units": 5}}, "would do nothing"),
        ({"set": {"wait": 1}}, "would do nothing"),
    ],
)
def test_bad_input_is_refused(options, message, tmp_path):
    with pytest.raises(circuit.InputError, match=message):
        circuit.pretrain(out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_a_days_file_drives_the_circuit(tmp_path):
    arguments = [
        "pretrain",
        "--days",
        "20",
        "--trials",
        "600",
        "--agents",
        "5",
        "--seed",
        str(seeded()),
        "--out",
        str(tmp_path),
    ]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    days = pd.read_csv(tmp_path / "days.csv")
    assert len(days) == 100 and {"agent", "day", "alpha", "omega1", "repetition_accuracy"} < set(days)
    first, last = (
        circuit.simulate(
            level="rate",
            trials=300,
            config=tmp_path / "parameters" / f"day_{day}.toml",
            set={"units": 0, "vta_units": 0},
        )
        for day in (1, 20)
    )
    naive, trained = (
        circuit.ProblemSolvingTask().summarise(each.trials)["repetition_accuracy"] for each in (first, last)
    )
    assert naive < 0.6 and trained > 0.9  # 0.33 and 0.99, with SE 0.04 and 0.01


def test_following_forecasts_learners_better_than_both_baselines(tmp_path):
    trials = learners().trials.query("subject < 8 and session <= 15")
    fit = circuit.fit(trials, model="partial-reset", compare=False, across_days=True)
    totals = fit.forecasts[SCORES].sum()
    assert totals["followed"] > totals[SCORES[1:]].max() + 20
    found = fit.days.astype({"subject": int}).merge(
        learners().days, left_on=["subject", "day"], right_on=["agent", "day"]
    )
    assert found["omega1_x"].corr(found["omega1_y"], method="spearman") > 0.7  # 0.9


def test_a_forecast_reads_no_later_choice(tmp_path):
    trials = sessions([circuit.QLearner(beta=beta) for beta in (1, 2, 4, 8, 8)])
    whole, part = (
        circuit.fit(each, task="bandit", compare=False, across_days=True)
        for each in (trials, trials.query("session < 3"))
    )
    pd.testing.assert_frame_equal(whole.forecasts[:2], part.forecasts)
    yesterday = circuit.fit(trials.query("session == 0"), task="bandit").select().model
    odds = yesterday.latents(today := trials.query("session == 1"), circuit.BanditTask())[["p_0", "p_1"]].to_numpy()
    scores = whole.forecasts.loc[0, SCORES[1:]].tolist()
    assert scores == pytest.approx([np.log(odds[np.arange(300), today["choice"]]).sum()] * 2, abs=0.05)
    whole.write(tmp_path)
    assert len(pd.read_csv(tmp_path / "days.csv")) == 5 and len(pd.read_csv(tmp_path / "forecasts.csv")) == 4


def test_a_steady_animals_days_share_their_strength():
    trials = sessions([circuit.QLearner(alpha=0.4)] * 20, 100)
    followed = circuit.fit(trials, task="bandit", compare=False, across_days=True).days["alpha"]
    alone = circuit.fit(trials.rename(columns={"session": "subject"}), task="bandit").estimates["alpha"]
    assert (followed - 0.4).std() < (alone - 0.4).std() / 1.5  # about a tenth
    with pytest.raises(circuit.InputError, match="No subject has two sessions"):
        circuit.fit(trials[:100], task="bandit", across_days=True)
