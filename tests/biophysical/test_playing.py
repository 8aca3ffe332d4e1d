"""The biophysical circuit in closed loop. results/biophysical_checks has the long sessions."""

import numpy as np
import pandas as pd
import pytest
from nwbinspector import Importance, inspect_nwbfile

import circuit
from circuit.analysis.variability import mean_correlation, noise_correlation
from circuit.errors import CircuitError
from circuit.network.biophysical.fitted import fitted_values
from circuit.recording.limits import LIMITS
from circuit.simulation.probe import SIGNALS
from experiments._cells import BRISK, delay_rates, steps
from experiments._features import AREAS, features
from experiments._results import RESULTS
from experiments.calibrate_cells import firing
from experiments.calibrate_cells.drills import Drill
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("biophysical")


def simulate(trials, **settings):
    """Every session records the same signals, so that all share a build."""
    settings = {"config": BRISK, "record": list(SIGNALS), "progress": False} | settings
    return circuit.simulate(level="biophysical", trials=trials, seed=seeded(3), **settings)


def delay(recording, pool, trials=slice(None)):
    return Drill(recording).rate(pool, "stimulus_time", -0.8, 0, trials)


def reaction(recording):
    """An omission counts as the deadline."""
    return (recording.trials["choice_time"] - recording.trials["stimulus_time"]).fillna(2).median()


def manipulated(trials, kind, target, strength, **when):
    return simulate(trials, manipulations=[{"kind": kind, "target": target, "strength": strength, **when}])


@pytest.fixture(scope="module")
def session():
    return simulate(80)


def test_it_solves_the_task(session):
    found = circuit.ProblemSolvingTask().summarise(session.trials)
    assert found["search_length"] < 4.2  # 2.7 with an SE of 0.37; guessing takes 4
    assert found["repetition_accuracy"] > 0.93
    assert found["omissions"] == 0
    assert 0.3 < reaction(session) < 0.7
    assert session.metadata["neurons"] > 5000
    assert session.metadata["synapses"] > 500_000


def test_its_weights_follow_the_equations(session):
    truth = circuit.ValueModel().latents(session.trials, circuit.ProblemSolvingTask())
    for name in "q_0", "q_1", "q_2", "q_3", "mv":
        assert np.abs(session.trials[f"true_{name}"] - truth[name]).mean() < 0.06, name
    assert steps(session)["alpha_up"] == pytest.approx(0.9, abs=0.15)


def test_dopamine_cells_fire_for_the_prediction_error(session):
    rpe = circuit.ValueModel().latents(session.trials, circuit.ProblemSolvingTask())["rpe"]
    counts = session.count("feedback_time", 0, 0.3)[:, session.units["population"] == "dopamine"].sum(axis=1)
    assert np.corrcoef(counts, rpe)[0, 1] > 0.8


def test_cells_fire_about_as_a_monkeys_do(session):
    """results/lifelike has the classifier, which needs 300 trials."""
    ours, real = (
        features(session).groupby("area").median(),
        pd.read_csv(RESULTS / "calibrate_cells" / "variety.csv", index_col=0),
    )
    for area in AREAS:
        for name in "rate", "cv2", "bursts", "fano", "stimulus_modulation", "feedback_modulation":
            assert ours.at[area, name] == pytest.approx(real.at[name, f"{area}, monkey"], rel=0.4), (area, name)
    assert noise_correlation(session)[[*AREAS]].between(0.005, 0.05).all()


def test_each_cell_responds_with_the_sign_and_latency_of_its_own_input(session):
    mixed = session.units[session.units["population"] == "mixed"]
    paid = (session.trials["reward"] > 0).to_numpy()
    counts = session.binned("feedback_time", np.array([0, 0.2, 0.7]))[..., mixed.index]
    early, late = (counts[paid].mean(axis=0) - counts[~paid].mean(axis=0)) * np.sign(
        mixed["true_input_reward"].to_numpy()
    )
    assert np.mean(early + late > 0) > 0.75
    quick = (mixed["true_latency_reward"] < 0.1).to_numpy()
    assert early[quick].sum() / late[quick].sum() > 1.5 * early[~quick].sum() / late[~quick].sum()


def test_shared_noise_can_be_raised():
    def correlation(value):
        recording = simulate(1, set={"noise_correlation": value, "interval": 30})
        counts = pd.DataFrame(recording.binned("start_time", np.arange(1, 29, 0.5))[0])
        return mean_correlation((counts - counts.mean()).loc[:, recording.units["area"] == "ACC"])

    assert correlation(0) < 0.02 < 0.07 < correlation(0.15) < 0.26


