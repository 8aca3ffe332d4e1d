"""How does silencing PL, OFC or dH change planning, beside the talk's muscimol results?"""

import numpy as np
import pandas as pd

import circuit
from circuit.page.style import AREA_COLOURS, figure
from experiments._results import write_results
from experiments._scores import NO_UNITS

CONTROL, TALK = 3.2, {"PL": -2.2, "OFC": -1.7, "dH": -0.94}
STRENGTHS = [0.1, 0.2, 0.35, 0.55, 0.8, 1.0]
WEIGHTS = ["beta_mb", "beta_persev", "beta_csus"]


def silence(level, strengths, seeds):
    cases = {f"{area}={strength:g}": {"silence": {area: strength}} for area in TALK for strength in strengths[area]}
    return circuit.compare(cases, task="two-step", level=level, trials=1200, seeds=seeds, seed=1, set=NO_UNITS)


graded = silence("rate", dict.fromkeys(TALK, STRENGTHS), 4).table.set_index(["measure", "condition"]).loc["beta_mb"]
canvas, (ax,) = figure(figsize=(6, 3.8))
matched = {}
for area, change in TALK.items():
    rows = graded.loc[["control", *(f"{area}={strength:g}" for strength in STRENGTHS)]]
    ax.errorbar([0, *STRENGTHS], rows["mean"], rows["high"] - rows["mean"], color=AREA_COLOURS[area], label=area)
    ax.axhline(CONTROL + change, color=AREA_COLOURS[area], linestyle=":")
    falls = np.maximum.accumulate(rows["mean"].iloc[0] - rows["mean"])
    matched[area] = [round(np.interp(-change, falls, [0, *STRENGTHS]), 2)]
ax.set(xlabel="Share of firing removed", ylabel="Fitted beta_mb", title="Dotted: the talk's rats under muscimol")
ax.legend()

emergent = silence("rate", matched, 8).table.query("measure in @WEIGHTS and condition != 'control'")
spiking = silence("spiking", dict.fromkeys(TALK, (0.8,)), 2).runs
write_results(
    "inactivations",
    "Inactivations in the two-step task",
    [
        "Sessions of 1,200 trials in the talk's wiring; intervals are 95%, over seeds. The control's `beta_mb` of 3.2 "
        "is a parameter, so it is built in. That each area lowers it follows from the wiring.",
        "The strengths in the second table were read off the curves to match the talk's changes (PL −2.2, OFC −1.7, "
        "dH −0.94). That is calibration, so the match in `beta_mb` is no finding. The other weights' changes emerge.",
        "The talk's order of effects does not emerge: at equal strengths, silencing PL does the least and dH the most. "
        "What does emerge is a rise in `beta_csus` when OFC is weakened, though that agent's input is unchanged.",
    ],
    {
        "graded": ("Fitted beta_mb, rate level, 4 seeds", graded[["mean", "low", "high"]]),
        "matched": (
            "Changes at the matched strengths, rate level, 8 seeds",
            emergent[["condition", "measure", "change", "change_low", "change_high"]],
        ),
        "spiking": ("The spiking circuit", pd.DataFrame(spiking[["condition", "seed", *WEIGHTS, "omissions"]])),
    },
    {"inactivations": canvas},
)
