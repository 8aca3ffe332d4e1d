import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import circuit
from circuit.cli import app
from circuit.simulation.animals import animal, session_of, varying
from circuit.simulation.config import resolve
from circuit.simulation.session import lay_out
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("cohort")
SMALL = {"level": "rate", "trials": 120, "set": {"units": 20, "vta_units": 0}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("cohorts") / "control"
    options = "--subjects 3 --sessions 2 --level rate --trials 120 --set units=20 --set vta_units=0 --group control"
    done = CliRunner().invoke(app, ["cohort", *options.split(), "--out", str(out)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return out


@pytest.mark.parametrize("level", ["spiking", "biophysical"])
def test_an_animal_keeps_its_wiring_and_each_session_has_new_cells_and_trials(level):
    config = resolve(level=level, trials=20, seed=seeded(), set={"units": 100, "vta_units": 20})
    one, other = (animal(config, number, varying(config, None), 0.15) for number in (1, 2))
    first, second, stranger = (lay_out(session_of(*each, "")) for each in ((one, 1, 1), (one, 1, 2), (other, 2, 1)))

    def brain(session):
        return session.values["excitatory.w"] if level == "biophysical" else session.layout.cells["tuning"]

    assert np.array_equal(brain(first), brain(second))
    assert not np.array_equal(brain(first), brain(stranger))
    assert one.model.alpha != other.model.alpha
    cells = pd.concat([first.units, second.units])[["area", "population", "true_option", "true_cell"]]
    assert len(cells) == 440 and not cells.duplicated().any()
    assert any(
        not np.array_equal(first.values[key], second.values[key]) for key in first.values if "right_target" in key
    )


@pytest.mark.parametrize(("task", "name"), [("pst", "omega1"), ("pst", "alpha_plus"), ("two-step", "beta_mb")])
def test_parameters_spread_around_the_given_ones(task, name):
    config = resolve(task, "equations", seed=seeded())
    drawn = [getattr(animal(config, k, varying(config, [name]), 0.2).model, name) for k in range(150)]
    assert np.median(drawn) == pytest.approx(getattr(config.model, name), rel=0.08)
    assert np.std(drawn) / abs(np.median(drawn)) == pytest.approx(0.2, abs=0.05)


def test_each_session_is_a_labelled_file_with_its_truth(folder):
    runs = pd.read_csv(folder / "runs.csv")
    assert len(list(folder.rglob("*.nwb"))) == len(runs) == 6
    assert runs.groupby("subject")["true_alpha"].nunique().tolist() == [1, 1, 1]
    assert runs["true_alpha"].nunique() == 3 and runs["seed"].nunique() == 6
    last = runs.iloc[-1]
    recording = circuit.load(folder / last["file"])
    assert recording.trials.loc[0, ["subject", "session", "group"]].tolist() == [
        last["subject"],
        "control-02",
        "control",
    ]
    assert recording.metadata["config"]["model"]["alpha"] == last["true_alpha"]
    assert set(recording.signals) == {"weights", "dopamine", "rates"}
    again = circuit.simulate(config=recording.metadata["config"])
    assert all(map(np.array_equal, again.spikes, recording.spikes))


def test_analyze_takes_the_folders_and_compares_their_groups(folder, tmp_path):
    def first_unit(recording):
        return len(recording.spikes[0])

    drive = [{"kind": "stimulate", "target": "ACC.untuned", "strength": 60}]
    circuit.cohort(3, 1, tmp_path / "driven", group="driven", seed=1, manipulations=drive, **SMALL)
    result = circuit.analyze([tmp_path / "driven", folder], by="Group", measures=first_unit)
    assert result.trials["subject"].nunique() == 6 and len(result.sessions) == 9
    table = result.group_differences.query("condition == 'driven'").set_index("measure")
    assert (table["against"] == "control").all() and table.at["ACC_rate", "subjects"] == 3
    assert table.at["ACC_rate", "change_low"] > 0
    assert {"reaction_time", "DLPFC_selectivity_index", "ACC_Q_share", "first_unit"} <= set(table.index)
    assert result.findings["groups"].section().figures
    with pytest.raises(circuit.InputError, match="whole sessions are compared"):
        circuit.analyze(folder, by="reward")


def test_it_grows_and_resumes_but_never_mixes_settings(tmp_path):
    def make(subjects, **settings):
        return circuit.cohort(subjects, 2, tmp_path, level="equations", workers=1, **{"trials": 60} | settings)

    first = make(1)
    file = tmp_path / first["file"][0]
    written = file.stat().st_mtime_ns
    (tmp_path / first["file"][1]).unlink()
    with pytest.raises(circuit.InputError, match="lacks 1 of its 2 sessions"):
        circuit.fit(tmp_path)
    assert make(2).head(2).equals(first) and file.stat().st_mtime_ns == written
    assert len(circuit.fit(tmp_path, compare=False).estimates) == 4
    for other in {"trials": 61}, {"spread": 0.3}:
        with pytest.raises(circuit.InputError, match="other settings"):
            make(2, **other)
    with pytest.raises(circuit.InputError, match="holds a cohort"):
        circuit.sweep({"level": "equations"}, tmp_path)
    with pytest.raises(circuit.InputError, match="give one session"):
        circuit.load(tmp_path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"subjects": 0}, "subjects = 0"),
        ({"subjects": 2000, "sessions": 2000}, "the limit is 20,000"),
        ({"vary": "alhpa"}, "Did you mean 'alpha'"),
        ({"vary": "forgetting"}, "cannot vary"),
        ({"vary": "alpha", "spread": 0}, "would do nothing"),
        ({"set": {"wiring_seed": 1}}, "sets wiring_seed itself"),
        ({"trails": 5}, "Did you mean 'trials'"),
        ({"measures": "nothing"}, "not a measure"),
    ],
)
def test_refusals(tmp_path, settings, message):
    with pytest.raises(circuit.InputError, match=message):
        circuit.cohort(**{"subjects": 2, "sessions": 2, "out": tmp_path / "out"} | settings)
    assert not (tmp_path / "out").exists()
