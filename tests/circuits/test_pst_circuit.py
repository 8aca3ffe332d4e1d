from functools import cache

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.agents import pst
from experiments._agents import summarise
from experiments._scores import NO_UNITS, decoding, firing
from tests.seeds import seeded

LEVELS = ["rate", "spiking"]
pytestmark = pytest.mark.xdist_group("pst circuit")


@cache
def default(level):
    return circuit.simulate("pst", level, 1000 if level == "rate" else 700, seed=seeded(7))


def behaviour(level, trials, **settings):
    return summarise(circuit.simulate("pst", level, trials, seeded(3), set=NO_UNITS, **settings).trials, "pst")


@pytest.mark.parametrize("level", LEVELS)
def test_plays_the_task(level):
    found = summarise(default(level).trials, "pst")
    assert found["search_length"] == pytest.approx(2.57, abs=0.45)  # SE up to 0.11
    assert found["repetition_accuracy"] >= 0.95  # 0.99, with SE 0.004
    assert found["omissions"] < 0.02


@pytest.mark.parametrize("level", LEVELS)
def test_spikes_carry_the_model(level):
    scores = decoding(default(level))
    assert scores.pop("mv_in_search") >= 0.6  # 0.84, with SD 0.03 over seeds
    assert min(scores.values()) >= 0.9  # RPE is the lowest: 0.94, with SD 0.005


@pytest.mark.parametrize("level", LEVELS)
def test_firing_is_within_a_monkeys_range(level):
    found = firing(default(level))
    # The nearest bound is the 0.04 of the last column, for a median of 0.11 whose SE is about 0.006.
    real = {
        "ACC": [(2.7, 27.5), (0.82, 1.06), (1.2, 3.0), (0.04, 0.37)],
        "DLPFC": [(2.7, 23.6), (0.90, 1.16), (1.3, 2.9), (0.0, 0.23)],
    }
    for area, ranges in real.items():
        for value, (low, high) in zip(found.loc[area], ranges, strict=True):
            assert low < value < high


def test_records_what_a_probe_would():
    recording = default("spiking")
    assert recording.metadata["neurons"] >= 4000
    assert recording.units["area"].value_counts().to_dict() == {"ACC": 250, "DLPFC": 250, "VTA": 100}
    assert {"mv", "value", "mixed", "untuned"} <= set(recording.units.query("area == 'ACC'")["population"])


def test_the_state_machine_keeps_the_tasks_rules():
    trials = default("rate").trials
    assert (trials["reward"] == (trials["choice"] == trials["target"])).all()
    rewards_before = trials.groupby("problem")["reward"].cumsum() - trials["reward"]
    assert ((trials["phase"] == "repetition") == (rewards_before > 0)).all()
    assert {4} < set(trials.groupby("problem")["reward"].sum()[:-1]) <= {4, 8, 12}
    assert np.allclose((trials["feedback_time"] - trials["choice_time"]).dropna(), 0.6)
    assert np.array_equal(trials["start_time"][1:], trials["stop_time"][:-1])


def assert_on_time(recording, rows):
    """Dopamine bursts within 30 ms of a surprising reward's feedback_time, and not before it."""
    surprises = rows & (recording.trials["phase"] == "search") & (recording.trials["reward"] == 1)
    counts = recording.binned("feedback_time", np.array([-0.03, 0, 0.03, 0.06]))
    rates = counts[surprises][:, :, recording.units["population"] == "dopamine"].mean(axis=(0, 2)) / 0.03
    base = recording.units.query("population == 'dopamine'")["true_base_rate"].mean()
    assert rates[0] == pytest.approx(base, rel=0.13)  # SE 3%
    assert rates[2] > 1.25 * base  # about 1.55, with SE 0.06


@pytest.mark.parametrize("level", LEVELS)
def test_spikes_and_trials_share_one_clock(level):
    assert_on_time(default(level), default(level).trials.index > 500)


