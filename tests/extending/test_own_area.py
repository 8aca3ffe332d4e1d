"""The tutorial's striatum, in plain Brian2, and other additions to a circuit."""

import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

import circuit
from circuit.cli import app
from circuit.errors import CircuitError
from circuit.references import load
from tests.manual import commands_of, write_files
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("striatum")


@pytest.fixture
def with_striatum(tmp_path, monkeypatch):
    write_files("own-area.md", tmp_path)
    monkeypatch.chdir(tmp_path)
    return load("striatum.py:WithStriatum")


def rates(recording, population):
    """Each pool's mean."""
    each = pd.Series(map(len, recording.spikes)) / recording.trials["stop_time"].max()
    return each[recording.units["population"] == population].groupby(recording.units["true_option"]).mean()


def test_its_pools_can_be_recorded_silenced_and_stimulated(with_striatum):
    session = circuit.simulate(level="equations", trials=40, seed=seeded())
    done = [
        {"kind": "silence", "target": "striatum.msn[0]"},
        {"kind": "silence", "target": "striatum.msn.1", "strength": 0.6},
        {"kind": "stimulate", "target": "msn[2]", "strength": 40},
    ]
    intact, changed = (
        rates(circuit.simulate(level="rate", circuit=with_striatum, replay=session, manipulations=each), "msn")
        for each in ((), done)
    )
    assert intact.min() > 2
    assert changed[0] == 0
    assert changed[[1, 3]].tolist() == pytest.approx([0.4 * intact[1], intact[3]], rel=0.06)  # SE 1%
    assert 25 < changed[2] - intact[2] < 40  # a forced spike also resets the cell


def test_the_tutorials_sweep(with_striatum):
    done = CliRunner().invoke(app, shlex.split(commands_of("own-area.md")[0])[1:], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    half, none = (circuit.load(f"sweep/{run}/recording.nwb") for run in pd.read_csv("sweep/runs.csv")["run"])
    assert rates(half, "msn").min() > 2 and rates(none, "msn").max() == 0
    slow, slower = ((each.trials["choice_time"] - each.trials["stimulus_time"]).median() for each in (half, none))
    assert slower > 1.1 * slow


def test_what_cannot_reach_its_cells_is_refused(with_striatum):
    with pytest.raises(circuit.InputError, match="cannot be clamped"):
        circuit.simulate(circuit=with_striatum, manipulations=[{"kind": "clamp", "target": "msn", "strength": 1}])
    with pytest.raises(CircuitError, match="cannot reach the Brian2 synapses"):
        circuit.simulate(level="rate", trials=1, circuit=with_striatum, set={"scale.ACC.value": 0})
    with pytest.raises(circuit.InputError, match="circuit would do nothing"):
        circuit.simulate(level="equations", circuit=with_striatum)


def test_it_can_be_inspected_and_plotted(with_striatum):
    table = with_striatum().populations(circuit.ProblemSolvingTask(targets=6))
    assert table.loc["striatum.msn", ["pools", "cells"]].tolist() == [6, 600]
    assert ["striatum.msn", "DLPFC.choice", "excites"] in with_striatum().wiring().pathways.to_numpy().tolist()
    assert "striatum.msn\n400 cells" in [text.get_text() for text in with_striatum().plot().texts]


def add_urgency(wiring):
    (pool,) = wiring.add("ACC", "urgency", [200], base=20, span=20)
    for choice in wiring.find("DLPFC.choice"):
        wiring.project(pool, choice, 1.5)


def test_a_rewired_population_can_be_silenced_in_compare():
    result = circuit.compare(level="rate", trials=10, seeds=2, seed=seeded(), rewire=add_urgency, silence="urgency")
    omissions = result.runs.groupby("condition")["omissions"].mean()
    assert omissions["silence urgency=1"] > 0.9 and omissions["control"] < 0.1


@pytest.mark.parametrize(
    "manipulation",
    [
        {"kind": "silence", "target": "DLPFC.choice[1]"},
        {"kind": "scale", "target": "DLPFC.choice[1]->touch", "strength": 0},
    ],
)
def test_one_options_pool(manipulation):
    trials = circuit.simulate(
        "bandit", "rate", 60, seeded(), set={"probabilities": [0, 0, 0]}, manipulations=[manipulation]
    ).trials
    assert 1 not in set(trials["choice"]) and {0, 2} & set(trials["choice"])
