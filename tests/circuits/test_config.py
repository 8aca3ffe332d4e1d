import pytest

import circuit
from circuit.cli.settings import assignments
from circuit.simulation.config import Config, resolve


def test_each_source_overrides_the_one_before(tmp_path):
    file = tmp_path / "a.toml"
    file.write_text(
        'preset = "forgetting"\ntrials = 5\nseed = 2\n[model]\nalpha = 0.5\nshift = 0.1\n'
        '[[manipulations]]\nkind = "silence"\ntarget = "VTA"\n'
    )
    config = resolve(
        trials=7, config=file, set=assignments(["model.shift=0.2", "q0=[0.2, 0.2, 0.3, 0.4]", "level=rate"])
    )
    assert (config.trials, config.seed, config.level, len(config.manipulations)) == (7, 2, "rate", 1)
    assert (config.model.forgetting, config.model.alpha, config.model.shift, config.model.q0[3]) == (0.1, 0.5, 0.2, 0.4)
    assert Config.parse(config.model_dump(mode="json")) == resolve(config=config) == config


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"set": {"alpah": 1}}, "Did you mean 'alpha'"),
        ({"set": {"network.alpha": 1}}, "model.alpha"),
        ({"set": {"alpha": 2}}, "alpha = 2.*less than or equal to 1"),
        ({"set": {"alpha": float("nan")}}, "alpha"),
        ({"set": {"alpha": '1; system("x")'}}, "valid number"),
        ({"set": {"omega1": 45}}, "calibrated for omega1 from 0 to 20"),
        ({"set": {"scale": 1000}}, "scale"),
        ({"task": "maze"}, "pst, two-step, bandit"),
        ({"level": "fast"}, "spiking"),
        ({"preset": "strong"}, "strong-gain"),
        ({"trials": 0}, "trials"),
        ({"trials": 10**6}, "at most 20,000 trials"),
        ({"trials": 20_000, "set": {"units": "all"}}, "spikes"),
        ({"seed": -1}, "seed"),
        ({"config": "absent.toml"}, "Cannot read absent.toml"),
        ({"config": {"model": 3}}, "table"),
        ({"silence": "OFC"}, "Unknown area.*VTA"),
        ({"silence": {"VTA": 80}}, "from 0 to 1"),
        ({"silence": "VTA", "level": "equations"}, "equations have none"),
        ({"task": "two-step", "clamp_mv": 1}, "clamp_mv"),
        ({"manipulations": [{"kind": "stimulate", "target": "VTA"}]}, "needs a strength"),
        ({"manipulations": [{"kind": "silence", "target": "VTA", "epochs": ["lunch"]}]}, "Unknown epoch"),
        ({"manipulations": [{"kind": "scale", "target": "DLPFC->VTA", "strength": 2}]}, "Unknown projection"),
        ({"manipulations": [{"kind": "silence", "target": "VTA", "share": k / 9} for k in range(1, 6)]}, "at most 4"),
        ({"out": "recording.csv", "level": "equations"}, r"\.nwb"),
    ],
)
def test_bad_input_names_its_cause(settings, message):
    with pytest.raises(circuit.InputError, match=message):
        circuit.simulate(**settings)


def test_the_equations_take_what_the_circuit_refuses_and_need_no_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    recording = circuit.simulate(level="equations", trials=30, set={"omega1": 45})
    assert len(recording.trials) == 30
    assert recording.spikes is None


def test_names_are_read_in_any_letter_case():
    assert resolve("PST", "Rate", preset="Strong-Gain") == resolve("pst", "rate", preset="strong-gain")


def test_a_stored_configuration_opens_though_no_circuit_would_now_run_it():
    stored = resolve(level="rate").model_dump(mode="json")
    stored["model"]["q0"] = [1.0] * 4
    assert Config.parse(stored).model.q0 == (1, 1, 1, 1)
    with pytest.raises(circuit.InputError, match="q0"):
        resolve(config=stored)