def test_float32_keeps_time_and_slow_variables_for_ten_hours():
    recording = circuit.simulate("pst", "rate", 7500, seeded(5), set={"units": 0})
    late = recording.trials["start_time"] > 9.3 * 3600
    assert recording.trials["stop_time"].max() > 10 * 3600
    assert_on_time(recording, late)
    wanted = pst.latents(recording.trials, pst.ValueModel())
    for name in ("q_0", "mv"):
        assert np.sqrt(np.mean((recording.trials[f"true_{name}"] - wanted[name])[late] ** 2)) < 0.05  # 0.03, SE 0.002


@pytest.mark.parametrize(
    ("settings", "search", "search_se", "accuracy", "accuracy_tolerance"),
    [
        ({"clamp_mv": 0.25}, 2.55, 0.06, 0.994, 0.015),  # SE 0.002
        ({"clamp_mv": 1}, 3.04, 0.13, 0.738, 0.08),  # SE 0.013
        ({"preset": "strong-gain"}, 2.96, 0.12, 0.995, 0.015),
    ],
)
def test_reference_conditions(settings, search, search_se, accuracy, accuracy_tolerance):
    """Within 4 SE of the equations, plus the little by which a competition differs from a softmax."""
    found = behaviour("rate", 2500, **settings)
    assert found["search_length"] == pytest.approx(search, abs=0.1 + 4 * search_se)
    assert found["repetition_accuracy"] == pytest.approx(accuracy, abs=accuracy_tolerance)


def test_spiking_lesions():
    assert behaviour("spiking", 100, silence="VTA")["repetition_accuracy"] < 0.5  # 0.22, with SE 0.05
    assert behaviour("spiking", 12, silence="DLPFC")["omissions"] > 0.9
    # The equations give 0.74, and the spiking competition, which is steeper at a low gain, 0.78. The SE is 0.03.
    assert 0.74 - 0.12 < behaviour("spiking", 400, clamp_mv=1)["repetition_accuracy"] < 0.78 + 0.12


@pytest.mark.parametrize(
    ("q0", "phase"), list(zip(circuit.AccVtaDlpfc.ranges["q0"], ["search", "repetition"], strict=True))
)
def test_mv_follows_the_equations_at_the_ends_of_q0(q0, phase):
    trials = circuit.simulate("pst", "rate", 400, seeded(4), set=NO_UNITS | {"q0": q0}).trials
    error = trials["true_mv"] - pst.latents(trials, pst.ValueModel(q0=q0))["mv"]
    # 0.03 and 0.04, with an SE of 0.01. At 0 and 1, which are refused, it is 0.14 and over 0.2.
    assert abs(error[trials["phase"] == phase].mean()) < 0.09


def test_weights_follow_other_parameters():
    model = {"alpha": 0.5, "forgetting": 0.2, "floor": 0.1, "shift": 0.8, "q0": (0.6, 0.5, 0.3, 0.2)}
    model |= {"alpha_plus": -0.5, "alpha_minus": 0.6, "mv_reset": 0.4}
    trials = circuit.simulate("pst", "rate", 400, seeded(2), set=NO_UNITS | model).trials
    wanted = pst.latents(trials, pst.ValueModel(**model))
    for name in ("q_0", "q_1", "q_2", "q_3", "mv"):
        assert np.sqrt(np.mean((trials[f"true_{name}"] - wanted[name]) ** 2)) < 0.05  # 0.025, SE 0.003


def test_stock_gives_the_same_firing_and_values():
    both = [circuit.simulate(trials=16, seed=seeded(1), stock=stock, replay=default("rate")) for stock in (False, True)]
    ours, theirs = (pd.Series(map(len, each.spikes)) for each in both)
    # Drift sets a cell's count apart by about 15% between two runs, so the SE of VTA's mean, the largest, is 1.8%.
    area = both[0].units["area"]
    assert ours.groupby(area).mean().to_numpy() == pytest.approx(theirs.groupby(area).mean().to_numpy(), rel=0.08)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.93  # 0.97, with SE 0.005
    assert firing(both[0])["cv2"].to_numpy() == pytest.approx(firing(both[1])["cv2"].to_numpy(), rel=0.06)  # SE 1%
    weights = [each.trials.filter(like="true_") for each in both]
    assert np.abs(weights[0] - weights[1]).mean(axis=None) < 0.05  # 0.02, with SE 0.005
