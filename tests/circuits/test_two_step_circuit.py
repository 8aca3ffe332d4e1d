import numpy as np
import pytest

import circuit
from circuit.agents import two_step
from circuit.analysis.comparison import measure
from experiments._scores import NO_UNITS


def fitted(level, trials=1200, set=None, **settings):
    return measure(circuit.simulate("two-step", level, trials, 1, set=NO_UNITS | (set or {}), **settings), "two-step")


def test_the_spiking_circuit_plans():
    found = fitted("spiking")
    assert 2.2 <= found["beta_mb"] <= 4.3
    assert found["omissions"] < 0.02


def test_each_area_is_needed_for_planning_but_not_for_choosing():
    control = fitted("rate")["beta_mb"]
    assert 2.2 <= control <= 4.3
    for area in ("OFC", "PL", "dH"):
        found = fitted("rate", silence={area: 0.8})
        assert found["beta_mb"] < control - 0.9
        assert found["omissions"] < 0.02


def test_silence_at_the_choice_tells_the_wirings_apart():
    at_choice = [{"kind": "silence", "target": "OFC", "epochs": ["delay", "choice"]}]
    assert abs(fitted("rate", manipulations=at_choice)["model_based"]) < 1.5
    assert fitted("rate", set={"ofc_drives": "learning"}, manipulations=at_choice)["beta_mb"] > 2.2


def test_a_model_free_circuit_does_not_plan():
    found = fitted("rate", 2000, preset="model-free")
    assert found["model_free"] > 3 > 1.5 > abs(found["model_based"])


@pytest.mark.parametrize("both", [True, False])
def test_keeps_the_tasks_rules_and_the_ports_values_when_crossed(both):
    settings = NO_UNITS | {"crossed": True, "update_both_ports": both}
    trials = circuit.simulate("two-step", "rate", 500, 2, set=settings).trials.query("choice >= 0")
    assert (trials["common"] == (trials["choice"] != trials["outcome"])).all()
    assert trials["forced"].mean() == pytest.approx(0.2, abs=0.06)
    assert (trials["choice_time"] < trials["transition_time"]).all()
    wanted = two_step.latents(trials, two_step.Mixture(update_both_ports=both))
    assert np.sqrt(np.mean((trials["true_v_1"] - wanted["v_1"]) ** 2)) < 0.06
    assert np.corrcoef(wanted["p_right"], trials["choice"])[0, 1] > 0.4
