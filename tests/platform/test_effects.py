"""Neural effects and the user's own measures, in comparisons and sweeps."""

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.analysis.measures import measure
from tests.seeds import seeded


def test_a_comparison_gives_neural_effects_with_intervals():
    cut = [{"kind": "scale", "target": "ACC.value->DLPFC.value", "strength": 0}]
    result = circuit.compare(
        level="rate", trials=400, seeds=3, seed=seeded(), set={"units": 60, "vta_units": 0}, manipulations=cut,
        measures=lambda recording: {"first_spike": recording.spikes[0][0]},
    )  # fmt: skip
    table = result.table.dropna(subset="against").set_index("measure")
    wanted = [
        "reaction_time",
        "ACC_rate",
        "ACC_MV_share",
        "DLPFC_selectivity_index",
        "DLPFC_fano_factor",
        "first_spike",
    ]
    assert table.loc[wanted, ["change_low", "change_high"]].notna().all(axis=None)
    assert table.at["DLPFC_Q_share", "change"] < -0.15
    assert result.runs.query("condition == 'control'")["DLPFC_gain_change"].count()


def test_a_sweep_gives_each_change_from_the_control_at_its_point(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def rate_set(r):\n    return r.metadata['config']['model']['alpha'] + r.metadata['seed']"
    )
    (tmp_path / "sweep.toml").write_text("""
        level = "equations"
        trials = 60
        seeds = 2
        measures = ["mine.py:rate_set"]
        grid.omega1 = [0, 10]
        conditions."$slow$".alpha = 0.2
        [conditions.control]
    """)
    runs = circuit.sweep(tmp_path / "sweep.toml", tmp_path / "out", workers=1)
    effects = pd.read_csv(tmp_path / "out" / "effects.csv")
    own = effects.query("measure == 'rate_set' and condition == '$slow$'")
    assert own["change"].tolist() == pytest.approx([-0.7, -0.7])
    assert own["against"].tolist() == [f"condition = control, omega1 = {value}" for value in (0, 10)]
    assert "reaction_time" not in set(effects["measure"])  # the equations have none
    assert np.allclose(circuit.sweep_effects(tmp_path / "out")["mean"], effects["mean"], equal_nan=True)
    slow, control = circuit.plot_sweep(runs, "rate_set").containers
    assert [*slow.lines[0].get_ydata(), *control.lines[0].get_ydata()] == pytest.approx([0.7, 0.7, 1.4, 1.4])
    assert "Against omega1" in (tmp_path / "out" / "report.html").read_text()
    with pytest.raises(circuit.InputError, match="Did you mean 'rate_set'"):
        circuit.plot_sweep(runs, "rate_sat")


@pytest.mark.parametrize(("result", "message"), [("text", "Return a number"), ({"omissions": 1}, "is taken")])
def test_a_measure_must_give_numbers_under_new_names(result, message):
    with pytest.raises(circuit.InputError, match=message):
        measure(circuit.simulate(level="equations", trials=20), own=[lambda recording: result])
