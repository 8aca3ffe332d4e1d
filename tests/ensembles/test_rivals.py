"""The marks of a mechanism, and the telling of rivals apart, on cells and signatures whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.analysis.variability import fano_factor, noise_correlation
from circuit.paradigms.problem_solving.signature import signer
from circuit.simulation.config import resolve
from experiments._planted import behaviour, planted, timed
from tests.seeds import seeded


def marks(gain=1.0, shift=0.0, slower=1.0, shared=0.0):
    """Each change holds only after two errors or more."""
    rng, trials = np.random.default_rng(seeded()), behaviour(2500, seeded())
    late = ((trials["phase"] == "search") & (trials.groupby("problem").cumcount() >= 2)).to_numpy()[:, None]
    values = np.tile(trials[[f"q_{k}" for k in range(4)]].to_numpy(), 8)
    common = np.exp(late * shared * rng.normal(size=late.shape) - late * shared**2 / 2)
    rates = (12 + 30 * values * np.where(late, gain, 1) + late * shift) * common
    trials = timed(trials, np.where(late[:, 0], slower, 1) * rng.uniform(0.3, 0.5, len(trials)))
    return pd.Series(signer(planted(trials, {("DLPFC", "value"): rates}))(np.arange(32)))


def test_each_change_moves_its_own_mark():
    plain = marks()
    assert plain[["reaction_time", "slope", "noise_correlation"]].tolist() == pytest.approx([0, 0, 0], abs=0.06)
    divided, lowered = marks(gain=0.3) - plain, marks(shift=-8, slower=1.5) - plain
    assert divided["slope"] < -0.2 and abs(lowered["slope"]) < 0.06
    assert lowered["rate"] < -0.4 and lowered["reaction_time"] == pytest.approx(np.log(1.5), abs=0.01)
    noisy = marks(shared=0.3) - plain
    assert noisy["noise_correlation"] > 0.3 and noisy["fano_factor"] > 0.5


def test_variability_leaves_out_what_the_trials_explain():
    rng, trials = np.random.default_rng(seeded()), behaviour(1500, seeded())
    tuned = np.tile(10 + 30.0 * (trials[["choice"]].to_numpy() == 0), 15)
    shared = np.tile(20 + 4 * rng.normal(size=(len(trials), 1)), 15)  # counts with a variance of 10, and 4 in common
    recording = planted(trials, {("ACC", "choice"): tuned, ("DLPFC", "shared"): shared})
    assert fano_factor(recording).tolist() == pytest.approx([1, 1.4], abs=0.08)
    assert noise_correlation(recording).tolist() == pytest.approx([0, 4 / 14], abs=0.04)


def test_twins_are_not_told_apart_and_a_true_rival_is(tmp_path):
    rng, means = np.random.default_rng(seeded()), {"one": 0, "twin": 0, "other": 6}
    rows = [
        {"rival": name, "session": session, "units": 50, "trials": 500, "stretch": stretch}
        | dict(zip("abcde", rng.normal(size=5) + np.array([mean, 0, 0, 0, 0]), strict=True))
        for name, mean in means.items()
        for session in range(3)
        for stretch in range(40)
    ]
    result = circuit.Power.of_rivals(pd.DataFrame(rows), resolve(), "DLPFC")
    power, shares = result.table.set_index("test"), result.confusion.set_index("rival")
    assert power.at["one or twin", "power"] < 0.12 < 0.95 < power.at["one or other", "power"]
    assert power["wrong"].between(0.015, 0.09).all()
    assert shares.at["other", "other"] > 0.95 and np.mean([shares.at[name, name] for name in ("one", "twin")]) < 0.6
    assert (result.write(tmp_path) / "confusion.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mechanisms": "noise"}, "two or more"),
        ({"mechanisms": "noise,nosie"}, "mechanism = 'nosie'"),
        ({"mechanisms": "all", "level": "rate"}, "biophysical level"),
        ({"mechanisms": "all", "task": "bandit"}, "no test of mechanisms"),
        ({"mechanisms": "all", "set": {"mechanism": "noise"}}, "sets the mechanism"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(circuit.InputError, match=message):
        circuit.power(**arguments)
