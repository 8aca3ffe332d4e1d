import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from typer.testing import CliRunner

import circuit
from circuit.cli import app
from experiments._agents import MOUSE, against_truth, foragers
from experiments._planted import cells
from experiments.impostors import bandit as impostors
from experiments.impostors._counts import counted
from tests.seeds import seeded


def log_likelihood(trials, alpha, beta, alpha_loss=None, forgetting=0, stickiness=0, bias=0):
    """Q-learning as the manual writes it."""
    total = 0
    for _, session in trials.groupby("session") if "session" in trials else [(0, trials)]:
        q, last = np.full(trials["choice"].max() + 1, 0.5), -1
        for choice, reward in session.query("choice >= 0")[["choice", "reward"]].to_numpy(int):
            options = np.arange(len(q))
            logits = beta * q + stickiness * (options == last) + bias * options / options[-1]
            total += logits[choice] - np.logaddexp.reduce(logits)
            rate = alpha if reward or alpha_loss is None else alpha_loss
            q, last = np.where(options == choice, q + rate * (reward - q), q * (1 - forgetting)), choice
    return total


def best(trials):
    ends = (
        minimize(lambda x: -log_likelihood(trials, *x), start, bounds=[(0, 1), (0, 50)])
        for start in ([0.1, 8], [0.7, 2], [0.5, 0.7])
    )
    return -min(end.fun for end in ends)


def test_the_schedule():
    task = circuit.BanditTask(probabilities=(0.2, 0.9, 0.5), switch=0.1)
    trials = circuit.simulate(task, "equations", 20_000, seeded()).trials
    odds = trials.filter(like="probability_").to_numpy()
    assert odds[0].tolist() == [0.2, 0.9, 0.5] and (np.sort(odds) == [0.2, 0.5, 0.9]).all()
    moved = (np.diff(odds, axis=0) != 0).any(axis=1)
    assert moved.mean() == pytest.approx(0.1, abs=0.009)  # SE 0.0021
    assert ((np.diff(odds.argmax(axis=1)) != 0) == moved).all()
    paid = trials["reward"].groupby(odds[np.arange(len(odds)), trials["choice"]]).mean()
    assert paid.to_numpy() == pytest.approx(paid.index, abs=0.04)  # SE under 0.01
    assert task.summarise(trials)["accuracy"] == np.mean(trials["choice"] == odds.argmax(axis=1))


def test_every_variant_follows_its_written_equations():
    values = {"alpha": 0.6, "beta": 4, "alpha_loss": 0.2, "forgetting": 0.1, "stickiness": 0.5, "bias": -0.7}
    task, rng = circuit.BanditTask(probabilities=(0.7, 0.3, 0.3)), np.random.default_rng(seeded())
    trials = foragers([circuit.QLearner(**values)] * 2, 400, rng, task).rename(columns={"subject": "session"})
    trials.loc[::17, "choice"] = -1
    fit = circuit.fit(trials, model="q-learning+two-rates+forgetting+stickiness+bias", compare=False).select()
    assert fit.summary["log_likelihood"] == pytest.approx(log_likelihood(trials, **fit.estimates))
    assert fit.summary["log_likelihood"] >= log_likelihood(trials, **values)


def test_the_real_mouse(data):
    recording = circuit.load(data / "other_labs_nwb" / "mouse_foraging.nwb", MOUSE)
    fit = circuit.fit(recording, model="q-learning")
    assert fit.estimates.at[0, "log_likelihood"] == pytest.approx(best(recording.trials), abs=0.05)
    assert {"meta-learning", "q-learning+stickiness"} < set(fit.comparison["model"])


@pytest.mark.parametrize("size", [1, 25])
def test_a_table_of_subjects_with_choices_from_1_and_signed_outcomes(size, tmp_path):
    rng = np.random.default_rng(seeded(size))
    trials = foragers(
        [circuit.QLearner(alpha=rng.uniform(0.2, 0.8), beta=rng.uniform(1, 6)) for _ in range(20)], 60, rng
    )
    table = {
        "subjID": trials["subject"] + 1,
        "choice": trials["choice"] + 1,
        "outcome": size * (2 * trials["reward"] - 1),
    }
    pd.DataFrame(table).to_csv(tmp_path / "reversal.txt", sep="\t", index=False)
    fits = circuit.fit(tmp_path / "reversal.txt", model="q-learning").estimates
    assert fits["subject"].tolist() == [str(number) for number in range(1, 21)]
    for subject, own in list(trials.groupby("subject"))[:: 1 if size == 1 else 10]:
        assert fits.at[subject, "log_likelihood"] >= best(own) - 0.05
        assert fits.at[subject, "log_likelihood"] == pytest.approx(
            log_likelihood(own, *fits.loc[subject, ["alpha", "beta"]])
        )