def test_each_rival_mechanism_leaves_its_own_mark():
    frozen = {"alpha": 0, "alpha_plus": 0, "alpha_minus": 0}
    none, subtractive, recurrence, noise = (
        simulate(4, clamp_mv=1, set=frozen | {"mechanism": name})
        for name in ("None", "subtractive", "recurrence", "noise")
    )
    usual = delay(none, "DLPFC.value")
    assert delay(subtractive, "DLPFC.value") < 0.4 * usual
    assert [delay(each, "DLPFC.value") for each in (recurrence, noise)] == pytest.approx([usual] * 2, rel=0.2)
    assert reaction(recurrence) < reaction(none) - 0.08
    assert delay(noise, "DLPFC.noise") < 3 < 10 < Drill(noise).rate("DLPFC.noise", "stimulus_time", 0.03, 0.25)


def test_under_intention_the_value_cells_show_the_choice_before_the_targets():
    recording = simulate(3, preset="fitted-to-monkeys", set={"alpha": 0, "delay": 1.5})
    for trial, choice in enumerate(recording.trials["choice"]):
        rates = [delay(recording, f"DLPFC.value[{target}]", [trial]) for target in range(4)]
        assert rates.pop(choice) > 2 * max(rates)
    assert reaction(recording) == pytest.approx(0.25, abs=0.005)


def test_a_new_seed_meets_the_calibrations_targets():
    fitted = fitted_values()
    found = firing.rest.measure(fitted, seeded(5))
    assert found == pytest.approx(firing.rest.targets, rel=0.15, abs=0.25)


def test_a_lower_learning_rate_and_forgetting_in_the_bandit():
    found = steps(simulate(40, task="bandit", record=None, set={"alpha": 0.3, "forgetting": 0.1}))
    assert found["alpha_up"] == pytest.approx(0.3, abs=0.1)
    assert found["forgetting"] == pytest.approx(0.1, abs=0.03)


def test_mv_flattens_the_value_cells():
    def slope(mv):
        """Each pool is seen at both values, so that the pools' own differences cancel."""
        runs = (simulate(1, clamp_mv=mv, set={"q0": q0, "interval": 6}) for q0 in ((0.15, 0.75) * 2, (0.75, 0.15) * 2))
        first, second = (
            [Drill(run).rate(f"DLPFC.value[{k}]", "stimulus_time", -5, 0) for k in range(4)] for run in runs
        )
        return np.mean(np.subtract(second, first) * [1, -1, 1, -1]) / 0.6

    assert 2.5 < slope(1) < 0.45 * slope(0)


@pytest.mark.parametrize("block", [{"drug": {"D1": 0, "D2": 0}}, {"silence": "VTA"}], ids=["receptors", "VTA"])
def test_without_dopamine_no_value_rises(block):
    trials = simulate(10, **block).trials
    assert (trials["choice"] >= 0).all()
    assert trials.filter(like="true_q").max(axis=None) < 0.41


def test_an_nmda_block_slows_choices_and_a_gaba_deficit_raises_firing():
    frozen = {"alpha": 0, "alpha_plus": 0, "alpha_minus": 0}
    control, blocked, deficit = (
        simulate(5, set=frozen, drug=drug) for drug in ({}, {"DLPFC.NMDA": 0.75}, {"dlpfc.gaba": 0.9})
    )
    assert reaction(blocked) > reaction(control) + 0.1
    assert delay_rates(deficit)["DLPFC_hz"] > 1.05 * delay_rates(control)["DLPFC_hz"]
    assert delay(deficit, "ACC.untuned") == pytest.approx(delay(control, "ACC.untuned"), rel=0.02)


@pytest.mark.parametrize(
    ("receptor", "pool", "sign"),
    [("AMPA", "ACC.untuned", -1), ("NMDA", "ACC.value", -1), ("D1", "ACC.correct", -1), ("D2", "ACC.error", 1)],
)
def test_each_receptor_acts_in_its_epoch_and_on_its_trials(receptor, pool, sign):
    recording = simulate(
        4,
        set={"alpha": 0},
        manipulations=[
            {"kind": "drug", "target": f"{pool}.{receptor}", "strength": 0, "epochs": "interval", "share": 0.5}
        ],
    )
    drill, marked = Drill(recording), recording.trials["manipulated"].to_numpy()
    (on, off), (after, usual) = (
        [drill.rate(pool, "start_time", *window, rows) for rows in (marked, ~marked)]
        for window in ((0.3, 1.2), (1.4, 1.7))
    )
    assert sign * (on - off) > 0.1 * off
    assert after == pytest.approx(usual, rel=0.1, abs=2.5)  # adaptation outlasts the drug a little


def test_currents_stimulate_silence_and_clamp(session):
    resting = delay(session, "ACC.untuned")
    assert delay(manipulated(3, "stimulate", "ACC.untuned", 20), "ACC.untuned") - resting == pytest.approx(20, abs=2)
    assert delay(manipulated(3, "silence", "ACC.untuned", 0.6), "ACC.untuned") / resting == pytest.approx(0.4, abs=0.08)
    held = Drill(manipulated(3, "clamp", "VTA.dopamine", 0))
    assert held.rate("VTA.dopamine", "feedback_time", 0.05, 0.25) == pytest.approx(5, abs=1)
    assert (simulate(2, silence="DLPFC").trials["choice"] == -1).all()


