import numpy as np
import pytest

from circuit.agents.game import play
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.task import TwoStepTask, transitions
from experiments._agents import summarise
from tests.seeds import seeded


def by_hand(trials, m, crossed):
    """The five agents as the manual writes them."""
    to_port = np.array([[0.8, 0.2], [0.2, 0.8]])[:: -1 if crossed else 1]
    v, q, trace, csus = np.full(2, 0.5), np.full(2, 0.5), np.full(2, 0.5), np.zeros(2)
    for choice, port, common, reward in trials[["choice", "outcome", "common", "reward"]].itertuples(index=False):
        plan = to_port @ v
        total = m.beta_mb * plan + m.beta_mf * q + m.beta_csus * csus + m.beta_persev * trace + [0, m.bias]
        p_right = np.exp(total[1]) / np.exp(total).sum()
        yield [*v, plan[0] - plan[1], plan[choice], v[port], reward - v[port], p_right]
        v[port] += m.alpha_mb * (reward - v[port])
        v[1 - port] += m.update_both_ports * m.alpha_mb * (1 - reward - v[1 - port])
        q[choice] += m.alpha_mf * (reward - q[choice])
        trace += m.alpha_persev * (np.eye(2)[choice] - trace)
        csus = np.eye(2)[choice if common else 1 - choice]


@pytest.mark.parametrize("crossed", [False, True])
@pytest.mark.parametrize("both", [False, True])
def test_latents_follow_the_written_equations(crossed, both):
    model = Mixture(beta_mf=0.7, beta_csus=-0.4, bias=0.3, alpha_mf=0.3, update_both_ports=both)
    trials = play(TwoStepTask(crossed=crossed), model, 300, np.random.default_rng(seeded()))
    assert model.latents(trials, TwoStepTask(crossed=crossed)).to_numpy() == pytest.approx(
        np.array(list(by_hand(trials, model, crossed)))
    )


def test_the_mapping_and_an_unusual_transition_probability_are_inferred():
    rng = np.random.default_rng(seeded())
    usual = play(TwoStepTask(crossed=True), Mixture(), 2000, rng)
    assert transitions(usual) == transitions(usual.drop(columns="common")) == (True, 0.8)
    unusual = play(TwoStepTask(common=0.7), Mixture(), 5000, rng)
    assert transitions(unusual) == (False, pytest.approx(0.7, abs=0.026))  # SE 0.0065


@pytest.mark.parametrize(
    ("preset", "high", "low"),
    [("model-based", "model_based", "model_free"), ("model-free", "model_free", "model_based")],
)
def test_pure_agents_have_their_own_index(preset, high, low):
    summary = summarise(
        play(TwoStepTask(), Mixture(**Mixture.presets[preset]), 50_000, np.random.default_rng(seeded())), "two-step"
    )
    # About 8, against 0.1 for the planner and 0.5 for the model-free agent. Each SE is under 0.17.
    assert summary[high] > 6
    assert abs(summary[low]) < 1.2
