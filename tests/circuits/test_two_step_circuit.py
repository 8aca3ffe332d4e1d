import numpy as np
import pytest

import circuit
from circuit.analysis.measures import measure
from circuit.paradigms.two_step.fitting import MODELS
from experiments._scores import NO_UNITS
from tests.seeds import seeded

# With the rates held, a weight from 1,200 trials has an SE of 0.3 near 3.2, and of 0.2 near 0.
WEIGHTS = MODELS[0].holding({"alpha_mb": 0.6, "alpha_mf": 0.6, "alpha_persev": 0.2})
INTACT = pytest.approx(3.3, abs=1.4)


def fitted(level, trials=1200, set=None, **settings):
    recording = circuit.simulate("two-step", level, trials, seeded(1), set=NO_UNITS | (set or {}), **settings)
    return measure(recording, WEIGHTS)


def test_the_spiking_circuit_plans():
    found = fitted("spiking", 800)  # SE 0.37
    assert found["beta_mb"] == INTACT
    assert found["omissions"] < 0.02


def test_each_area_is_needed_for_planning_but_not_for_choosing():
    assert fitted("rate")["beta_mb"] == INTACT
    for area in ("OFC", "PL", "dH"):
        found = fitted("rate", silence={area: 0.8})
        assert found["beta_mb"] < 1.6  # 0.2 to 0.75
        assert found["omissions"] < 0.02


def test_silence_at_the_choice_tells_the_wirings_apart():
    at_choice = [{"kind": "silence", "target": "OFC", "epochs": ["delay", "choice"]}]
    assert abs(fitted("rate", manipulations=at_choice)["beta_mb"]) < 0.9
    assert fitted("rate", set={"ofc_drives": "learning"}, manipulations=at_choice)["beta_mb"] == INTACT


def test_a_model_free_circuit_does_not_plan():
    found = fitted("rate", preset="model-free")
    assert found["beta_mf"] == INTACT
    assert abs(found["beta_mb"]) < 1.1  # SE 0.27


@pytest.mark.parametrize("both", [True, False])
def test_keeps_the_tasks_rules_and_the_ports_values_when_crossed(both):
    settings = NO_UNITS | {"crossed": True, "update_both_ports": both}
    trials = circuit.simulate("two-step", "rate", 500, seeded(2), set=settings).trials.query("choice >= 0")
    assert (trials["common"] == (trials["choice"] != trials["outcome"])).all()
    assert trials["forced"].mean() == pytest.approx(0.2, abs=0.075)  # SE 0.018
    assert (trials["choice_time"] < trials["transition_time"]).all()
    wanted = circuit.Mixture(update_both_ports=both).latents(trials, circuit.TwoStepTask(crossed=True))
    assert np.sqrt(np.mean((trials["true_v_1"] - wanted["v_1"]) ** 2)) < 0.06  # 0.032, SE 0.002
    assert np.corrcoef(wanted["p_right"], trials["choice"])[0, 1] > 0.28  # 0.45 to 0.53, with SE 0.04