def test_intervals_cover_the_truth():
    rng = np.random.default_rng(seeded())
    agents = [circuit.QLearner(alpha=rng.uniform(0.1, 0.9), beta=rng.uniform(1, 8)) for _ in range(150)]
    intervals = circuit.fit(foragers(agents, 400, rng), task="bandit").intervals
    assert 0.89 < against_truth(intervals, dict(enumerate(map(dict, agents))))["covered"].mean() < 0.995  # SE 0.013


def test_a_simulation_names_its_task_and_its_fit_drives_a_circuit(tmp_path):
    settings = [
        "--task",
        "bandit",
        "--agent",
        "q-learning",
        "--set",
        "alpha=0.3",
        "--level",
        "equations",
        "--trials",
        "3000",
    ]
    for arguments in (
        ["simulate", *settings, "--out", tmp_path / "a.nwb"],
        ["fit", tmp_path / "a.nwb", "--out", tmp_path / "f"],
    ):
        assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    assert pd.read_csv(tmp_path / "f" / "fits.csv").at[0, "alpha"] == pytest.approx(0.3, abs=0.09)  # SE 0.02
    values = circuit.fit(tmp_path / "a.nwb", compare=False).parameters()
    trials = circuit.simulate("bandit", "rate", 1500, seeded(), set=values | {"units": 0, "vta_units": 0}).trials
    again = circuit.fit(trials, task="bandit", compare=False).parameters()
    assert again["alpha"] == pytest.approx(values["alpha"], abs=0.13)  # SE 0.03
    assert again["beta"] == pytest.approx(values["beta"], rel=0.35)  # SE 6%


def test_choices_and_rewards_alone_need_the_task_named():
    trials = foragers([circuit.QLearner()], 50, np.random.default_rng(0))
    with pytest.raises(circuit.InputError, match="--task bandit"):
        circuit.fit(trials)
    with pytest.raises(circuit.InputError, match="Did you mean 'stickiness'"):
        circuit.fit(trials, model="q-learning+sticky")


def test_a_choice_cell_passes_as_a_value_only_with_nothing_held_fixed():
    rng = np.random.default_rng(seeded())
    trials = circuit.simulate("bandit", "equations", 500, seeded()).trials
    means = {"ACC": cells(2 + 8 * (trials["choice"].shift() == 0), 40)}
    result = circuit.analyze(counted(trials, means, rng), task="bandit", progress=False)
    found = result.units.query("variable == 'Q'").groupby("design")["significant"].mean()
    assert found["paper"] > 0.8 and found["controlled"] < 0.25  # 1 and 0.05, with SE 0.035
    assert "Q" not in result.verdicts["coding"].text
    assert "no evidence against" in result.findings["coding"].remarks()[-1]


def test_value_cells_are_labelled_and_plain_cells_are_not():
    shares = pd.DataFrame(impostors.units(seeded(3 * k), count=30) for k in range(4)).mean()
    shares = shares[[claim[0].startswith("bandit label") for claim in shares.index]]
    kinds = shares.index.map(lambda claim: claim[2])
    assert shares[kinds == "true case"].mean() > 0.12  # 0.4, with SE 0.07
    assert shares[kinds == "impostor"].mean() < 0.05  # 0.03, with SE 0.004
    assert shares[kinds == "impostor"].max() < 0.13  # SE 0.018


def test_a_reward_cell_is_labelled_although_the_prediction_error_shares_its_variance():
    trials = circuit.simulate("bandit", "equations", 500, seeded()).trials
    recording = counted(trials, {"VTA": cells(2 + 6 * trials["reward"], 40)}, np.random.default_rng(seeded()))
    tests = circuit.analyze(recording, task="bandit", progress=False).units.query("window == 'post_feedback'")
    assert tests["label"].str.contains("reward").mean() > 0.8  # 0.98, with SE 0.02
