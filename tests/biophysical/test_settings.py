"""What the biophysical level takes and refuses. Nothing here is simulated."""

import numpy as np
import pytest

import circuit
from circuit.cli.settings import interventions
from circuit.network.biophysical.cells import INTERNEURON
from circuit.network.pathways import named
from circuit.simulation.config import resolve
from circuit.simulation.session import lay_out


class PooledOnly(circuit.AccVtaDlpfc):
    def extend(self, wiring):
        wiring.add("ACC", "extra", [50])


class WithThalamus(PooledOnly):
    def extend_anatomy(self, anatomy):
        relay = anatomy.add("thalamus", "relay", [100], tonic=14e-9)
        reticular = anatomy.add("thalamus", "reticular", [30], INTERNEURON)
        anatomy.connect(anatomy.find("ACC.error"), relay, inputs=20, weight=1e-9)
        anatomy.connect(reticular, relay, inputs=10, weight=1e-9)


def session(**settings):
    return lay_out(resolve(**{"level": "biophysical", "trials": 10} | settings))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"set": {"omega2": -3}}, "cannot follow omega2"),
        ({"set": {"shift": 0.5}}, "cannot follow shift"),
        ({"set": {"omega1": 18}}, "omega1 from 0 to 15"),
        ({"set": {"choice_noise": 0.1}}, "constant of the pooled levels"),
        ({"set": {"step": 0.0003}}, "must be one of"),
        ({"set": {"step": 0.0001}, "level": "spiking"}, "constant of the biophysical level"),
        ({"set": {"mechanism": "noise"}, "level": "rate"}, "constant of the biophysical level"),
        ({"set": {"mechanism": "noise"}, "task": "bandit", "agent": "q-learning"}, "gain is constant"),
        ({"preset": "fitted-to-monkeys", "level": "rate"}, "Add --level biophysical"),
        ({"task": "two-step"}, "no biophysical level"),
        ({"circuit": PooledOnly}, "would miss that"),
        ({"drug": {"NMDA": 0.5}, "level": "spiking"}, "--level biophysical"),
        ({"drug": {"DLPFC": 0.5}}, "names no receptor"),
        ({"drug": {"DLPF.NMDA": 0.5}}, "Did you mean 'DLPFC'"),
        ({"drug": {"VTA.D1": 0}}, "no D1 receptors"),
        ({"drug": {"NMDA": 9}}, "from 0 to 5"),
        ({"drug": "NMDA"}, "each receptor its factor"),
        ({"record": "volts"}, "Did you mean 'voltage'"),
        ({"record": "lfp", "level": "spiking"}, "no lfp"),
        ({"record": "rates", "level": "equations"}, "no rates"),
        ({"record": "rates", "record_trials": "8-10"}, "from 0 to 9"),
        ({"record": "rates", "record_cells": 3}, "record_cells would do nothing"),
        ({"record_trials": 3}, "record_trials would do nothing"),
        ({"record": "voltage", "record_cells": 600}, "not among the 600 recorded units"),
        ({"record": "voltage", "record_cells": "ACC", "trials": 2000}, "million samples"),
        ({"rewire": lambda plan: plan.connect(plan.find("ACC"), plan.find("VTA"), 10, 1e-9)}, "all release glutamate"),
        ({"rewire": lambda plan: plan.connect(plan.find("mv"), plan.find("VTA"), 10, 0.5)}, "in siemens"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(circuit.InputError, match=message):
        session(**settings)


def test_each_parameter_that_it_takes_changes_the_network():
    plain = session().values
    changes = {
        "alpha": 0.5,
        "alpha_plus": -1,
        "alpha_minus": 1,
        "omega1": 5,
        "forgetting": 0.1,
        "q0": 0.5,
        "mv_reset": 0,
    }
    for name, value in changes.items():
        values = session(set={name: value}).values
        assert not all(np.array_equal(values[key], plain[key]) for key in plain), name


def test_q_learning_runs_with_a_gain_that_mv_cannot_reach():
    def weights(**settings):
        links = resolve("bandit", "biophysical", **settings).wiring()
        return [named(links, name)[0].weight for name in ("DLPFC.value->DLPFC.choice", "ACC.mv->DLPFC.driving")]

    assert weights(agent="q-learning", set={"beta": 5}) == pytest.approx([weights()[0] / 2, 0], abs=1e-15)


def test_a_drug_on_the_command_line():
    (given,) = resolve(
        level="biophysical", **interventions(None, None, None, ["dlpfc.nmda=0.7@choice%30"], None)
    ).manipulations
    assert (given.receptor, given.cells, given.strength, given.epochs, given.share) == (
        "NMDA",
        "dlpfc",
        0.7,
        ("choice",),
        0.3,
    )


def test_cells_are_chosen_by_number_or_by_population():
    laid = session(record="voltage", record_cells=["3-4", "DLPFC.choice[1]"])
    choice = laid.units.query("population == 'choice' and true_option == 1")["unit"]
    assert set(laid.taps[0].channels) == {3, 4, *choice}


def test_an_added_area_is_wired_recorded_and_manipulated():
    stimulus = {"kind": "stimulate", "target": "thalamus.relay", "strength": 10}
    plain, laid = session(), session(circuit=WithThalamus, drug={"thalamus.GABA": 0.5}, manipulations=[stimulus])
    assert laid.layout.synapses == plain.layout.synapses + 100 * 30
    assert (laid.units["area"] == "thalamus").sum() == 130
    assert np.flatnonzero(laid.values["rig.GABA_0"]).tolist() == laid.layout.wiring.find("thalamus")
    assert laid.values["rig.current_0"].max() > 0
