"""Editors see the API's types, and results show themselves in a notebook."""

import subprocess
import sys
from dataclasses import replace

import circuit
from experiments._planted import behaviour, model_cells

HOSTILE = "<script>alert(1)</script>"


def test_a_type_checker_sees_the_public_names(tmp_path):
    (tmp_path / "use.py").write_text(
        "import circuit\nreveal_type(circuit.fit(circuit.simulate()))\ncircuit.simulate(trails=5)"
    )
    options = ["--follow-imports=silent", "--ignore-missing-imports", "--no-site-packages", "--cache-dir", tmp_path]
    done = subprocess.run([sys.executable, "-m", "mypy", *options, tmp_path / "use.py"], capture_output=True, text=True)
    assert "fit_result.Fit" in done.stdout and 'did you mean "trials"' in done.stdout


def test_each_result_has_a_card_in_which_text_stays_text():
    recording = replace(model_cells(behaviour(120), units=4), name=HOSTILE)
    shown = {
        "First trials": recording,
        "Estimates": circuit.fit(recording, compare=False),
        "prediction 2": circuit.analyze(recording),
        "Trial columns": circuit.inspect(recording),
        "Means and changes": circuit.compare({HOSTILE: {"clamp_mv": 1}}, level="equations", trials=50, seeds=2),
        "Median over agents": circuit.pretrain(2, 30, 1),
        "choice_noise": circuit.AccVtaDlpfc(),
        "OFC.port_value": circuit.OfcDhPl().wiring(),
    }
    for expected, result in shown.items():
        page = result._repr_html_()
        assert expected in page and "<table>" in page and HOSTILE not in page
