"""What happens to the value cells and the choices of the biophysical circuit when MV is clamped?"""

import numpy as np
import pandas as pd

from circuit.analysis.behaviour.choice_gain import choice_gain
from circuit.commands.gain_curve import gain_curve
from circuit.page.style import figure
from circuit.paradigms.problem_solving.plots.gain_curve import plot_beta, sigmoid
from circuit.simulation.config import resolve
from experiments._cells import BRISK, behaviour, sessions
from experiments._results import write_results

LEVELS, SEEDS, TRIALS, QUICK = (0, 0.5, 1), (11, 12), 250, 300


def measure(recording):
    """The slope is the mean, over DLPFC's recorded value units, of each one's on its own target's weight."""
    trials, units = recording.trials, recording.units
    values, rates = trials.filter(regex=r"^true_q_\d+$").to_numpy(), recording.count("stimulus_time", -0.5, 0) / 0.5
    own = units[(units["area"] == "DLPFC") & (units["population"] == "value")]["true_option"]
    slope = np.mean([np.polyfit(values[:, option], rates[:, unit], 1)[0] for unit, option in own.items()])
    return behaviour(recording) | {"slope": slope, "values": values, "choices": trials["choice"].to_numpy()}


found = sessions({level: {"clamp_mv": level} for level in LEVELS}, SEEDS, TRIALS, measure, **BRISK).groupby("condition")
gains = {level: choice_gain(np.vstack(own["values"]), np.hstack(own["choices"]))._asdict() for level, own in found}
played = found[["search_length", "repetition_accuracy", "reaction_time", "slope"]].mean().join(pd.DataFrame(gains).T)
config = resolve(level="biophysical", seed=13, set={"units": 0, "vta_units": 0})
curve = gain_curve(config, QUICK)
canvas, (left, right) = figure(1, 2, (9, 3.2))
plot_beta(curve, played.rename_axis("mv").reset_index(), config.model, left)
right.plot(curve["mv"], curve["slope"], "o-", played.index, played["slope"], "s")
right.set(xlabel="MV", ylabel="Slope of DLPFC's value cells\n(Hz per unit of Q)", ylim=0)
write_results(
    "biophysical_gain",
    "The biophysical circuit's gain at each MV",
    [
        f"Squares are whole sessions with MV clamped: {len(SEEDS)} seeds of {TRIALS} short trials at each level. β is "
        "fitted to the choices against the circuit's own weights, and the slope is that of the recorded units. With MV "
        "clamped at 1, the equations give a search length of 3.04 and a repetition accuracy of 0.738.",
        f"Circles are {QUICK} trials at each level with learning off and values of 0.2 and 0.4, as in the report of "
        "`circuit run`. Their slope is that of whole pools. Bars are 95% intervals.",
        "The slope and β at 0 and at 1, and the slope at 0.7, are calibrated. The rest is measured.",
    ],
    {
        "sessions": ("Whole sessions", played.rename_axis("mv").assign(sigmoid=sigmoid(config.model, played.index))),
        "curve": ("Fixed values", curve.assign(sigmoid=sigmoid(config.model, curve["mv"]))),
    },
    {"gain": canvas},
)
