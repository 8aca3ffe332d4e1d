"""Each stage starts from the stored numbers, and stores its own. Name stages to run only those."""

import json
import re
import sys

import pandas as pd

from circuit.network.biophysical.fitted import FITTED_FILE, fitted_values
from circuit.outputs import atomic_file
from experiments._results import RESULTS, write_results
from experiments.calibrate_cells import choosing, electrodes, firing, learning, lifelike, sharing

NAME = "calibrate_cells"
STAGES = {
    "variety": (lifelike.variety, "The median features of a monkey's units, and those expected of the fitted cells"),
    "rest": (firing.rest.solve, "Rates at rest, with Q and MV at 0, in Hz"),
    "values": (firing.values.solve, "Rates with Q and MV, in Hz"),
    "balance": (firing.balance.solve, "DLPFC's value cells under MV, in Hz"),
    "expectation": (firing.expectation.solve, "The relay cells at feedback, in Hz"),
    "prediction_error": (firing.prediction_error.solve, "The dopamine cells at feedback, in Hz"),
    "sharing": (sharing.measure, "The mean noise correlation at each weight of the shared input, in nS"),
    "speed": (choosing.speed.solve, "The median decision time between equal values, in s"),
    "choice": (choosing.tip, "β of the choices at no MV, in each round"),
    "rivals": (choosing.rivals, "β of the choices at full MV, under each rival mechanism"),
    "learning": (learning.values, "The learning rate at each strength of potentiation and depression"),
    "modulation": (learning.modulation, "MV's steps, and forgetting"),
    "electrodes": (
        electrodes.measure,
        "The current that adds 10 Hz to one pool. calibration.json has the whole curves",
    ),
}

if unknown := set(sys.argv[1:]) - STAGES.keys():
    sys.exit(f"There is no stage {min(unknown)}. Choose from: {', '.join(STAGES)}.")
fitted, tables = fitted_values(), {}
for name, (solve, caption) in STAGES.items():
    if sys.argv[1:] and name not in sys.argv:
        tables[name] = f"{name}: {caption}", pd.read_csv(RESULTS / NAME / f"{name}.csv")
        continue
    print(f"Stage {name}", flush=True)
    tables[name] = f"{name}: {caption}", solve(fitted)
    text = re.sub(r"\s*\n\s*(?=[-\d\[\]])", "", json.dumps(fitted, indent=2))  # a line for each list
    with atomic_file(FITTED_FILE) as temporary:
        temporary.write_text(text + "\n")
numbers = pd.Series({name: value for name, value in fitted.items() if not isinstance(value, list | dict)}, name="value")
write_results(
    NAME,
    "Calibration of the biophysical circuit",
    [
        "The first stage fits the cells' variety to a monkey's units, and needs `CIRCUIT_DATA` and scikit-learn. Most "
        "others set a few numbers so that the circuit meets as many targets, in trials whose choices and rewards are "
        "imposed or in which nothing learns. No stage looks at search length, accuracy, selectivity or a drug. "
        "Every run has a new seed, and so its own wiring. `measured` comes from seeds that the stage did not use.",
        "It takes about 15 minutes on two cores. To run some stages only, name them: "
        f"`python -m experiments.{NAME} speed choice`. A change to one stage calls for all those after it.",
    ],
    tables
    | {
        "numbers": (
            "The fitted numbers: conductances in nS, and currents in pA",
            numbers.rename_axis("name").to_frame(),
        )
    },
)