def test_stimulating_one_targets_cells_makes_it_the_choice():
    assert (manipulated(6, "stimulate", "DLPFC.value[2]", 60).trials["choice"] == 2).all()


def test_a_cut_pathway_carries_nothing_and_a_sham_changes_nothing():
    cut = manipulated(2, "scale", "ACC.value[1]->DLPFC", 0)
    assert delay(cut, "DLPFC.value[1]", [0]) < 0.5 * delay(cut, "DLPFC.value[0]", [0])
    assert delay(cut, "ACC.value[1]", [0]) == pytest.approx(delay(cut, "ACC.value[0]", [0]), rel=0.15)
    assert manipulated(3, "scale", "dopamine", 0).trials.filter(like="true_q").max(axis=None) < 0.41
    plain, sham = simulate(2), simulate(2, drug={"NMDA": 1}, silence={"ACC": 0})
    assert all(map(np.array_equal, plain.spikes, sham.spikes))


def test_the_motor_delay_adds_to_the_reaction_time():
    later = simulate(1, set={"motor_delay": 0.4}).trials["choice_time"][0]
    assert later - simulate(1).trials["choice_time"][0] == pytest.approx(0.15, abs=0.003)


def test_runaway_firing_stops_the_run_and_says_so(tmp_path):
    with pytest.raises(CircuitError, match=r"Runaway firing: \w+\.\w+.* in trial 1"):
        simulate(500, drug={"GABA": 0}, out=tmp_path / "a.nwb")
    assert not list(tmp_path.iterdir())


def test_too_many_spikes_stop_the_run(monkeypatch):
    monkeypatch.setattr("circuit.simulation.config.check_size", lambda *arguments: None)
    monkeypatch.setitem(LIMITS, "spikes", 50_000)
    with pytest.raises(circuit.InputError, match="past the limit of 50,000 spikes"):
        simulate(1000, record_trials=0)


def test_signals(session):
    signals, units = session.signals, session.units
    assert {name: each.unit for name, each in signals.items()} == {
        "voltage": "volts",
        "lfp": "volts",
        "weights": "siemens",
        "mean_weights": "1",
        "dopamine": "mol/m^3",
        "rates": "Hz",
    }
    assert set(signals["lfp"].channels) == {"ACC", "DLPFC", "VTA"}
    assert np.median(signals["dopamine"].values) == pytest.approx(30e-6, rel=0.04)
    # Each potential is its own unit's: it is high just before that unit's spikes.
    voltage = signals["voltage"]
    for column in np.flatnonzero(units["population"][voltage.channels].isin(["value", "dopamine", "untuned"])):
        before = np.searchsorted(voltage.times, session.spikes[voltage.channels[column]] - 1e-4) - 1
        assert np.median(voltage.values[before, column]) > -0.0512 > np.median(voltage.values[:, column])
    # A pool's rate is the count of its spikes.
    whole = simulate(2, set={"vta_units": "all"})
    for population in "dopamine", "gaba":
        counted = np.mean([len(whole.spikes[unit]) for unit in np.flatnonzero(whole.units["population"] == population)])
        rates = whole.signals["rates"]
        column = list(rates.channels).index(f"VTA.{population}")
        assert rates.values[:, column].mean() == pytest.approx(counted / whole.trials["stop_time"].max(), rel=0.01)
    # Synapses onto one cell each go their own way.
    onto_one = pd.DataFrame(signals["weights"].values[:, :25])
    assert (onto_one / onto_one.iloc[0]).std(axis=1).max() > 0.05


def test_chosen_trials_are_kept_and_survive_files(tmp_path):
    whole = simulate(4)
    recording = simulate(4, record_trials="1,3", out=tmp_path / "a.nwb")
    assert all(map(np.array_equal, whole.spikes, recording.spikes))
    trial = np.searchsorted(recording.trials["stop_time"], recording.signals["rates"].times + 1e-6)
    assert set(trial) == {1, 3}
    assert not list(inspect_nwbfile(tmp_path / "a.nwb", importance_threshold=Importance.BEST_PRACTICE_VIOLATION))
    for copy in circuit.load(tmp_path / "a.nwb"), circuit.load(circuit.export(tmp_path / "a.nwb", tmp_path / "tables")):
        assert copy.metadata["synapses"] == recording.metadata["synapses"]
        for name, signal in recording.signals.items():
            assert np.array_equal(copy.signals[name].values, signal.values), name
            assert np.array_equal(copy.signals[name].channels, signal.channels), name
    assert "rates" in str(circuit.inspect(tmp_path / "a.nwb", plot=tmp_path / "a.png", trial=3))
    assert (tmp_path / "a.png").exists()
    with pytest.raises(circuit.InputError, match="no signals in trial 2"):
        recording.plot_signals(2)
