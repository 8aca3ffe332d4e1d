import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from circuit.agents.game import play
from circuit.agents.pst import ValueModel, latents
from circuit.errors import InputError
from circuit.paradigms.problem_solving.task import ProblemSolvingTask
from experiments._agents import summarise
from tests.seeds import seeded

Q, P, AFTER = ([f"{name}_{target}" for target in range(4)] for name in ("q", "p", "q_after"))


def table(choice, reward, problem=0, **more):
    return pd.DataFrame({"problem": problem, "choice": choice, "reward": reward, **more})


def chosen(values, choice):
    return values[P].to_numpy()[np.arange(len(values)), choice]


def test_worked_example():
    values = latents(table([0, 1, 2, 2], [0, 0, 1, 1]), ValueModel())
    expected = [[0.4, 0.4, 0.4, 0.4], [0.04, 0.4, 0.4, 0.4], [0.04, 0.04, 0.4, 0.4], [0.04, 0.04, 0.94, 0.4]]
    assert values[Q].round(4).to_numpy().tolist() == expected
    assert values["mv"].round(4).tolist() == [0.25, 0.35, 0.45, 0]
    assert values["beta"].round(4).tolist() == [9.7069, 9.4785, 9.0888, 9.9331]
    assert chosen(values, [0, 1, 2, 2]).round(4).tolist() == [0.25, 0.3297, 0.4817, 0.9951]
    assert values["rpe"].round(4).tolist() == [-0.4, -0.4, 0.6, 0.06]


@pytest.mark.parametrize(
    ("values", "length", "accuracy", "beta", "contrast", "likelihood"),
    [
        ({}, 2.57, 0.995, (9.37, 9.93), (2.02, 8.51), 0.619),
        ({"clamp_mv": 0.25}, 2.55, 0.994, (9.71, 9.71), (2.13, 8.31), 0.623),
        ({"clamp_mv": 1}, 3.04, 0.738, (2.69, 2.69), (0.67, 2.48), 0.359),
        (ValueModel.presets["strong-gain"], 2.96, 0.995, (6.30, 9.93), (1.11, 8.57), 0.552),
    ],
)
def test_reference_behaviour(values, length, accuracy, beta, contrast, likelihood):
    trials = play(ProblemSolvingTask(), ValueModel(**values), 200_000, np.random.default_rng(seeded(1)))
    summary = summarise(trials, "pst")
    spread = trials["beta"] * np.ptp(trials[Q].to_numpy(), axis=1)
    phases = trials.assign(contrast=spread).groupby("phase")[["beta", "contrast"]].mean().loc[["search", "repetition"]]
    # Each tolerance is 4 SE, plus the error of the reference itself. The largest SEs are, in order, 0.015, 0.0015
    # (0.00025 where errors are rare), 0.014, 0.011 and 0.001.
    assert summary["search_length"] == pytest.approx(length, abs=0.08)
    assert summary["repetition_accuracy"] == pytest.approx(accuracy, abs=0.007 if accuracy < 0.9 else 0.0015)
    assert phases["beta"].tolist() == pytest.approx(beta, abs=0.075)
    assert phases["contrast"].tolist() == pytest.approx(contrast, abs=0.06)
    assert np.exp(np.log(chosen(trials, trials["choice"])).mean()) == pytest.approx(likelihood, abs=0.0075)


def test_forgetting_moves_only_the_other_targets():
    after = latents(table([1], [1]), ValueModel(forgetting=0.5, floor=0.1))[AFTER]
    assert after.iloc[0].tolist() == pytest.approx([0.25, 0.94, 0.25, 0.25])


def test_a_new_problem_shifts_the_last_rewarded_target_and_a_new_session_does_not():
    trials = table([2, 0, 0], [1, 1, 0], problem=[0, 1, 1], session=[1, 1, 2])
    values = latents(trials, ValueModel(shift=0.5, q0=(0.1, 0.2, 0.3, 0.4)))
    assert values[Q].to_numpy()[1:] == pytest.approx(np.array([[0.1, 0.2, 0.15, 0.4], [0.1, 0.2, 0.3, 0.4]]))
    assert values["mv"].tolist() == [0.25] * 3


def test_an_omission_teaches_nothing_even_with_no_problem_number():
    values = latents(table([0, -1, 1], [0, np.nan, 1], problem=[0, np.nan, 0]), ValueModel(forgetting=0.3))
    plain = latents(table([0, 1], [0, 1]), ValueModel(forgetting=0.3))
    assert np.array_equal(values.iloc[[0, 2]], plain)
    assert np.isnan(values["rpe"][1])


def test_a_fifth_target_is_refused():
    with pytest.raises(InputError, match="4 options"):
        latents(table([4], [0]), ValueModel())


def test_parameters_need_no_numba():
    code = "import sys, circuit.agents.pst, circuit.paradigms.two_step.agent; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
