"""Which experiment tells whether OFC's values drive choice (the talk) or learning (the 2022 study)?"""

import pandas as pd

import circuit
from circuit.page.style import figure
from experiments._results import write_results
from experiments._scores import NO_UNITS

EPOCHS = {"OFC silent at choice": ["delay", "choice"], "OFC silent at outcome": ["wait", "feedback"]}
conditions = {
    name: {"manipulations": [circuit.Manipulation(kind="silence", target="OFC", epochs=epochs)]}
    for name, epochs in EPOCHS.items()
}
canvas, grid = figure(1, 2, (8, 3.2), sharey=True)
tables = {}
for wiring, ax in zip(("choice", "learning"), grid, strict=True):
    settings = NO_UNITS | {"ofc_drives": wiring}
    result = circuit.compare(conditions, task="two-step", level="rate", trials=1200, seeds=5, set=settings)
    result.plot("beta_mb", ax).set(title=f"OFC drives {wiring}", ylabel="Fitted beta_mb")
    tables[wiring] = result.table.query("measure == 'beta_mb'").set_index("condition")[["mean", "low", "high"]]
write_results(
    "ofc_wirings",
    "Two wirings of OFC",
    "The rate level, 5 seeds of 1,200 trials, with 95% intervals. Silencing OFC at the outcome removes VTA's "
    "expectation in both wirings. Silencing it at the choice tells them apart: it stops planning only if OFC's values "
    "choose.",
    {"wirings": ("Fitted beta_mb", pd.concat(tables, names=["ofc_drives"]))},
    {"wirings": canvas},
)
